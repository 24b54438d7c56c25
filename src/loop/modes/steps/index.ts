import { planSteps } from '../../../agents/planner.ts';
import { hasLentBudget, remaining } from '../../../goal/budget/limits.ts';
import type { Contract } from '../../../goal/contract/contract.ts';
import type { Goal } from '../../../goal/state/goal.ts';
import type { Order } from '../../../goal/state/message.ts';
import type { Stop } from '../../../goal/state/notice.ts';
import { pendingTurn } from '../../../goal/state/turn.ts';
import { fetchBase } from '../../baseline/follow-base.ts';
import { openModels } from '../../models.ts';
import { type GoalRun, sinkFor } from '../../run.ts';
import type { WorkSession } from '../../session.ts';
import { screenshotsOf } from '../../worker/screenshots.ts';
import type { Mode } from '../mode.ts';
import { stepsCard } from './card.ts';
import { applyStepEvent, stepEvent, withSteps } from './events.ts';
import { recordStory } from './file/record-story.ts';
import { stepsFrom } from './file/steps.ts';
import { coordinate, removeSteps } from './parallel/coordinate.ts';
import { jobsOf } from './parallel/jobs.ts';
import { hasStepsLeft, needsSteps, openStories, stepsOf, unmergedBranchesOf, unmergedText } from './progress.ts';
import { stepsPrompt, stepsTask } from './task.ts';

const NO_BRANCHES_FOR_FORK: Stop = {
  reason: 'invalid_settings',
  detail: "`Parallel:` gives each step a branch, and a fork's commits are never pushed to one.",
  advice: 'Give the goal again without that line: `/goal set: <objective>`.',
};

/**
 * The steps come from a followed file, or from a model with a writer's approval. `Parallel:` gives each its own job.
 */
export const stepsMode: Mode = {
  applies: ({ contract, parent }) => Boolean(contract.stories ?? contract.parallel ?? parent),
  task: stepsTask,
  async before(run, signal) {
    const { goal } = run.state;
    if (goal.fork && goal.contract.parallel) return NO_BRANCHES_FOR_FORK;
    return needsSteps(goal) ? proposeSteps(run, signal) : undefined;
  },
  beforeTurn: runParallelSteps,
  acceptPart: recordStory,
  isUnsettled: hasLentBudget,
  settle: (run) => jobsOf(run).recall(),
  prompt: stepsPrompt,
  card: stepsCard,
  afterEvent: withStepsFromFile,
  afterOrder,
};

async function runParallelSteps(session: WorkSession): Promise<Stop | 'work_changed' | undefined> {
  const { state } = session;
  if (!state.goal.contract.parallel) return undefined;
  const isDue = hasStepsLeft(state.goal) && !pendingTurn(state.goal);
  const stop = isDue ? await coordinate(session) : undefined;
  if (stop) return stop;
  if (!state.goal.steps?.areRemoved && !hasStepsLeft(state.goal)) await removeSteps(session);
  // The steps may have changed what `setup` installs.
  return isDue ? 'work_changed' : undefined;
}

/** A followed file's stories become steps, which need no approval. */
function withStepsFromFile(goal: Goal): Goal {
  const stories = goal.steps || goal.draft ? [] : openStories(goal);
  if (stories.length === 0) return goal;
  return applyStepEvent(goal, { type: 'steps_planned', steps: stepsFrom(stories), isApproved: true });
}

function afterOrder(goal: Goal, before: Goal, order: Order): Goal {
  if (!before.steps) return goal;
  if (order.kind === 'set' || order.kind === 'edit') return withStepsDropped(goal, before, order.kind === 'edit');
  if (order.kind === 'approve')
    return before.stop?.reason === 'plan_ready' ? withSteps(goal, { isApproved: true }) : goal;
  if (order.kind === 'extend' && before.status === 'complete' && (order.contract.stories || order.contract.parallel))
    return withStepsToCome(goal, order.contract);
  if (goal.status !== 'active' || (before.status === 'active' && order.kind !== 'resume')) return goal;
  // Steps that waited for a person go on.
  return withSteps(goal, {
    list: stepsOf(goal).map((step) => (step.state === 'held' ? { ...step, state: 'waiting' } : step)),
  });
}

/** A follow-up that brings steps of its own also says how many run at once. Earlier stories are done, and are not taken again. */
function withStepsToCome(goal: Goal, added: Contract): Goal {
  const stories = added.stories ?? goal.contract.stories?.map((story) => ({ ...story, passes: true }));
  return { ...goal, steps: undefined, contract: { ...goal.contract, stories, parallel: added.parallel } };
}

/** The answer to the order names the work that is left behind. After an edit, the next steps may still use it. */
function withStepsDropped(goal: Goal, before: Goal, isEdit: boolean): Goal {
  const dropped = { ...goal, steps: undefined };
  const unmerged = unmergedText(before);
  const reply = goal.outbox.at(-1);
  if (!unmerged || reply?.kind !== 'answer') return dropped;
  const outbox = goal.outbox.with(-1, { ...reply, text: `${reply.text} ${unmerged}` });
  return isEdit
    ? { ...dropped, outbox, feedback: [unmerged], unmergedBranches: unmergedBranchesOf(before) }
    : { ...dropped, outbox };
}

/** Has a model split the goal into steps, and returns the stop that shows them. */
async function proposeSteps(run: GoalRun, signal: AbortSignal): Promise<Stop> {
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
