import type { Ecosystem } from '../ecosystem.ts';
import { ci } from './ci.ts';
import { commands } from './commands.ts';
import { conventions } from './conventions.ts';
import { environment } from './environment.ts';
import { files } from './files.ts';
import { output } from './output.ts';

export const php: Ecosystem = { name: 'php', ci, conventions, files, commands, output, environment };
