import { planSteps } from '../../../agents/planner.ts';
import { remaining } from '../../../goal/budget/limits.ts';
import type { Stop } from '../../../goal/state/notice.ts';
import { fetchBase } from '../../baseline/follow-base.ts';
import { openModels } from '../../models.ts';
import { type GoalRun, sinkFor } from '../../run.ts';
import { screenshotsOf } from '../../worker/screenshots.ts';
import { stepEvent } from './events.ts';

/** Has a model split the goal into steps, and returns the stop that shows them. */
export async function planGoal(run: GoalRun, signal: AbortSignal): Promise<Stop> {
  const { state, repository, remote, secrets, host } = run;
  const { worker: model } = await openModels(run);
  host.emit({ type: 'step', text: 'Planning the steps', opens: true });
  const { head } = state.goal.work;
  const tree = (head && (await remote.obtain(head, signal))) || (await fetchBase(run, signal));
  const options = { model, goal: state.goal, repository, tree, secrets, signal, onEvent: sinkFor(run, 'planner') };
  const steps = await planSteps({ ...options, images: screenshotsOf(run) });
  state.apply(stepEvent({ type: 'steps_planned', steps, isApproved: false }));
  const { turns } = remaining(state.goal);
  const detail = `Each step takes a turn or more, and the proof of the whole takes one. The goal has only ${turns} left, so it will stop for more.`;
  return { reason: 'plan_ready', detail: turns <= steps.length ? detail : '' };
}
