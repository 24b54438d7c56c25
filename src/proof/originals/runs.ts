import { type CheckResult, type CheckRun, isPassing, resultFor } from '../../goal/state/checks.ts';
import type { Candidate, IsEnough } from '../candidate.ts';
import { compareTests } from '../checks/compare-tests.ts';
import { allPass } from '../checks/results.ts';
import { companionsOf, filesSeenIn, selectIn, subsetOf, withSubset } from '../trials/partial-runs.ts';
import type { Trial } from '../trials/trials.ts';
import { reportsAllItsTests } from './command-closure.ts';
import { originalsOf } from './originals.ts';

/** The worker's code and tests, with the baseline's configuration. */
export async function withOriginalConfiguration(candidate: Candidate): Promise<CheckRun> {
  const { restore, checks } = await originalsOf(candidate);
  return candidate.runWith(restore.configuration, checks);
}

/** The worker's code, with the baseline's configuration and tests. */
export async function withOriginalTests(candidate: Candidate): Promise<CheckRun> {
  const { restore, checks, testing } = await originalsOf(candidate);
  const partly = await withOriginalFiles(candidate);
  if (partly) return partly;
  const configured = await withOriginalConfiguration(candidate);
  const needed = allPass(configured) ? testing.map(({ check }) => check) : checks;
  if (restore.tests.length === 0 || needed.length === 0) return configured;
  const isEnough = allPass(configured) ? await passesEveryOriginal(candidate) : undefined;
  return candidate.runWith([...restore.configuration, ...restore.tests], needed, candidate.commit, isEnough);
}

/** The old tests alone may miss a coverage threshold every time. It is enough that the runner reports them all as passed. */
async function passesEveryOriginal(candidate: Candidate): Promise<IsEnough> {
  const { testing } = await originalsOf(candidate);
  const reporting = testing.filter(({ closure }) => reportsAllItsTests(closure)).map(({ check }) => check);
  return (result) => {
    const before = resultFor(reporting, result) && resultFor(candidate.baseline.checks, result);
    return Boolean(before?.tests?.passed && !compareTests(before, result).fault);
  };
}

/** Like `withOriginalTests`, with the worker's version of the files that may be source. Absent if there are none. */
export async function withUnsureAsSource(candidate: Candidate): Promise<CheckRun | undefined> {
  const { restore, testing } = await originalsOf(candidate);
  if (restore.tests.every(({ path, isNew }) => isNew || !restore.unsure.includes(path))) return undefined;
  // The worker's version may need the new files beside it.
  const edits = [...restore.configuration, ...restore.tests.filter(({ path }) => !restore.unsure.includes(path))];
  const checks = testing.map(({ check }) => check);
  return candidate.runWith(edits, checks);
}

/**
 * The baseline's tests on the worker's code, from the clean room's run and a run of only the files that differ. This
 * shortcut only confirms. It gives `undefined` if the changed files could affect other tests, or if anything is amiss.
 */
export function withOriginalFiles(candidate: Candidate): Promise<CheckRun | undefined> {
  return candidate.once('original files', () => runOriginalFiles(candidate));
}

/** The run of whole checks that `withOriginalTests` will need, if that is plain before anything has run. */
export async function wholeRunWithOriginalTests(
  candidate: Candidate,
): Promise<(Trial & { isEnough: IsEnough }) | undefined> {
  const { restore, testing } = await originalsOf(candidate);
  if (restore.tests.length === 0 || testing.length === 0 || (await areOriginalsApart(candidate))) return undefined;
  const checks = testing.map(({ check }) => check);
  const tree = await candidate.repository.edit(candidate.commit, [...restore.configuration, ...restore.tests]);
  return { tree, checks, builds: candidate.buildsBefore(checks), isEnough: await passesEveryOriginal(candidate) };
}

/** Whether every changed file is a plain test file with a process of its own. */
async function areOriginalsApart(candidate: Candidate): Promise<boolean> {
  const { restore, testing } = await originalsOf(candidate);
  const others = [...restore.configuration, ...restore.granted, ...restore.approved];
  if (restore.tests.length === 0 || others.length > 0) return false;
  // Tests reach each other through a service too.
  if (candidate.checkRunner.recipe.services.length > 0) return false;
  const paths = restore.tests.map(({ path }) => path);
  const tree = await candidate.repository.edit(candidate.commit, restore.tests);
  const covered = new Set<string>();
  for (const { check } of testing) {
    for (const version of [candidate.commit, tree]) {
      const selection = await selectIn(candidate, version, check, paths);
      if (!selection || (selection.files.length > 0 && !selection.isIsolated)) return false;
      for (const path of selection.files) covered.add(path);
    }
  }
  return paths.every((path) => covered.has(path));
}

async function runOriginalFiles(candidate: Candidate): Promise<CheckRun | undefined> {
  if (!(await areOriginalsApart(candidate))) return undefined;
  const { restore, testing } = await originalsOf(candidate);
  const clean = await candidate.cleanRoom();
  const paths = restore.tests.map(({ path }) => path);
  const tree = await candidate.repository.edit(candidate.commit, restore.tests);
  // The runner's settings may take a file for something else than its name says, such as a setup file.
  const seen: string[] = [];
  for (const { check } of testing) {
    seen.push(...(await filesSeenIn(candidate, candidate.commit, check, paths)));
    seen.push(...(await filesSeenIn(candidate, tree, resultFor(candidate.baseline.checks, check), paths)));
  }
  if (!paths.every((path) => seen.includes(path))) return undefined;

  const checks: CheckResult[] = [];
  const rewritten = [...clean.rewritten];
  for (const { check } of testing) {
    const subset = await subsetOf(candidate, check, paths);
    const before = resultFor(candidate.baseline.checks, check);
    const own = await filesSeenIn(candidate, tree, before, paths);
    const original =
      subset && (await selectIn(candidate, tree, check, [...own, ...(await companionsOf(candidate, check, subset))]));
    if (!subset || subset.hasLeftovers || !original || !before) return undefined;
    const trial = { tree, checks: [{ command: original.command, without: check.without }], builds: subset.builds };
    const run = original.files.length > 0 ? await candidate.trials.run(trial) : undefined;
    const ran = run && candidate.resultAs(check, run);
    const result = subset.own || ran ? withSubset(check, subset, ran) : check;
    if (run?.setupFailure || !isPassing(result) || compareTests(before, result).fault) return undefined;
    checks.push(result);
    rewritten.push(...(run?.rewritten ?? []));
  }
  return { checks, rewritten, seconds: 0 };
}
