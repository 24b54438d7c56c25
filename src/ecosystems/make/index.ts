import type { Ecosystem } from '../ecosystem.ts';
import { commands, hasTarget } from './makefile.ts';

export const make: Ecosystem = {
  name: 'make',
  conventions: {
    read: async (project) =>
      hasTarget(await project.read('Makefile'), 'test')
        ? { from: 'Makefile', tools: [], setup: [], tests: ['make test'], unless: 'other-check' }
        : undefined,
  },
  files: { configuration: ['{Makefile,makefile,GNUmakefile,*.mk,justfile,Taskfile.yml}'] },
  commands,
  output: { missingScript: /No rule to make target/ },
};
