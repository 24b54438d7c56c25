import type { Ecosystem } from '../ecosystem.ts';
import { ci } from './ci.ts';
import { commands } from './commands.ts';
import { conventions } from './conventions.ts';
import { environment } from './environment.ts';
import { output } from './output.ts';

export const ruby: Ecosystem = {
  name: 'ruby',
  ci,
  conventions,
  files: {
    extensions: ['.rb'],
    configuration: ['{Rakefile,.rspec,.simplecov,.rubocop*.yml,.standard.yml}'],
    generated: ['.bundle'],
  },
  commands,
  output,
  environment,
};
