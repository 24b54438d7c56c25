import { dirname } from 'node:path';
import { namesItsTests } from '../../ecosystems/read-tests.ts';
import type { TestReport } from '../../ecosystems/test-report.ts';
import { projectAt } from '../../git/project.ts';
import type { Check } from '../../goal/contract/check.ts';
import { type CheckResult, isPassing } from '../../goal/state/checks.ts';
import type { Candidate } from '../candidate.ts';
import { alsoIn, missingFrom, namesWith } from '../checks/compare-tests.ts';
import { type Selection, selectTests } from '../checks/select.ts';
import type { Narrowing } from '../checks/template.ts';
import { isCode, isTestFile } from '../file-kinds.ts';

const MOST_NAMES_SOUGHT = 20;

/** Some test files of a check, which have been seen to run by themselves on the commit as they do in the whole. */
interface Subset extends Selection {
  /** The checks that must run before these files. */
  builds: readonly Check[];
  /** The result of these files alone. Absent if the check runs none of them. */
  own?: CheckResult;
  hasLeftovers: boolean;
  /** The time of their run, with the builds. */
  seconds: number;
}

export async function selectIn(
  { repository }: Candidate,
  tree: string,
  { command }: Check,
  paths: readonly string[],
  narrowing?: Narrowing,
): Promise<Selection | undefined> {
  const project = projectAt(repository, tree, await repository.files(tree));
  return selectTests(project, command, [...new Set(paths)].filter(project.has), narrowing);
}

/**
 * The subset of a check that runs `paths`, or `undefined` if only the whole can be trusted to. `whole` is its clean
 * room's result.
 */
export async function subsetOf(
  candidate: Candidate,
  whole: CheckResult,
  paths: readonly string[],
): Promise<Subset | undefined> {
  const selection = whole.metric ? undefined : await selectIn(candidate, candidate.commit, whole, paths);
  if (!selection) return undefined;
  const none = { ...selection, command: '', files: [], builds: [], hasLeftovers: false, seconds: 0 };
  if (selection.files.length === 0) return none;
  const seenIn = (result: CheckResult): Promise<string[]> =>
    filesSeenIn(candidate, candidate.commit, result, selection.files);
  const seen = await seenIn(whole);
  // An earlier check from the settings may be a build or a lint, and only a run without it can tell.
  const all = candidate.buildsBefore([whole]);
  const sure = all.filter(({ kind }) => kind === 'build');
  for (const builds of all.length > sure.length ? [sure, all] : [sure]) {
    const checks = [{ command: selection.command }];
    const run = await candidate.trials.run({ tree: candidate.commit, checks, builds, looksForLeftovers: true });
    const own = candidate.resultAs(whole, run);
    if (!own) continue;
    if (isSubsetOf(own, whole) && missingFrom(seen, await seenIn(own)).length === 0)
      return { ...selection, builds, own, hasLeftovers: Boolean(run.hasLeftovers), seconds: run.seconds };
    // The files are another check's, as where one runs the unit tests and one the rest.
    const isForeign = seen.length === 0 && alsoIn(namesIn(own), namesIn(whole)).length === 0;
    if (isForeign && builds.length === all.length && !own.tests?.unloaded.length) return none;
  }
  return undefined;
}

const namesIn = ({ tests }: CheckResult): string[] => tests?.cases.map(({ name }) => name) ?? [];

/** A test's name without its file, its suites and its parameters. */
export function ownName(name: string): string {
  return (
    name
      .replace(/\[.*/s, '')
      .split(/ [>›] |::|[#/]|\.(?=\w+$)/)
      .at(-1) ?? ''
  );
}

/** Those of some files of a tree whose tests a result names. If it names no tests, that may be any of them. */
export async function filesSeenIn(
  { repository }: Candidate,
  tree: string,
  result: CheckResult | undefined,
  paths: readonly string[],
): Promise<string[]> {
  if (!result?.tests || !namesItsTests(result.tests)) return [...paths];
  const names = [...namesIn(result), ...result.tests.unloaded, ...result.tests.opaque];
  const words = [...new Set(names.map(ownName))].filter(Boolean);
  const texts = await repository.readAll(tree, paths);
  const isSeen = (path: string): boolean =>
    names.some((name) => name.includes(path)) || words.some((word) => texts.get(path)?.includes(word));
  return paths.filter(isSeen);
}

export function isSubsetOf(subset: CheckResult, { tests: all }: CheckResult): boolean {
  const { tests } = subset;
  if (!isPassing(subset) || !tests || !all || tests.passed > all.passed) return false;
  const missing = missingFrom(namesWith(tests, 'passed'), namesWith(all, 'passed'));
  return !namesItsTests(all) || (namesItsTests(tests) && missing.length === 0);
}

/** What the whole check would give if `subset` gave `other`, and all of its other tests what they gave. */
export function withSubset(whole: CheckResult, { own }: Subset, other: CheckResult | undefined): CheckResult {
  const all = whole.tests;
  const removed = own?.tests ?? NO_TESTS;
  const added = other ? other.tests : NO_TESTS;
  const outcome = other && { outcome: other.outcome, exitCode: other.exitCode, excerpt: other.excerpt };
  if (!all || !added) return { ...whole, ...outcome, tests: undefined };
  const keys = ({ cases }: TestReport): string[] => cases.map((test) => JSON.stringify([test.name, test.status]));
  const kept = missingFrom(keys(all), keys(removed)).map((key) => JSON.parse(key) as [string, 'passed']);
  const tests = {
    passed: all.passed - removed.passed + added.passed,
    failed: Math.max(0, all.failed - removed.failed) + added.failed,
    skipped: Math.max(0, all.skipped - removed.skipped) + added.skipped,
    cases: [...kept.map(([name, status]) => ({ name, status })), ...added.cases],
    unloaded: [...missingFrom(all.unloaded, removed.unloaded), ...added.unloaded],
    opaque: [...missingFrom(all.opaque, removed.opaque), ...added.opaque],
  };
  return { ...whole, ...(other && !isPassing(other) && outcome), tests };
}

const NO_TESTS: TestReport = { passed: 0, failed: 0, skipped: 0, cases: [], unloaded: [], opaque: [] };

/** The test files beside those of a subset that its command runs anyway, as `go test` does a whole package's. */
export async function companionsOf(
  candidate: Candidate,
  whole: CheckResult,
  { command, files }: Subset,
): Promise<string[]> {
  const folders = new Set(files.map(dirname));
  const beside = (await candidate.repository.files(candidate.commit)).filter(
    (path) => folders.has(dirname(path)) && isTestFile(path),
  );
  const wider = await selectIn(candidate, candidate.commit, whole, [...files, ...beside]);
  return wider?.command === command ? wider.files : [];
}

/** The files of code in a tree in which these tests' names are written, or which the names are. */
export async function filesHolding(
  { repository }: Pick<Candidate, 'repository'>,
  tree: string,
  names: readonly string[],
): Promise<string[]> {
  const sought = names.slice(0, MOST_NAMES_SOUGHT);
  const words = sought.flatMap((name) => [name, ownName(name), name.split('/')[0] ?? '']);
  const input = words.filter((word) => word.length > 2 && !/[\n\0]/.test(word)).join('\n');
  const found =
    input === '' ? '' : await repository.git(['grep', '-l', '-z', '-F', '-f', '-', tree], { input, accept: [1] });
  const named = (await repository.files(tree)).filter((path) =>
    sought.some((name) => name === path || name.startsWith(`${path}::`)),
  );
  const hits = found.split('\0').filter(Boolean);
  const paths = named.length > 0 ? named : hits.map((hit) => hit.slice(tree.length + 1));
  return paths.filter(isCode);
}
