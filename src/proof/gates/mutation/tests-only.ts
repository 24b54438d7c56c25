import { mutantsOf } from '../../../ecosystems/mutants/index.ts';
import { countTests, isPassing, resultFor } from '../../../goal/state/checks.ts';
import type { Witness } from '../../../goal/state/proof/witness.ts';
import type { Candidate } from '../../candidate.ts';
import { turnedGreen } from '../../checks/compare-tests.ts';
import { isCode, isRunnerConfiguration, isTestFile } from '../../file-kinds.ts';
import { inlineTestRestorer } from '../../manifests.ts';
import { originalsOf } from '../../originals/originals.ts';
import { editsToOldCode } from '../witness/old-code.ts';
import { changedTestFiles } from '../witness/old-runs.ts';
import { addedLines, spread } from './choose.ts';
import { type MutationRun, type TriedMutant, tally } from './evidence.ts';
import { blocksIn, editOf, type PlacedBlock, reachedAmong } from './reach.ts';
import { type Suite, suitesFor, tryMutant, wholeSuite } from './suites.ts';

const MOST_FILES = 200;
const MOST_FUNCTIONS = 8;
const MOST_PER_FUNCTION = 12;

/** Whether taking the work out, Markdown aside, leaves the commit as it is. Tests may lie inside source files. */
export async function changesOnlyTests(candidate: Candidate): Promise<boolean> {
  const { repository, commit } = candidate;
  if ((await changedTestFiles(candidate)).length === 0) return false;
  const docs = (await candidate.changes()).map(({ path }) => path).filter((path) => path.endsWith('.md'));
  const { code, dependencies } = await editsToOldCode(candidate, docs);
  return (await repository.changes(commit, await repository.edit(commit, [...code, ...dependencies]))).length === 0;
}

/** Mutates the functions that the changed tests run, and shows each mutant to those tests and to the old suite. */
export async function mutateTestedCode(candidate: Candidate): Promise<MutationRun | { whyNone: string }> {
  if (await onlyRepairsTests(candidate))
    return { whyNone: 'The change repairs tests that failed, and adds none to try faults on.' };
  const paths = await changedTestFiles(candidate);
  const words = await addedWords(candidate, paths);
  const suites = await suitesFor(candidate, paths);
  const blocks = suites.length > 0 ? await blocksNear(candidate, paths, words) : [];
  // Each function that runs at start-up costs a round, so the files of the functions that the tests name are tried alone first.
  const named = new Set(blocks.filter((block) => words.has(nameOf(block))).map(({ path }) => path));
  const near = await reachedAmong(
    candidate,
    suites,
    blocks.filter(({ path }) => named.has(path)),
  );
  const { reached } = near.reached.length > 0 ? near : await reachedAmong(candidate, suites, blocks);
  const isNamed = ([block]: PlacedBlock[]): number => Number(words.has(nameOf(block)));
  // A changed file's old tests run too, so the functions that its new lines name come first.
  const functions = [...Map.groupBy(reached, ({ path, owner }) => path + owner).values()]
    .sort((a, b) => isNamed(b) - isNamed(a))
    .slice(0, MOST_FUNCTIONS);

  const all: Compared[] = [];
  const witnesses: Witness[] = [];
  for (const own of functions) {
    const tried = await compareOn(candidate, suites, own);
    all.push(...tried);
    const gained = tried.filter(({ isGained }) => isGained).length;
    const name = `${own[0]?.path}: ${nameOf(own[0])}`.replace(/: $/, '');
    if (gained > 0 && pinsResult(tried)) witnesses.push({ kind: 'faults', name, after: gained });
  }
  if (all.length === 0) return { whyNone: 'The changed tests are not seen to run code that a fault can be put in.' };
  return { ...tally(all), isOfTestedCode: true, witnesses };
}

/** A test that failed caught nothing, so every fault that it catches once it is repaired would look like a gain. */
async function onlyRepairsTests(candidate: Candidate): Promise<boolean> {
  const { checks } = await candidate.cleanRoom();
  const sides = checks.map((now) => ({ now, before: resultFor(candidate.baseline.checks, now) ?? now }));
  return (
    sides.some(({ before, now }) => turnedGreen(before, now).length > 0) &&
    sides.every(({ before, now }) => countTests(now) <= countTests(before))
  );
}

type Compared = TriedMutant & { isGained: boolean; isOffByOne: boolean };

const nameOf = (block: PlacedBlock | undefined): string => block?.owner.split('/').at(-1) ?? '';

/**
 * An assertion such as `x >= 0` catches a fault that crashes or flips a sign, but few others, and no result that is off
 * by one. Such a result that the old tests catch says nothing of the new.
 */
function pinsResult(tried: readonly Compared[]): boolean {
  const { caught, survivors } = tally(tried);
  const missedBefore = tried.filter(
    ({ isOffByOne, isGained, fate }) => isOffByOne && (isGained || fate === 'survived'),
  );
  return caught > survivors.length && (missedBefore.length === 0 || missedBefore.some(({ isGained }) => isGained));
}

async function compareOn(candidate: Candidate, suites: Suite[], blocks: PlacedBlock[]): Promise<Compared[]> {
  const { repository, commit, baseline } = candidate;
  const { path = '', source = '' } = blocks[0] ?? {};
  const oldSuites = baseline.checks
    .filter((check) => (isPassing(check) || check.tests?.passed) && !check.metric && (check.kind ?? 'test') === 'test')
    .map((check) => wholeSuite(candidate, check));
  const oldSource = (await repository.read(baseline.commit, path)) ?? '';
  const mutants = await mutantsOf(path, source, new Set(blocks.flatMap(({ lines }) => lines)), { offByOne: true });
  const chosen = spread(mutants).sort((a, b) => Number(b.isOffByOne) - Number(a.isOffByOne));
  const compared: Compared[] = [];
  for (const mutant of chosen.slice(0, MOST_PER_FUNCTION)) {
    const fateOn = async (some: Suite[], tree: string, text: string): Promise<Compared['fate']> => {
      const makeTree = async (): Promise<string> => repository.edit(tree, [await editOf(candidate, path, text)]);
      return (await tryMutant(candidate, some, { path, tree: makeTree })).fate;
    };
    const text = mutant.source();
    const now = await fateOn(suites, commit, text);
    const hasRun = now === 'caught' || now === 'survived';
    const old =
      hasRun && (await fateOn(oldSuites, baseline.commit, inlineTestRestorer(path)?.(oldSource, text) ?? text));
    const isSettled = now === 'caught' || old === 'caught';
    const fate = isSettled ? 'caught' : old === 'untried' ? old : now;
    compared.push({ ...mutant, fate, isGained: now === 'caught' && old === 'survived' });
  }
  return compared;
}

async function addedWords(candidate: Candidate, paths: readonly string[]): Promise<Set<string>> {
  const added: string[] = [];
  for (const change of (await candidate.changes()).filter(({ path }) => paths.includes(path) && isCode(path))) {
    const numbers = await addedLines(candidate, change);
    const text = (await candidate.repository.read(candidate.commit, change.path)) ?? '';
    added.push(...text.split('\n').filter((_, index) => numbers.has(index + 1)));
  }
  return new Set(added.join('\n').match(/\w+/g));
}

/** The blocks of the source files that the tests may load. In a large project, those that the tests name come first. */
async function blocksNear(candidate: Candidate, tests: string[], words: Set<string>): Promise<PlacedBlock[]> {
  const { restore } = await originalsOf(candidate);
  const isJudge = (path: string): boolean =>
    isTestFile(path) || isRunnerConfiguration(path) || restore.tests.some((test) => test.path === path);
  const known = new Set([...words, ...tests.flatMap((path) => path.split(/[\W_]/))]);
  const closeness = (path: string): number => path.split(/\W/).filter((word) => known.has(word)).length;
  const paths = (await candidate.repository.files(candidate.commit))
    .filter((path) => isCode(path) && (!isJudge(path) || restore.source.some((change) => change.path === path)))
    .sort((a, b) => closeness(b) - closeness(a));
  const blocks: PlacedBlock[] = [];
  for (const path of paths.slice(0, MOST_FILES)) blocks.push(...(await blocksIn(candidate, path)));
  return blocks;
}
