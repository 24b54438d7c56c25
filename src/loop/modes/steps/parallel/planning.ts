import { planSteps } from '../../../../agents/planner.ts';
import { remaining } from '../../../../goal/budget/limits.ts';
import type { Stop } from '../../../../goal/state/notice.ts';
import { openStories } from '../../../../goal/state/stories.ts';
import { fetchBase } from '../../../baseline/follow-base.ts';
import { openModels } from '../../../models.ts';
import { type GoalRun, sinkFor } from '../../../run.ts';
import { screenshotsOf } from '../../../worker/screenshots.ts';
import { stepsFrom } from '../file/steps.ts';

/** Gives the goal its steps. Returns the stop that shows them, unless they are a followed file's own. */
export async function planGoal(run: GoalRun, signal: AbortSignal): Promise<Stop | undefined> {
  const { state, repository, remote, secrets, host } = run;
  const stories = openStories(state.goal);
  if (stories.length > 0) {
    state.apply({ type: 'steps_planned', steps: stepsFrom(stories), isApproved: true });
    return undefined;
  }

  const { worker: model } = await openModels(run);
  host.emit({ type: 'step', text: 'Planning the steps', opens: true });
  const { head } = state.goal.work;
  const tree = (head && (await remote.obtain(head, signal))) || (await fetchBase(run, signal));
  const options = { model, goal: state.goal, repository, tree, secrets, signal, onEvent: sinkFor(run, 'planner') };
  const steps = await planSteps({ ...options, images: screenshotsOf(run) });
  state.apply({ type: 'steps_planned', steps, isApproved: false });
  const { turns } = remaining(state.goal);
  const detail = `Each step takes a turn or more, and the proof of the whole takes one. The goal has only ${turns} left, so it will stop for more.`;
  return { reason: 'plan_ready', detail: turns <= steps.length ? detail : '' };
}
