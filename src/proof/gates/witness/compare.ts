import { namesItsTests } from '../../../ecosystems/read-tests.ts';
import { checkLabel } from '../../../goal/contract/check.ts';
import { type CheckResult, isPassing } from '../../../goal/state/checks.ts';
import { namesOf, type Witness } from '../../../goal/state/proof/witness.ts';
import { alsoIn, missingFrom, namesWith } from '../../checks/compare-tests.ts';
import { meets } from '../../checks/metric.ts';

/** One check's results at the baseline, on the old code and on the new. */
interface Sides {
  baseline: CheckResult;
  /** On the old code, with the new tests if there are any. */
  old: CheckResult;
  now: CheckResult;
}

/** What fails on the old code and is seen to pass on the new. */
export function witnessesIn(sides: Sides): Witness[] {
  const { baseline, old, now } = sides;
  // What passed only on a second try may have failed on the old code by the same chance.
  if (isPassing(old) || !isPassing(now) || now.flaky) return [];
  if (now.metric && old.value !== undefined && !meets(old.value, now.metric))
    return [{ kind: 'metric', name: checkLabel(now), before: old.value, after: now.value }];
  const tests = testsThatNowPass(sides);
  if (tests.length > 0) return tests.map((name) => ({ kind: 'test', name }));

  // With known failures taken out, a check counts as passing although it still exits with an error.
  const whole: Witness[] = now.exitCode === 0 ? [{ kind: 'check', name: checkLabel(now) }] : [];
  const passesMore = (now.tests?.passed ?? 0) > (baseline.tests?.passed ?? 0);
  if (old.outcome === 'timed_out' || !now.tests) return old.tests?.failed ? [] : whole;
  if (old.tests?.unloaded.length) return passesMore ? old.tests.unloaded.map((name) => ({ kind: 'load', name })) : [];
  if (old.tests?.failed) return [];
  if (!isPassing(baseline)) return whole;
  // A build step stopped at the new tests. If they had run and passed, the failure would be no doing of theirs.
  return !old.tests && passesMore ? [{ kind: 'load', name: checkLabel(now) }] : [];
}

function testsThatNowPass({ baseline, old, now }: Sides): string[] {
  if (!old.tests || !now.tests) return [];
  const failed = namesWith(old.tests, 'failed');
  if (namesItsTests(now.tests)) {
    const newlyPassing = missingFrom(namesWith(now.tests, 'passed'), namesWith(old.tests, 'passed'));
    // A name may hold the time of its run, so names are taken from `now`, which is the same for every old run.
    return [...new Set(alsoIn(newlyPassing, failed))];
  }
  // This runner names only its failures, so the counts have to show that none of them turned into a skip.
  const hasNewSkips = now.tests.skipped > Math.max(old.tests.skipped, baseline.tests?.skipped ?? 0);
  return !hasNewSkips && now.tests.passed > old.tests.passed ? [...new Set(failed)] : [];
}

/**
 * A test that passed at the baseline may fail on the old code only for what an earlier failure left behind, such as a
 * mock. It counts only if there is no other witness, and then only the first to fail.
 */
export function withoutFollowers(
  witnesses: readonly Witness[],
  baseline: readonly CheckResult[],
  now: readonly CheckResult[],
): Witness[] {
  const passedIn = (checks: readonly CheckResult[]): string[] =>
    checks.flatMap(({ tests }) => namesWith(tests, 'passed'));
  const before = passedIn(baseline);
  const old = new Set(before).difference(new Set(missingFrom(passedIn(now), before)));
  const others = witnesses.filter(({ kind, name }) => kind !== 'test' || !old.has(name));
  return others.length > 0 ? others : witnesses.slice(0, 1);
}

/** A cache, since each of thousands of witnesses asks for the same names. */
const settled = new WeakMap<Sides, Set<string>>();

/** A failure that was seen once may be the suite's flakiness, unless it is of a test that the suite did not have. */
export function needsSecondRun(witness: Witness, sides: Sides): boolean {
  const names = settled.get(sides) ?? settledNames(sides);
  settled.set(sides, names);
  return witness.kind !== 'load' && !names.has(witness.name);
}

/** What failed at the baseline too, and the tests that are new. */
function settledNames({ baseline, now }: Sides): Set<string> {
  const failedBefore = namesOf(witnessesIn({ baseline, old: baseline, now }));
  if (!baseline.tests || !namesItsTests(baseline.tests)) return new Set(failedBefore);
  const known = baseline.tests.cases.map(({ name }) => name);
  return new Set([...failedBefore, ...missingFrom([...new Set(namesWith(now.tests, 'passed'))], known)]);
}
