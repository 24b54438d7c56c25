import { namesItsTests } from '../../../ecosystems/read-tests.ts';
import type { Check } from '../../../goal/contract/check.ts';
import { type CheckResult, type CheckRun, failedNames, isPassing, resultFor } from '../../../goal/state/checks.ts';
import { namesOf, type Witness } from '../../../goal/state/proof/witness.ts';
import type { Candidate } from '../../candidate.ts';
import { alsoIn, missingFrom, namesWith } from '../../checks/compare-tests.ts';
import type { Cleanliness } from '../../trials/checkouts.ts';
import { filesHolding, subsetOf } from '../../trials/partial-runs.ts';
import { changedTestFiles } from '../witness/old-runs.ts';
import { chooseMutants, type PlacedMutant } from './choose.ts';
import type { Mutation } from './evidence.ts';

/** A mutant may loop for ever. The margin over the real code's time allows for a slow machine. */
const mutantTimeoutFor = (seconds: number): number => 5 + 3 * seconds;

interface MutationRun extends Mutation {
  /** Some mutant was caught by a witness, or by a test that the baseline does not have. */
  isCaughtByNewTest: boolean;
}

/** The tests that each mutant is shown to: a check, or the subset of it that is concerned. */
interface Suite {
  whole: CheckResult;
  check: Check;
  builds: readonly Check[];
  cleanliness: Cleanliness;
  seconds: number;
  /** How many of the suite's tests pass on the real code. */
  passing: number;
}

/** Runs the tests that hold a witness, or that the work changed, on small wrong versions of the changed lines. */
export function mutate(
  candidate: Candidate,
  witnesses: readonly Witness[],
): Promise<MutationRun | { whyNone: string }> {
  return candidate.once('mutation', async () => {
    const { mutationSeconds = 0 } = candidate.options;
    if (mutationSeconds <= 0) return { whyNone: 'Mutation is turned off.' };
    const names = namesOf(witnesses.filter(({ kind }) => kind === 'test' || kind === 'load'));
    const paths = [...(await changedTestFiles(candidate)), ...(await filesHolding(candidate, candidate.commit, names))];
    if (paths.length === 0)
      return { whyNone: 'No test file was changed or holds a witness, so there is nothing to run.' };
    const mutants = await chooseMutants(candidate);
    if (mutants.length === 0) return { whyNone: 'No changed line can be mutated.' };

    const result: MutationRun = {
      caught: 0,
      survivors: [],
      discarded: 0,
      untried: 0,
      seconds: 0,
      isCaughtByNewTest: false,
    };
    const suites = await suitesFor(candidate, paths, result);
    if (suites.length === 0) return { whyNone: 'No check is seen to run the test files concerned.' };
    for (const mutant of mutants) {
      const fate = await tryMutant(candidate, suites, mutant, result, names);
      const { path, line, from, to } = mutant;
      if (fate === 'survived') result.survivors.push({ path, line, from, to });
      else result[fate]++;
    }
    result.survivors.sort((a, b) => a.path.localeCompare(b.path) || a.line - b.line);
    return result;
  });
}

async function suitesFor(candidate: Candidate, paths: readonly string[], spent: { seconds: number }): Promise<Suite[]> {
  const { mutationSeconds = 0 } = candidate.options;
  const suites: Suite[] = [];
  for (const whole of (await candidate.cleanRoom()).checks.filter(({ tests, metric }) => tests?.passed && !metric)) {
    const subset = await subsetOf(candidate, whole, paths);
    if (subset && !subset.own) continue;
    const check = subset ? { command: subset.command } : whole;
    const builds = subset?.builds ?? candidate.buildsBefore([whole]);
    const { seconds, tests } = subset?.own ?? whole;
    const suite: Suite = { whole, check, builds, cleanliness: 'restored', seconds, passing: tests?.passed ?? 0 };
    const passesUnmutated = async (cleanliness: Cleanliness): Promise<boolean> => {
      const control = await candidate.trials.run({
        tree: candidate.commit,
        checks: [check],
        builds,
        cleanliness,
        attempt: 0,
      });
      spent.seconds += control.seconds;
      suite.seconds = Math.max(suite.seconds, control.seconds);
      return fateIn(candidate, suite, control) === 'survived';
    };
    // Tests that fail without any mutant would seem to catch them all. Builds are quick only on what the last one left.
    if (spent.seconds + 3 * seconds <= mutationSeconds) {
      if (!(await passesUnmutated('restored'))) continue;
      if (await passesUnmutated('as_left')) suite.cleanliness = 'as_left';
    }
    suites.push(suite);
  }
  return suites;
}

async function tryMutant(
  candidate: Candidate,
  suites: readonly Suite[],
  mutant: PlacedMutant,
  result: MutationRun,
  witnesses: readonly string[],
): Promise<'caught' | 'discarded' | 'untried' | 'survived'> {
  const { repository, commit, trials, options } = candidate;
  const { path, change } = mutant;
  const left = (): number => (options.mutationSeconds ?? 0) - result.seconds;
  if (suites.reduce((sum, { seconds }) => sum + seconds, 0) > left()) return 'untried';
  const entry = { mode: change.after?.mode ?? '100644', id: await repository.writeBlob(mutant.source()) };
  const tree = await repository.edit(commit, [{ rawPath: change.rawPath, entry }]);

  for (const suite of suites) {
    const { whole, check, builds, cleanliness, seconds: usual } = suite;
    const seconds = Math.max(1, Math.min(mutantTimeoutFor(usual), left()));
    const run = await trials.run({ tree, checks: [check], builds, cleanliness, seconds, touches: path });
    result.seconds += run.seconds;
    const fate = fateIn(candidate, suite, run);
    if (fate === 'survived') continue;
    if (fate === 'discarded') return 'discarded';
    // A run that the mutants' time limit cut short has not hung.
    if (fate === 'hung' && seconds < mutantTimeoutFor(usual)) return 'untried';
    result.isCaughtByNewTest ||=
      fate === 'hung' ||
      alsoIn(witnesses, run.checks.flatMap(failedNames)).length > 0 ||
      failsNewTest(candidate, whole, run);
    return 'caught';
  }
  return 'survived';
}

function fateIn(
  candidate: Candidate,
  { whole, passing }: Suite,
  run: CheckRun,
): 'survived' | 'failed' | 'hung' | 'discarded' {
  const result = candidate.resultAs(whole, run);
  if (!result || run.isUnbuilt) return 'discarded';
  if (isPassing(result)) return 'survived';
  if (result.outcome === 'timed_out') return 'hung';
  if (result.tests?.unloaded.length) return 'discarded';
  const { passed = 0, failed = 0 } = result.tests ?? {};
  if (passed + failed === 0) return 'discarded';
  // Fewer tests mean that the run died on the way. With all of them green, a later step failed, such as a coverage
  // threshold.
  return failed > 0 || passed < passing ? 'failed' : 'survived';
}

function failsNewTest({ baseline }: Candidate, whole: CheckResult, { checks }: CheckRun): boolean {
  const old = resultFor(baseline.checks, whole)?.tests;
  const names = checks.flatMap(failedNames);
  if (!old || !namesItsTests(old) || names.length === 0) return true;
  return missingFrom(names, namesWith(old, 'passed')).length > 0;
}
