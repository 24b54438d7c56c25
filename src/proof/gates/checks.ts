import { type CheckResult, type GateResult, resultFor } from '../../goal/evidence.ts';
import { lacking, namesWith } from '../compare-tests.ts';
import { type Case, failing, failureDetail, labels } from './case.ts';

/** Gate 1. */
export function checksGate(results: readonly CheckResult[]): GateResult {
  if (results.length === 0)
    return { gate: 'checks', outcome: 'skipped', note: 'There are no checks, so the verifier judges alone.' };
  const failed = failing(results);
  if (failed.length > 0)
    return {
      gate: 'checks',
      outcome: 'failed',
      note: `${labels(failed)} did not pass.`,
      detail: failureDetail({ checks: failed }),
    };
  const flaky = results.filter((result) => result.flaky);
  return {
    gate: 'checks',
    outcome: 'passed',
    note: `All pass.${flaky.length > 0 ? ` Flaky, passing on a second try: ${labels(flaky)}.` : ''}`,
  };
}

/** Something fails, and all of it already failed at the baseline. */
export function failsOnlyAsBefore({ baseline }: Case, results: readonly CheckResult[]): boolean {
  const isAsBefore = (now: CheckResult): boolean => {
    const before = resultFor(baseline.checks, now);
    if (before?.outcome !== now.outcome) return false;
    if (!before.tests || !now.tests) return !before.tests;
    const newFailures = [
      ...lacking(namesWith(now.tests, 'failed'), namesWith(before.tests, 'failed')),
      ...lacking(now.tests.unloaded, before.tests.unloaded),
    ];
    return (
      newFailures.length === 0 && now.tests.failed <= before.tests.failed && now.tests.passed >= before.tests.passed
    );
  };
  return failing(results).length > 0 && failing(results).every(isAsBefore);
}
