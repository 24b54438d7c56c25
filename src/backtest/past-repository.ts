import { Repository } from '../git/repository.ts';
import type { Goal } from '../goal/state/goal.ts';

/**
 * A repository that holds `commit` as `branch`, with its history and the tags in that, and no later object. A case's goal
 * is stored and worked on there, so the answer is not in its checkout and the user's repository gets no new ref.
 */
export async function createPastRepository(
  folder: string,
  from: { url: string; objectFormat?: string; path?: string },
  { commit, branch }: { commit: string; branch: string },
): Promise<void> {
  const past = await Repository.create(folder, from.path, undefined, from.objectFormat);
  await past.git(['fetch', '--quiet', '--update-shallow', from.url, `+${commit}:refs/heads/${branch}`]);
}

/** Brings a goal's work from its own repository, with what it had not committed. */
export async function fetchWork(repository: Repository, folder: string, goal: Goal, start: string): Promise<string> {
  await repository.git(['fetch', '--quiet', '--no-tags', '--update-shallow', folder, '+refs/*:refs/past/*']);
  const { head = start, patch } = goal.work;
  return patch ? repository.applyPatch(head, patch) : repository.treeOf(head);
}
