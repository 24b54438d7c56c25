import type { Ecosystem } from '../ecosystem.ts';
import { ci } from './ci.ts';
import { commands } from './commands.ts';
import { conventions } from './conventions.ts';
import { environment } from './environment.ts';
import { files } from './files.ts';
import { output } from './output.ts';
import { selection } from './selection.ts';
import { source } from './source.ts';

export const rust: Ecosystem = {
  name: 'rust',
  ci,
  conventions,
  files,
  commands,
  output,
  selection,
  source,
  environment,
  mutation: { paths: /\.rs$/, load: () => import('./mutation.ts') },
};
