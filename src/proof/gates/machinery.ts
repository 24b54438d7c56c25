import type { GateResult } from '../../goal/evidence.ts';
import { listSome } from '../../goal/excerpt.ts';
import type { Restoration } from '../put-back.ts';
import type { Trial } from '../trial.ts';
import { failing, failureDetail, holds, labels } from './case.ts';

/**
 * Gate 4. New tests may need new machinery, and a moved test a new script, so it is enough that the checks pass with
 * the old machinery and the old tests together.
 */
export function machineryGate(restored: readonly Restoration[], trial: Trial, withOldTests: Trial): GateResult {
  const paths = restored.map(({ path }) => path);
  if (paths.length === 0) return { gate: 'machinery', outcome: 'passed', note: 'The way the checks run is unchanged.' };
  if (holds(trial) || holds(withOldTests)) {
    return {
      gate: 'machinery',
      outcome: 'passed',
      note: `The checks also pass with ${listSome(paths)} as at the baseline.`,
    };
  }
  const what = trial.setupFailure ? '`setup`' : labels(failing(trial.checks));
  return {
    gate: 'machinery',
    outcome: 'held',
    note: `${what} does not pass with ${listSome(paths)} as at the baseline.`,
    paths,
    detail: failureDetail(trial),
  };
}
