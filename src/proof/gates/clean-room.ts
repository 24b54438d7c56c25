import type { GateResult } from '../../goal/evidence.ts';
import type { Trial } from '../trial.ts';
import { failing, failureDetail, holds, labels } from './case.ts';

/** Gate 3. */
export function cleanRoomGate(trial: Trial): GateResult {
  if (holds(trial)) {
    const what = trial.checks.length > 0 ? '`setup` and the checks pass' : '`setup` passes';
    return { gate: 'clean_room', outcome: 'passed', note: `${what} in a fresh checkout.` };
  }
  const what = trial.setupFailure ? '`setup`' : labels(failing(trial.checks));
  const note = `${what} did not pass in a fresh checkout. Ignored files, patched dependencies and anything outside the commit do not count.`;
  return { gate: 'clean_room', outcome: 'failed', note, detail: failureDetail(trial) };
}
