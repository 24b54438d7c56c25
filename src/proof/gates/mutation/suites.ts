import { collect } from '../../../ecosystems/rules.ts';
import type { Check } from '../../../goal/contract/check.ts';
import { type CheckResult, type CheckRun, isPassing, resultFor } from '../../../goal/state/checks.ts';
import type { Candidate } from '../../candidate.ts';
import { withoutFailuresOf } from '../../checks/known-failures.ts';
import type { Narrowing } from '../../checks/template.ts';
import type { Cleanliness } from '../../trials/checkouts.ts';
import { ownName, selectIn, subsetOf } from '../../trials/partial-runs.ts';
import type { Trial, Trials } from '../../trials/trials.ts';
import { secondsLeft, timedRun } from './time.ts';

const ONLY_NAMED = collect(({ selection }) => selection?.onlyNamed);
/** A quicker run is mostly the runner's start, which fewer tests do not shorten. */
const WORTH_SHORTENING_SECONDS = 2;
const MOST_NAMED = 100;
/** Tells a run beside others from the same run alone. */
const BESIDE_OTHERS = 2;
/** What a test says when it fails for lack of time or memory. */
const STARVED =
  /^(?!plugins: |timeout[\w ]*: [\w.]+$).*(?:\btime[ds]?[ -]?out|deadline|elapsed|too (?:slow|long)|memory)/im;

/** The tests that each mutant is shown to: a check, or the subset of it that is concerned. */
export interface Suite {
  whole: CheckResult;
  /** The test files, unless the suite is the whole check. */
  files: readonly string[];
  check: Check;
  /** `check`, made to end at its first failure. */
  bailing?: Check;
  builds: readonly Check[];
  cleanliness: Cleanliness;
  /** The suite's result on the real code, in a checkout that is as `setup` left it. */
  own: CheckResult;
  /** The time of that run, with its builds. */
  seconds: number;
}

/** A mutant may loop for ever. The margin over the real code's time allows for a slow machine. */
export const timeoutOf = ({ seconds }: Suite): number => 5 + 3 * seconds;

export function wholeSuite(candidate: Candidate, whole: CheckResult): Suite {
  const builds = candidate.buildsBefore([whole]);
  return { whole, files: [], check: whole, builds, cleanliness: 'restored', own: whole, seconds: whole.seconds };
}

/** The suites that run the test files `paths`. */
export async function suitesFor(candidate: Candidate, paths: readonly string[]): Promise<Suite[]> {
  const suites: Suite[] = [];
  for (const whole of (await candidate.cleanRoom()).checks.filter(({ tests, metric }) => tests?.passed && !metric)) {
    const subset = await subsetOf(candidate, whole, paths);
    if (subset && !subset.own) continue;
    const suite = { ...wholeSuite(candidate, subset?.own ?? whole), whole };
    if (subset)
      Object.assign(suite, { check: { command: subset.command }, files: subset.files, builds: subset.builds });
    // The subset's own run serves as its control, unless it left something for the next run to find.
    if (subset?.hasLeftovers === false) Object.assign(suite, { cleanliness: 'as_left', seconds: subset.seconds });
    const needsControls = suite.cleanliness === 'restored' && 3 * suite.seconds <= secondsLeft(candidate);
    const vetted = needsControls ? await withControls(candidate, suite) : suite;
    if (vetted) suites.push({ ...vetted, bailing: await narrowedCheck(candidate, vetted, { bails: true }) });
  }
  return suites;
}

/** The suite's command for these tests only, if it is worth shortening and its runner can be told so. */
export async function narrowedCheck(
  candidate: Candidate,
  { whole, files, check, own }: Suite,
  { names = [], bails }: Narrowing,
): Promise<Check | undefined> {
  if (own.seconds < WORTH_SHORTENING_SECONDS || names.length > MOST_NAMED) return undefined;
  const narrowing = {
    names: [...new Set(names.map(ownName))].filter(Boolean),
    // A failure that is tolerated would end the run before the tests after it.
    bails: bails && !resultFor(candidate.known, whole),
  };
  const selection = files.length > 0 ? await selectIn(candidate, candidate.commit, whole, files, narrowing) : check;
  const command = ONLY_NAMED.reduce((text, narrow) => narrow(text, names), selection?.command ?? check.command);
  return command === check.command ? undefined : { command };
}

/**
 * The suite as it runs on the real code, or `undefined` if it fails there and so would seem to catch every mutant.
 * Builds are quick only on what the last run left, so mutants start from that if the tests pass on it.
 */
export async function withControls(candidate: Candidate, suite: Suite): Promise<Suite | undefined> {
  const run = await control(candidate, suite, { cleanliness: 'restored', looksForLeftovers: true });
  const own = run && candidate.resultAs(suite.whole, run);
  if (!run || !own) return undefined;
  const canRepeat = !run.hasLeftovers || (await control(candidate, { ...suite, own }, { cleanliness: 'as_left' }));
  return { ...suite, own, seconds: run.seconds, cleanliness: canRepeat ? 'as_left' : 'restored' };
}

/** A run of the suite on the real code, if it passes. */
export async function control(
  candidate: Candidate,
  suite: Suite,
  how: Partial<Trial>,
  lane?: Trials,
): Promise<CheckRun | undefined> {
  const run = await timedRun(candidate, { ...trialOf(suite, candidate.commit), attempt: 0, ...how }, lane);
  return fateIn(candidate, suite, run) === 'survived' ? run : undefined;
}

export function trialOf({ check, builds, cleanliness }: Suite, tree: string): Trial {
  return { tree, checks: [check], builds, cleanliness };
}

export type Fate = 'caught' | 'discarded' | 'untried' | 'survived';

export interface Attempt {
  fate: Fate;
  /** The run that failed on the mutant, unless that hung. */
  failure?: { whole: CheckResult; run: CheckRun };
  /** The runs beside this one may be why it did not pass. */
  isDoubtful?: boolean;
}

/** Shows the suites a tree with a mutant in `path`, until one fails. With `lane`, it runs there and beside others. */
export async function tryMutant(
  candidate: Candidate,
  suites: readonly Suite[],
  { path, tree }: { path: string; tree: () => Promise<string> },
  { lane, bails = true, restores }: { lane?: Trials; bails?: boolean; restores?: boolean } = {},
): Promise<Attempt> {
  let made: string | undefined;
  for (const [index, suite] of suites.entries()) {
    if (suite.seconds > secondsLeft(candidate)) return { fate: 'untried' };
    made ??= await tree();
    const seconds = Math.max(1, Math.min(timeoutOf(suite), secondsLeft(candidate)));
    const trial = { ...trialOf(suite, made), seconds, touches: path, attempt: lane && BESIDE_OTHERS };
    if (restores && index === 0) trial.cleanliness = 'restored';
    const bailed = bails && suite.bailing && (await timedRun(candidate, { ...trial, checks: [suite.bailing] }, lane));
    // A runner that refuses the option reports no test.
    const stands = bailed && (bailed.timedOutAfter || bailed.checks[0]?.tests);
    const run = stands ? bailed : await timedRun(candidate, trial, lane);
    const fate = fateIn(candidate, suite, run);
    if (fate === 'survived') continue;
    // Only the first suite is seen to pass beside other runs.
    const isDoubtful = lane && (index > 0 || mayBeStarved(suite, run));
    if (fate === 'discarded') return { fate, isDoubtful };
    // A run that the mutants' time limit cut short has not hung.
    if (fate === 'hung') return { fate: seconds < timeoutOf(suite) ? 'untried' : 'caught', isDoubtful };
    return { fate: 'caught', failure: { whole: suite.whole, run }, isDoubtful };
  }
  return { fate: 'survived' };
}

/** The run was slower than the real code's alone, was killed, or failed with words of time or memory. */
export function mayBeStarved({ own }: Pick<Suite, 'own'>, { checks: [ran], isUnbuilt }: CheckRun): boolean {
  if (!ran || isUnbuilt || ran.exitCode === undefined) return true;
  return ran.seconds > 1.5 * own.seconds + 0.5 || STARVED.test(ran.excerpt);
}

function fateIn(
  candidate: Candidate,
  { whole, own }: Suite,
  run: CheckRun,
): 'survived' | 'failed' | 'hung' | 'discarded' {
  const ran = candidate.resultAs(whole, run);
  if (!ran || run.isUnbuilt) return 'discarded';
  // An old test that failed on the real code catches nothing.
  const result = withoutFailuresOf(whole, ran);
  if (isPassing(result)) return 'survived';
  if (result.outcome === 'timed_out') return 'hung';
  if (result.tests?.unloaded.length) return 'discarded';
  const { passed = 0, failed = 0 } = result.tests ?? {};
  if (passed + failed === 0) return 'discarded';
  // Fewer tests mean that the run died on the way. With all of them green, a later step failed, such as a coverage
  // threshold.
  return failed > 0 || passed < (own.tests?.passed ?? 0) ? 'failed' : 'survived';
}
