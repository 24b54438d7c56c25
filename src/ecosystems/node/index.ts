import type { Ecosystem } from '../ecosystem.ts';
import { ci } from './ci.ts';
import { commands } from './commands.ts';
import { conventions } from './conventions.ts';
import { environment } from './environment.ts';
import { files } from './files.ts';
import { output } from './output.ts';
import { selection } from './selection/index.ts';
import { source } from './source.ts';

export const node: Ecosystem = {
  name: 'node',
  ci,
  conventions,
  files,
  commands,
  output,
  selection,
  source,
  environment,
  mutation: { paths: /(?<!\.d)\.[cm]?[jt]sx?$/, load: () => import('./mutation.ts') },
};
