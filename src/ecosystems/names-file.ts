import type { Project } from './ecosystem.ts';

/** Whether an interpreter's first argument is a file of the project. An option leaves the question open. */
export function namesFile(argument: string | undefined, project: Project): boolean | undefined {
  return argument === undefined || argument.startsWith('-') ? undefined : project.has(argument.replace(/^\.\//, ''));
}
