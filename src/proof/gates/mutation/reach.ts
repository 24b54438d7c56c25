import { type BasicBlock, basicBlocksOf } from '../../../ecosystems/mutants/blocks.ts';
import { insert } from '../../../ecosystems/mutants/throwing.ts';
import { rawPath } from '../../../git/git.ts';
import type { Edit } from '../../../git/repository.ts';
import { isPassing } from '../../../goal/state/checks.ts';
import type { Candidate } from '../../candidate.ts';
import { NOT_CODE } from '../../originals/roles.ts';
import type { Trials } from '../../trials/trials.ts';
import { type Suite, timeoutOf } from './suites.ts';
import { secondsLeft, timedRun } from './time.ts';

/** Each round shows the blocks that lie one branch or one call deeper. */
const MOST_ROUNDS = 10;

export interface PlacedBlock extends BasicBlock {
  path: string;
  source: string;
}

export async function blocksIn({ repository, commit }: Candidate, path: string): Promise<PlacedBlock[]> {
  const source = (await repository.blobAt(commit, path, 2 ** 20))?.toString() ?? '';
  return (await basicBlocksOf(path, source)).map((block) => ({ ...block, path, source }));
}

/** `mode` is kept, since a test may start the file as a program. */
export async function editOf(candidate: Candidate, path: string, text: string): Promise<Edit> {
  const { repository, commit } = candidate;
  const listing = await candidate.once(`mode of ${path}`, () => repository.git(['ls-tree', commit, '--', path]));
  const mode = listing.slice(0, 6) || '100644';
  return { rawPath: rawPath(path), entry: { mode, id: await repository.writeBlob(text) } };
}

/** How the suites do on the commit with `edits`, or `undefined` if there is no time to find out. */
async function probe(
  candidate: Candidate,
  suites: readonly Suite[],
  edits: readonly Edit[],
  lane?: Trials,
): Promise<{ passes: boolean; thrown: number[] } | undefined> {
  if (suites.reduce((sum, { seconds }) => sum + seconds, 0) > secondsLeft(candidate)) return undefined;
  const tree = await candidate.repository.edit(candidate.commit, edits);
  const found = { passes: true, thrown: [] as number[] };
  for (const suite of suites) {
    const { whole, check, builds } = suite;
    const run = await timedRun(candidate, { tree, checks: [check], builds, seconds: timeoutOf(suite) }, lane);
    const result = candidate.resultAs(whole, run);
    found.passes &&= result !== undefined && isPassing(result) && !run.isUnbuilt;
    found.thrown.push(...(result?.thrownAt ?? []));
  }
  return found;
}

/**
 * Which blocks the suites run, found with no coverage tool. A run in which all of them print shows most. A runner may hide
 * what is printed, so the others are made to throw, and those that do are let be in the next round. With `isComplete`,
 * the suites pass although all that are left throw.
 */
export async function reachedAmong(
  candidate: Candidate,
  suites: readonly Suite[],
  blocks: readonly PlacedBlock[],
): Promise<{ reached: PlacedBlock[]; isComplete: boolean }> {
  const left = new Map(blocks.entries());
  const runRound = async (way: 'printing' | 'throwing'): ReturnType<typeof probe> => {
    const edits: Edit[] = [];
    for (const [path, some] of Map.groupBy(left, ([, block]) => block.path)) {
      const insertions = some.flatMap(([id, block]) => block[way](id));
      if (insertions.length > 0)
        edits.push(await editOf(candidate, path, insert(some[0]?.[1].source ?? '', insertions)));
    }
    const found = edits.length > 0 ? await probe(candidate, suites, edits) : undefined;
    for (const id of found?.thrown ?? []) left.delete(id);
    return found;
  };
  let found = await runRound('printing');
  for (let round = 0; round < MOST_ROUNDS; round++) {
    found = await runRound('throwing');
    if (!found?.thrown.length) break;
  }
  const isComplete = found?.passes === true && found.thrown.length === 0;
  return { reached: blocks.filter((_, id) => !left.has(id)), isComplete };
}

/** The suites pass although the file is no longer code, as with a module that nothing imports or a Go build tag. */
export async function isNeverLoaded(
  candidate: Candidate,
  suites: readonly Suite[],
  path: string,
  lane?: Trials,
): Promise<boolean> {
  const text = await candidate.repository.read(candidate.commit, path);
  return (await probe(candidate, suites, [await editOf(candidate, path, text + NOT_CODE)], lane))?.passes ?? false;
}
