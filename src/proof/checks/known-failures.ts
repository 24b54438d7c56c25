import {
  type Baseline,
  type CheckResult,
  failedNames,
  isBlocking,
  isPassing,
  resultFor,
} from '../../goal/state/checks.ts';
import { missingFrom, namesWith } from './compare-tests.ts';
import { blockingOf } from './results.ts';

/** The check fails, and nothing fails in it that did not fail at the baseline. */
export function failsAsBefore(baseline: Baseline, now: CheckResult): boolean {
  const before = resultFor(baseline.checks, now);
  if (now.outcome === 'passed' || before?.outcome !== now.outcome) return false;
  if (!before.tests || !now.tests) return !before.tests;
  return (
    missingFrom(failedNames(now), failedNames(before)).length === 0 &&
    now.tests.failed <= before.tests.failed &&
    now.tests.passed >= before.tests.passed
  );
}

/** Something fails, and all of it already failed at the baseline. */
export function failsOnlyAsBefore(baseline: Baseline, results: readonly CheckResult[]): boolean {
  const failed = blockingOf(results);
  return failed.length > 0 && failed.every((result) => failsAsBefore(baseline, result));
}

/** The result as it would be if the tests that fail in `known` did not exist. */
export function withoutFailuresOf(known: CheckResult | undefined, result: CheckResult): CheckResult {
  const { tests } = result;
  if (!known?.tests || !tests || result.outcome !== 'failed') return result;
  const named = namesWith(tests, 'failed');
  const others = missingFrom(named, namesWith(known.tests, 'failed'));
  // A runner may count one test twice, as when its clean-up fails too.
  const isAllKnown = others.length === 0 && tests.failed <= known.tests.failed;
  const failed = isAllKnown ? 0 : tests.failed - (named.length - others.length);
  const unloaded = missingFrom(tests.unloaded, known.tests.unloaded);
  const cases = [
    ...tests.cases.filter(({ status }) => status !== 'failed'),
    ...others.map((name) => ({ name, status: 'failed' as const })),
  ];
  // With no failure to take out, the check failed for some other reason.
  const isExplained = failedNames(result).length > 0 && failed + unloaded.length === 0;
  return { ...result, outcome: isExplained ? 'passed' : 'failed', tests: { ...tests, failed, unloaded, cases } };
}

/** The checks that block, and that do worse than in `earlier`. */
export function worseThan(earlier: readonly CheckResult[], results: readonly CheckResult[]): CheckResult[] {
  return results.filter((now) => {
    const before = resultFor(earlier, now);
    if (!isBlocking(now) || !before) return false;
    return isPassing(before) || (now.tests?.passed ?? 0) < (before.tests?.passed ?? 0);
  });
}
