import { isWorkflowRefusal } from '../../../../git/failures.ts';
import type { Amounts } from '../../../../goal/budget/limits.ts';
import type { Stop } from '../../../../goal/state/notice.ts';
import { allowanceOf } from '../../../../goal/state/steps/allowance.ts';
import { hasStepsLeft, numberOf, readySteps, stepsIn, stepsOf } from '../../../../goal/state/steps/progress.ts';
import type { Step } from '../../../../goal/state/steps/step.ts';
import { isAccepted, newStepGoal, restarted } from '../../../../goal/state/steps/step-goal.ts';
import { openStories } from '../../../../goal/state/stories.ts';
import { isCommitted } from '../../../../goal/state/work.ts';
import type { Reason } from '../../../../lib/errors/reasons.ts';
import { heldText } from '../../../../report/steps.ts';
import { fetchBase } from '../../../baseline/follow-base.ts';
import { freeName } from '../../../branch/open.ts';
import { pushWork } from '../../../checkpoint/commit.ts';
import { recordStory } from '../../../checkpoint/record.ts';
import type { OutboxPublisher } from '../../../outbox-publisher.ts';
import type { WorkSession } from '../../../run.ts';
import type { StepJobs } from './jobs.ts';
import { catchUp, mergeStep, withGoalMerged } from './merge.ts';

/** These hold up one step. Any other stop would meet every step, so it stops the goal. */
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
export async function coordinate(
  session: WorkSession,
  jobs: StepJobs,
  outbox: OutboxPublisher,
): Promise<Stop | undefined> {
  const { state, signal } = session;
  state.apply({ type: 'steps_recalled', areRecalled: false });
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

    const lacking = await startSteps(session, jobs);
    const [done] = stepsIn(state.goal, 'done');
    const isIdle = !done && stepsIn(state.goal, 'running').length === 0;
    if (isIdle && !lacking) return heldStop(session);
    announceHeld(session);
    if (isIdle && lacking) return { reason: lacking, detail: '' };
    await jobs.staff();
    const own = done && jobs.stored(done)?.goal;
    if (done && own) await fetchBase(session, signal).then(() => mergeStep(session, done, own));
    else if (done) state.apply({ type: 'step_sent_back', id: done.id, why: '' });

    // Steps read the steering from the stored goal.
    const states = JSON.stringify([
      stepsOf(state.goal).map((step) => [step.state, step.isAnnounced]),
      state.goal.steering.length,
    ]);
    // Spend alone waits for the next change, which keeps GitHub's writes to a few for each step.
    if (states !== shown) await outbox.publish();
    shown = states;
    if (!done) await jobs.pause(signal);
  }
}

/** Returns the limit that kept a step from starting, if one did. */
async function startSteps(session: WorkSession, jobs: StepJobs): Promise<Reason | undefined> {
  const { state, lease, host } = session;
  const started: [Step, Amounts][] = [];
  let lacking: Reason | undefined;
  for (const step of readySteps(state.goal)) {
    if (stepsIn(state.goal, 'running').length >= (state.goal.contract.parallel ?? 1)) break;
    const allowance = allowanceOf(state.goal, step);
    if (typeof allowance === 'string') {
      lacking ??= allowance;
      continue;
    }
    state.apply({ type: 'step_started', id: step.id, allowance });
    started.push([step, allowance]);
  }
  // No step may have an allowance that the goal's stored state does not set aside.
  if (started.length > 0) await lease.save();
  for (const [step, allowance] of started) {
    host.emit({ type: 'step', text: `Starting step ${step.id}` });
    await writeStep(session, jobs, step, allowance);
  }
  return lacking;
}

async function writeStep(session: WorkSession, jobs: StepJobs, step: Step, allowance: Amounts): Promise<void> {
  const { state, clock } = session;
  const earlier = jobs.stored(step)?.goal;
  if (!earlier) {
    const branch = await freeName(session, `${state.goal.branch}-step-${numberOf(state.goal, step)}`);
    return jobs.write(step, newStepGoal(state.goal, step, branch, allowance, new Date(clock.now()).toISOString()));
  }
  const own = restarted(earlier, allowance);
  await jobs.write(step, isAccepted(earlier) ? await withGoalMerged(session, own, step.feedback ?? '') : own);
}

function isOwnStop({ stop }: Step): boolean {
  return !stop || OF_ONE_STEP.includes(stop.reason);
}

/** A step that was refused for being behind the workflows is tried again, once for each head of the goal. */
async function retryRefused(session: WorkSession, retried: Set<string>): Promise<void> {
  const { state } = session;
  for (const { id, stop } of stepsIn(state.goal, 'held')) {
    if (stop?.reason !== 'push_refused' || !isWorkflowRefusal(stop.output ?? '')) continue;
    await catchUp(session);
    const attempt = `${id} ${state.goal.work.head}`;
    if (!retried.has(attempt)) state.apply({ type: 'step_sent_back', id, why: '' });
    retried.add(attempt);
  }
}

/** A step that stops while others go on says so once. */
function announceHeld({ state }: WorkSession): void {
  for (const step of stepsIn(state.goal, 'held').filter((held) => !held.isAnnounced && isOwnStop(held)))
    state.apply({
      type: 'step_announced',
      id: step.id,
      text: `${heldText(step)} Only the steps after it wait for that. Reply with \`/goal resume <your answer>\`.`,
    });
}

function heldStop({ state }: WorkSession): Stop {
  const held = stepsIn(state.goal, 'held');
  const detail = held
    .map((step) => (step.isAnnounced ? `Step ${step.id} is still waiting.` : heldText(step)))
    .join(' ');
  return { reason: held[0]?.stop?.reason ?? 'worker_blocked', detail };
}

/** Marks merged steps as done in the file that they came from. */
async function recordStories(session: WorkSession): Promise<void> {
  const { state } = session;
  for (const story of openStories(state.goal)) {
    const step = stepsIn(state.goal, 'merged').find(({ id }) => id === story.id);
    if (step && isCommitted(state.goal))
      await recordStory(session, { story, needsApproval: step.needsApproval === true });
  }
}
