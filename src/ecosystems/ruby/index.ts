import type { Ecosystem } from '../ecosystem.ts';
import { ci } from './ci.ts';

export const ruby: Ecosystem = {
  name: 'ruby',
  ci,
  files: { extensions: ['.rb'] },
  commands: { tools: ['bundle', 'rake', 'rspec'], interpreters: /^ruby$/ },
  environment: { versionManagers: ['.rbenv'] },
};
