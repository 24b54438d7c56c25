import type { Repository } from '../../git/repository.ts';

/**
 * A commit on `head` without what each of the pushes changed, and with all else that came between or after them.
 * `undefined` if a revert conflicts. The commit is never pushed.
 */
export async function revertPushes(
  repository: Repository,
  head: string,
  pushes: readonly { parent: string; commit: string }[],
): Promise<string | undefined> {
  let result = head;
  for (const { parent, commit } of pushes.toReversed()) {
    // A person may have rewritten the branch.
    if (!(await repository.has(commit)) || !(await repository.contains(head, commit))) return undefined;
    const undone = await repository.commit(await repository.treeOf(parent), [commit], 'Revert\n');
    const { tree, conflicts } = await repository.merge(result, undone);
    if (conflicts.length > 0) return undefined;
    result = await repository.commit(tree, [head], 'Revert\n');
  }
  return result;
}
