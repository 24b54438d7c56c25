import type { Repository } from '../../git/repository.ts';
import type { LeftOut } from '../../goal/state/left-out.ts';

const SUBMODULE = '160000';

/** The left-out paths that a change has dealt with. A path with a patch counts only if the change holds that patch. */
export async function findSettledPaths(
  repository: Repository,
  leftOut: readonly LeftOut[] | undefined,
  from: string,
  to: string,
): Promise<string[]> {
  const settled: string[] = [];
  for (const { path, after } of leftOut ? await repository.changes(from, to) : []) {
    const diff = leftOut?.find((entry) => entry.path === path)?.diff;
    if (!diff || after?.mode === SUBMODULE || (await repository.fits(to, diff, { reverse: true }))) settled.push(path);
  }
  return settled;
}

/** The checkout is put back after each turn, so a later patch to a file may add to the earlier one rather than revise it. */
export function extendEarlierPatches(
  repository: Repository,
  tree: string,
  earlier: readonly LeftOut[] | undefined,
  latest: readonly LeftOut[],
): Promise<LeftOut[]> {
  const extended = async (entry: LeftOut): Promise<LeftOut> => {
    const before = earlier?.find(({ path }) => path === entry.path)?.diff;
    if (!before || !entry.diff) return entry;
    if (before.includes(entry.diff)) return { ...entry, diff: before };
    return (await repository.fits(tree, before + entry.diff)) ? { ...entry, diff: before + entry.diff } : entry;
  };
  return Promise.all(latest.map(extended));
}
