import type { ConventionRules } from '../convention-rules.ts';
import { hasTarget } from './makefile.ts';

export const conventions: ConventionRules = {
  read: async (project) =>
    hasTarget(await project.read('Makefile'), 'test')
      ? { from: 'Makefile', tools: [], setup: [], tests: ['make test'], unless: 'other-check' }
      : undefined,
};
