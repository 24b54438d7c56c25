import type { FileChange, Repository } from '../../git/repository.ts';
import type { WorkerCommit } from '../../goal/state/turn.ts';

/** The sources of commit messages for some work. */
export interface Wording {
  /** The commits that the worker made itself. */
  own: readonly WorkerCommit[];
  /** The worker's message for what it did not commit. */
  stated?: string;
  /** For work and for a merge that have no message from the worker. */
  fallback: () => Promise<string>;
  merge: string;
}

export type MakeCommit = (tree: string, parents: readonly string[], words: string) => Promise<string>;

interface Part {
  words: string[];
  changes: FileChange[];
}

/**
 * Commits `tree` on `head`, split as the worker split it if it made commits. Each file goes into the first commit that
 * touched it, as it finally is, so no version that was undone or masked on its way out of the checkout gets pushed.
 */
export async function commitWork(
  repository: Repository,
  { head, merging, tree }: { head: string; merging?: string; tree: string },
  { own, stated, fallback, merge: mergeWords }: Wording,
  commit: MakeCommit,
): Promise<string> {
  const left = new Map((await repository.changes(head, tree)).map((change) => [change.path, change]));
  const take = (paths: Iterable<string>): FileChange[] =>
    [...paths].flatMap((path) => {
      const change = left.get(path);
      left.delete(path);
      return change ?? [];
    });
  const theirs = merging ? await repository.changes(head, (await repository.merge(head, merging)).tree) : [];
  const ownMerge = own.find(({ isMerge }) => isMerge);
  const merge = merging ? { words: [] as string[], changes: take(theirs.map(({ path }) => path)) } : undefined;

  const parts: Part[] = [];
  for (const { message, paths } of own.filter(({ isMerge }) => !isMerge || !merging)) {
    const changes = take(paths);
    if (changes.length > 0) parts.push({ words: [message], changes });
    else parts.findLast((part) => part.changes.some(({ path }) => paths.includes(path)))?.words.push(message);
  }
  const rest = take(left.keys());
  if (merge && !stated) merge.changes.push(...rest);
  else if (rest.length > 0) parts.push({ words: [stated ?? (await fallback())], changes: rest });
  merge?.words.push(ownMerge?.message ?? ((rest.length === 0 && stated) || mergeWords));

  let tip = head;
  const all = merge ? [merge, ...parts] : parts;
  for (const [index, part] of all.entries()) {
    const later = all.slice(index + 1).flatMap(({ changes }) => changes);
    const parents = part === merge && merging ? [tip, merging] : [tip];
    tip = await commit(await repository.undo(tree, later), parents, part.words.join('\n\n'));
  }
  return tip;
}
