import type { Ecosystem } from '../ecosystem.ts';
import { environment } from './environment.ts';

export const ruby: Ecosystem = {
  name: 'ruby',
  files: { extensions: ['.rb'] },
  commands: { tools: ['bundle', 'rake', 'rspec'], interpreters: /^ruby$/ },
  environment,
};
