import { isWorkflowRefusal } from '../../../../git/failures.ts';
import type { Amounts } from '../../../../goal/budget/limits.ts';
import type { Goal } from '../../../../goal/state/goal.ts';
import type { Stop } from '../../../../goal/state/notice.ts';
import type { Step } from '../../../../goal/state/steps.ts';
import { branchOf, isCommitted } from '../../../../goal/state/work.ts';
import type { BranchMove } from '../../../../goal/store/lease.ts';
import { messageOf } from '../../../../lib/errors/errors.ts';
import type { Reason } from '../../../../lib/errors/reasons.ts';
import { fetchBase } from '../../../baseline/follow-base.ts';
import { findFreeName } from '../../../branch/open.ts';
import { pushWork } from '../../../checkpoint/commit.ts';
import type { GoalRun } from '../../../run.ts';
import type { WorkSession } from '../../../session.ts';
import { heldText } from '../card.ts';
import { stepEvent } from '../events.ts';
import { recordStory } from '../file/record-story.ts';
import { hasStepsLeft, numberOf, readySteps, stepIdPrefix, stepsIn, stepsOf, unrecordedSteps } from '../progress.ts';
import { allowanceOf } from './allowance.ts';
import { jobsOf, type StepJobs } from './jobs.ts';
import { catchUpWithBase, mergeStep, withGoalMerged } from './merge.ts';
import { isStepAccepted, newStepGoal, restartStep } from './step-goal.ts';

const QUICK_SECONDS = 20;

/** These reasons hold up one step. Any other would meet every step, so it stops the goal. */
const OF_ONE_STEP: readonly Reason[] = [
  'worker_blocked',
  'stalled',
  'verifier_failed',
  'branch_deleted',
  'policy_violation',
];

/**
 * Starts steps, counts their spend and merges them. Returns what stops the goal, or nothing once all are merged or the
 * goal's own branch has a conflict for its worker.
 */
export async function coordinate(session: WorkSession): Promise<Stop | undefined> {
  const { state, signal, outbox } = session;
  const jobs = jobsOf(session);
  state.apply(stepEvent({ type: 'steps_recalled', areRecalled: false }));
  if (!isCommitted(state.goal)) await pushWork(session, 'Work that was saved earlier.');
  let shown = '';
  const retried = new Set<string>();
  for (;;) {
    signal.throwIfAborted();
    await jobs.read();
    await recordStories(session);
    await retryRefused(session, retried);
    if (!hasStepsLeft(state.goal) || !isCommitted(state.goal)) return undefined;
    const fault = stepsIn(state.goal, 'held').find((step) => !isOwnStop(step));
    if (fault) announceHeld(session);
    if (fault?.stop) return { ...fault.stop, detail: `In step ${fault.id}. ${fault.stop.detail}`.trim() };

    const [done] = stepsIn(state.goal, 'done');
    const own = done && jobs.stored(done)?.goal;
    const lacking = own && isQuickToMerge(own) ? undefined : await startSteps(session, jobs);
    const isIdle = !done && stepsIn(state.goal, 'running').length === 0;
    if (isIdle && !lacking) return heldStop(session);
    announceHeld(session);
    if (isIdle && lacking) return { reason: lacking, detail: '' };
    await jobs.assignJobs();
    if (done && own) {
      await fetchBase(session, signal);
      await mergeStep(session, done, own, (merge) => startSteps(session, jobs, merge));
    } else if (done) {
      state.apply(stepEvent({ type: 'step_sent_back', id: done.id, why: '' }));
    }

    // Steps read the steering from the stored goal.
    const states = JSON.stringify([
      stepsOf(state.goal).map((step) => [step.state, step.isAnnounced]),
      state.goal.steering.length,
    ]);
    // A change in spend alone waits for the card's next refresh, which keeps GitHub's writes few.
    if (states !== shown) await outbox.publish();
    shown = states;
    if (!done) await jobs.pause(signal);
  }
}

/** The next steps wait for a quick merge, so that one push holds both. The merge takes as long as the step's checks did. */
function isQuickToMerge({ runs }: Goal): boolean {
  return Object.values(runs).every(({ seconds }) => seconds < QUICK_SECONDS);
}

/**
 * Starts the steps that are ready once `merge` is made, and pushes that too. Returns the limit that kept a step from
 * starting, if one did. If the push is refused, the next reading finds that the steps have not begun.
 */
async function startSteps(session: WorkSession, jobs: StepJobs, merge?: BranchMove): Promise<Reason | undefined> {
  const { state, host } = session;
  const merged = (): Goal => (merge ? state.preview(state.goal, merge.event) : state.goal);
  const started: [Step, Amounts][] = [];
  let lacking: Reason | undefined;
  // A story waits until the followed file shows the ones before it as done.
  for (const step of readySteps(state.goal.contract.stories ? state.goal : merged())) {
    if (stepsIn(state.goal, 'running').length >= (state.goal.contract.parallel ?? 1)) break;
    const allowance = allowanceOf(state.goal, step);
    if (typeof allowance === 'string') {
      lacking ??= allowance;
      continue;
    }
    state.apply(stepEvent({ type: 'step_started', id: step.id, allowance }));
    started.push([step, allowance]);
  }
  const goals: Goal[] = [];
  for (const [step, allowance] of started) {
    const earlier = jobs.stored(step)?.goal;
    goals.push(await goalOfStep(session, merged(), step, allowance, earlier));
  }
  if (merge || goals.length > 0) await jobs.write(goals, merge);
  for (const [{ id }] of started) host.emit({ type: 'step', text: `Starting step ${id}` });
  return lacking;
}

async function goalOfStep(
  session: WorkSession,
  whole: Goal,
  step: Step,
  allowance: Amounts,
  earlier: Goal | undefined,
): Promise<Goal> {
  if (!earlier) {
    const branch = await findFreeName(session, `${whole.branch}-step-${numberOf(whole, step)}`);
    return newStepGoal(whole, step, branch, allowance, new Date(session.clock.now()).toISOString());
  }
  const own = restartStep(earlier, allowance);
  return isStepAccepted(earlier) ? withGoalMerged(session, own, branchOf(whole).head, step.feedback ?? '') : own;
}

function isOwnStop({ stop }: Step): boolean {
  return !stop || OF_ONE_STEP.includes(stop.reason);
}

/** A step that was refused for being behind the workflows is tried again, once for each head of the goal. */
async function retryRefused(session: WorkSession, retried: Set<string>): Promise<void> {
  const { state } = session;
  for (const { id, stop } of stepsIn(state.goal, 'held')) {
    if (stop?.reason !== 'push_refused' || !isWorkflowRefusal(stop.output ?? '')) continue;
    await catchUpWithBase(session);
    const attempt = `${id} ${state.goal.work.head}`;
    if (!retried.has(attempt)) state.apply(stepEvent({ type: 'step_sent_back', id, why: '' }));
    retried.add(attempt);
  }
}

/** A step that stops while others go on says so once. */
function announceHeld({ state }: WorkSession): void {
  for (const step of stepsIn(state.goal, 'held').filter((held) => !held.isAnnounced && isOwnStop(held))) {
    const text = `${heldText(step)} Only the steps after it wait for that. Reply with \`/goal resume <your answer>\`.`;
    state.apply(stepEvent({ type: 'step_announced', id: step.id, text }));
  }
}

function heldStop({ state }: WorkSession): Stop {
  const held = stepsIn(state.goal, 'held');
  const detail = held
    .map((step) => (step.isAnnounced ? `Step ${step.id} is still waiting.` : heldText(step)))
    .join(' ');
  return { reason: held[0]?.stop?.reason ?? 'worker_blocked', detail };
}

async function recordStories(session: WorkSession): Promise<void> {
  for (const { id, needsApproval = false } of unrecordedSteps(session.state.goal))
    if (isCommitted(session.state.goal)) await recordStory(session, { id, needsApproval });
}

/** Deletes the branches and the states of steps that are all merged. A branch that someone has pushed to since stays. */
export async function removeSteps({ state, lease, store, remote, host }: GoalRun): Promise<void> {
  // The goal is saved first, so that no later run looks for the steps.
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
  state.apply(stepEvent({ type: 'steps_removed' }));
}
