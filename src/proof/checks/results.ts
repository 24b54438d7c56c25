import { type Check, checkLabel } from '../../goal/contract/check.ts';
import { type CheckResult, type CheckRun, describeResult, isBlocking } from '../../goal/state/checks.ts';
import { clipMiddle } from '../../lib/text/clip.ts';

export function blockingOf(results: readonly CheckResult[]): CheckResult[] {
  return results.filter(isBlocking);
}

export function allPass(run: CheckRun): boolean {
  return !run.setupFailure && blockingOf(run.checks).length === 0;
}

export function listChecks(checks: readonly Check[]): string {
  return checks.map((check) => `\`${checkLabel(check)}\``).join(', ');
}

/** The output of the failed `setup`, or of the checks that block. */
export function failureDetail({ setupFailure, checks }: Pick<CheckRun, 'setupFailure' | 'checks'>): string {
  const outputs = blockingOf(checks).map(
    (result) => `$ ${checkLabel(result)}: ${describeResult(result)}\n${result.excerpt}`,
  );
  return clipMiddle(setupFailure ?? outputs.join('\n\n'), 8000);
}
