import type { Goal } from '../goal/state/goal.ts';

/** How to get the work of a goal whose pull request or branch is gone. `stateRefs` is the prefix of the goals' refs. */
export function keptWork({ id, adopted, fork, work: { head, patch } }: Goal, stateRefs: string): string | undefined {
  const commands = [
    // The commits on a fork's pull request are on no server, and their patch is posted.
    !fork &&
      adopted &&
      head !== adopted &&
      `git fetch origin ${head} ${adopted} && git diff --binary ${adopted} ${head} | git apply -3`,
    patch && `git fetch origin ${stateRefs}${id} && git show FETCH_HEAD:work.patch | git apply -3`,
  ].filter(Boolean);
  if (commands.length === 0) return undefined;
  return `The work is kept. To apply it to another branch, run \`${commands.join('`, and then `')}\`.`;
}
