import { listSome } from '../../../lib/text/clip.ts';
import type { Candidate } from '../../candidate.ts';
import { originalsOf } from '../../originals/originals.ts';
import { addedLines, changedCode, MOST_FILES } from '../mutation/choose.ts';
import { blocksIn, isNeverLoaded, type PlacedBlock, reachedAmong } from '../mutation/reach.ts';
import { wholeSuite } from '../mutation/suites.ts';
import { secondsLeft } from '../mutation/time.ts';

const MOST_NAMED = 8;

/** For a change that no test tells from the old code: sentences on which of its lines the tests run at all. */
export async function describeUnrunLines(candidate: Candidate): Promise<string[]> {
  const { testing, added } = await originalsOf(candidate);
  const checks = [...testing.map(({ check }) => check), ...added].filter(({ metric }) => !metric);
  const suites = checks.map((check) => wholeSuite(candidate, check));
  if (suites.length === 0 || secondsLeft(candidate) <= 0) return [];

  const blocks: PlacedBlock[] = [];
  const withoutBlocks: string[] = [];
  const changes = await changedCode(candidate);
  for (const change of changes) {
    const changed = await addedLines(candidate, change);
    const own = (await blocksIn(candidate, change.path))
      .map((block) => ({ ...block, lines: block.lines.filter((line) => changed.has(line)) }))
      .filter(({ lines }) => lines.length > 0);
    blocks.push(...own);
    if (own.length === 0) withoutBlocks.push(change.path);
  }
  const { reached, isComplete } = await reachedAmong(candidate, suites, blocks);
  const unloaded: string[] = [];
  for (const path of withoutBlocks.slice(0, MOST_NAMED))
    if (await isNeverLoaded(candidate, suites, path)) unloaded.push(path);

  const others = listSome(rangesOf(blocks, reached), MOST_NAMED);
  const lead = isComplete
    ? 'No test runs these changed lines'
    : 'It could not be measured whether a test runs these changed lines';
  return [
    others && `${lead}: ${others}.`,
    unloaded.length > 0 && `No test loads ${listSome(unloaded)}, so no test runs what changed there.`,
    changes.length === MOST_FILES
      ? `Which lines the tests run was measured only for the first ${MOST_FILES} changed files.`
      : blocks.length > 0 && reached.length === blocks.length && 'The tests reach each changed function and branch.',
  ].flatMap((sentence) => sentence || []);
}

/** The lines of `blocks` that none of `reached` shares, written like `a.js:3-5`. */
function rangesOf(blocks: readonly PlacedBlock[], reached: readonly PlacedBlock[]): string[] {
  return [...new Set(blocks.map(({ path }) => path))].flatMap((path) => {
    const linesOf = (some: readonly PlacedBlock[]): Set<number> =>
      new Set(some.flatMap((block) => (block.path === path ? block.lines : [])));
    const lines = [...linesOf(blocks).difference(linesOf(reached))].sort((a, b) => a - b);
    const ranges = Map.groupBy(lines, (line, index) => line - index).values();
    return [...ranges].map((range) => `${path}:${range[0]}${range.length > 1 ? `-${range.at(-1)}` : ''}`);
  });
}
