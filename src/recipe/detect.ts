import { projectAt } from '../git/project.ts';
import type { Repository } from '../git/repository.ts';
import { recipeFromConventions } from './conventions/index.ts';

export interface Detected {
  setup: string;
  checks: string[];
}

/** The conventions' commands, with the setup as one script. */
export async function detect(repository: Repository, commit: string): Promise<Detected> {
  const { setup, checks } = await recipeFromConventions(projectAt(repository, commit, await repository.files(commit)));
  return {
    setup: setup.map(({ command }) => (command.startsWith('cd ') ? `(${command})` : command)).join('\n'),
    checks: checks.map(({ command }) => command),
  };
}
