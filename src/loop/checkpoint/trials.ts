import { startedWork } from '../../goal/state/work.ts';
import { Trials } from '../../proof/trials/trials.ts';
import type { WorkSession } from '../session.ts';

/** Runs that took less than this together are cheaper to repeat than to push. */
const WORTH_SAVING_SECONDS = 10;

/** The trials of the head's proof. Their results are kept in the goal, so that a later run repeats none. */
export function openTrials({ state, lease, checkRunner }: WorkSession): Trials {
  const { head, baseline } = startedWork(state.goal);
  let unsaved = 0;
  return new Trials(checkRunner, baseline.commit, head, {
    get: (key) => state.goal.runs[key],
    set: (key, run) => {
      state.apply({ type: 'run_finished', key, run });
      unsaved += run.seconds;
      if (unsaved < WORTH_SAVING_SECONDS) return;
      unsaved = 0;
      lease.renew();
    },
  });
}
