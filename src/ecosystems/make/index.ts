import type { Ecosystem } from '../ecosystem.ts';
import { ci } from './ci.ts';
import { commands } from './commands.ts';
import { conventions } from './conventions.ts';

export const make: Ecosystem = {
  name: 'make',
  ci,
  conventions,
  files: { configuration: ['{Makefile,makefile,GNUmakefile,*.mk,justfile,Taskfile.yml}'] },
  commands,
  output: { missingScript: /No rule to make target/ },
};
