import {
  type Baseline,
  type Check,
  type CheckResult,
  checkLabel,
  describeResult,
  isPassing,
  type Plan,
} from '../../goal/evidence.ts';
import { clipMiddle } from '../../goal/excerpt.ts';
import type { Lab, Trial } from '../trial.ts';

/** A commit on trial. */
export interface Case {
  lab: Lab;
  plan: Plan;
  baseline: Baseline;
  commit: string;
}

export function failing(results: readonly CheckResult[]): CheckResult[] {
  return results.filter((result) => !isPassing(result));
}

export function holds(trial: Trial): boolean {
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
