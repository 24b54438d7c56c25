import { stepIdPrefix } from '../../../../goal/state/steps/progress.ts';
import { messageOf } from '../../../../lib/errors/errors.ts';
import type { GoalRun } from '../../../run.ts';

/** Deletes the branches and the states of steps that are all merged. A branch that someone has pushed to since stays. */
export async function removeSteps({ state, lease, store, remote, host }: GoalRun): Promise<void> {
  // The stored goal must not need them any more.
  await lease.saveChanges();
  try {
    const stored = await store.withPrefix(stepIdPrefix(state.goal));
    const branches = [];
    for (const { goal } of stored) {
      const tip = goal.work.pushed ? await remote.fetch(`refs/heads/${goal.branch}`) : undefined;
      if (tip && tip === goal.work.head) branches.push({ ref: `refs/heads/${goal.branch}`, from: tip });
    }
    await store.remove(stored, branches);
  } catch (error) {
    host.emit({ type: 'warning', text: messageOf(error) });
    state.apply({
      type: 'caution_noted',
      text: "The steps' branches could not be deleted. They are merged, so you can delete them.",
    });
  }
  state.apply({ type: 'steps_removed' });
}
