import { type Check, type CheckResult, checkLabel, describeResult, isPassing } from '../goal/evidence.ts';
import { clipMiddle } from '../goal/excerpt.ts';
import type { Trial } from './trial.ts';

export function failing(results: readonly CheckResult[]): CheckResult[] {
  return results.filter((result) => !isPassing(result));
}

export function allPass(trial: Trial): boolean {
  return !trial.setupFailure && failing(trial.checks).length === 0;
}

export function labels(checks: readonly Check[]): string {
  return checks.map((check) => `\`${checkLabel(check)}\``).join(', ');
}

/** The output that shows why. */
export function failureDetail({ setupFailure, checks }: Pick<Trial, 'setupFailure' | 'checks'>): string {
  const outputs = failing(checks).map(
    (result) => `$ ${checkLabel(result)}: ${describeResult(result)}\n${result.excerpt}`,
  );
  return clipMiddle(setupFailure ?? outputs.join('\n\n'), 8000);
}
