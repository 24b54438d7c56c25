import type { Edit, Repository } from '../../git/repository.ts';

/** The suffix for the work's version of a conflicted file that can hold no markers. */
export const UNMERGED = '.unmerged';
const MARKER = /^(?:<{7}|>{7}) (?:[\da-f]{40}|HEAD\b|origin\/)/m;
/** Git's name for a file that had to make way for a folder. */
const MOVED_ASIDE = /~[\da-f]{40,64}$/;

export interface Merge {
  tree: string;
  conflicts: string[];
}

/**
 * Merges people's commit into the work's. Where a conflict can have no markers, as in a binary file, a link or a
 * deletion, git would silently keep one side. `theirs` then wins, and the work's version is put beside it.
 */
export async function mergeKeepingBoth(repository: Repository, ours: string, theirs: string): Promise<Merge> {
  const merged = await repository.merge(ours, theirs);
  if (merged.conflicts.length === 0) return merged;
  const marked = new Set(await findUnresolved(repository, merged.tree, merged.conflicts));
  const [toOurs, toTheirs] = await Promise.all(
    [ours, theirs].map(
      async (side) => new Map((await repository.changes(merged.tree, side)).map((change) => [change.path, change])),
    ),
  );
  const edits: Edit[] = [];
  for (const path of merged.conflicts.filter((conflict) => !marked.has(conflict))) {
    const own = toOurs?.get(path);
    const other = toTheirs?.get(path);
    const rawPath = (own ?? other)?.rawPath;
    if (rawPath === undefined) continue;
    if (other) edits.push({ rawPath, entry: other.after });
    const version = (other ? other.before : own?.after) ?? {
      mode: '100644',
      id: await repository.writeBlob('The work deletes this file.\n'),
    };
    edits.push({ rawPath: rawPath + UNMERGED, entry: version });
  }
  return { ...merged, tree: await repository.edit(merged.tree, edits) };
}

/** Merges the change from `base` to `theirs` into the tree `ours`, whatever history says of the three. */
export async function mergeChange(repository: Repository, base: string, ours: string, theirs: string): Promise<Merge> {
  const side = async (of: string): Promise<string> => repository.commit(await repository.treeOf(of), [base], 'Merge\n');
  return mergeKeepingBoth(repository, await side(ours), await side(theirs));
}

/** The conflicts that the tree still shows. */
export async function findUnresolved(
  repository: Repository,
  tree: string,
  conflicts: readonly string[],
): Promise<string[]> {
  const texts = await repository.readAll(tree, conflicts);
  const files = new Set(await repository.files(tree));
  return conflicts.filter(
    (path) =>
      MARKER.test(texts.get(path) ?? '') || files.has(path + UNMERGED) || (MOVED_ASIDE.test(path) && files.has(path)),
  );
}
