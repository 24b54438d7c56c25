import type { Conventions, Project } from '../ecosystem.ts';
import { hasTarget } from './makefile.ts';

export async function detect(project: Project): Promise<Conventions | undefined> {
  return hasTarget(await project.read('Makefile'), 'test') ? { check: 'make test', unless: 'other-check' } : undefined;
}
