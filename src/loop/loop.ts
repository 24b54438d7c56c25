import { isDenial } from '../git/failures.ts';
import { GitError } from '../git/git.ts';
import type { Goal } from '../goal/state/goal.ts';
import { hasWorkToProve } from '../goal/state/metric/ratchet.ts';
import type { Stop } from '../goal/state/notice.ts';
import { hasStepsLeft, needsPlan } from '../goal/state/steps/progress.ts';
import { pendingTurn } from '../goal/state/turn.ts';
import { Halt, messageOf } from '../lib/errors/errors.ts';
import { budgetStop, decide } from './checkpoint/decide.ts';
import { freshFacts } from './checkpoint/facts.ts';
import { judge } from './checkpoint/judge.ts';
import { measure } from './checkpoint/measure.ts';
import { ratchet } from './checkpoint/ratchet.ts';
import { record } from './checkpoint/record.ts';
import { sync } from './checkpoint/sync.ts';
import { openTrials } from './checkpoint/trials.ts';
import { draft } from './drafting.ts';
import type { InboxReader } from './inbox-reader.ts';
import { Interruption, Interrupts } from './interrupts.ts';
import { coordinate } from './modes/steps/parallel/coordinate.ts';
import type { StepJobs } from './modes/steps/parallel/jobs.ts';
import { planGoal } from './modes/steps/parallel/planning.ts';
import { removeSteps } from './modes/steps/parallel/remove.ts';
import type { OutboxPublisher } from './outbox-publisher.ts';
import { prepare } from './prepare.ts';
import type { GoalRun, WorkSession } from './run.ts';
import { endTurnUnworked, takeTurn } from './turn.ts';

/** Works on the goal while it is active: turns and checkpoints, until it stops or an order has to be applied. */
export async function work(run: GoalRun, inbox: InboxReader, outbox: OutboxPublisher, steps: StepJobs): Promise<void> {
  const { state } = run;
  using interrupts = new Interrupts(run, inbox);
  let session: WorkSession | undefined;
  try {
    await outbox.publish();
    if (state.goal.draft) return stop(run, await draft(run, state.goal.draft, interrupts.signal));
    const planned = needsPlan(state.goal) ? await planGoal(run, interrupts.signal) : undefined;
    if (planned) return stop(run, planned);

    while (state.goal.status === 'active') {
      const spent = budgetStop(state.goal);
      if (spent && !hasLostLastTurn(state.goal, spent)) return stop(run, spent);
      session ??= await prepare(run, interrupts);
      if (hasStepsLeft(state.goal) && !pendingTurn(state.goal)) {
        const cause = await coordinate(session, steps, outbox);
        if (cause) return stop(run, cause);
        // The steps may have changed what `setup` installs.
        await session.checkRunner.workspace.closeCheckout(session.checkout);
        session = undefined;
        if (!hasStepsLeft(state.goal)) continue;
        session = await prepare(run, interrupts);
      }
      if (state.goal.steps && !state.goal.steps.areRemoved && !hasStepsLeft(state.goal)) await removeSteps(run);
      if (spent) await endTurnUnworked(session);
      // An earlier run may have died between a turn and its checkpoint.
      const isNewTurn = !pendingTurn(state.goal);
      if (isNewTurn) await session.worker();
      await session.pollInbox();
      // A turn counts from its start, and one save records both that and how the last one ended.
      if (isNewTurn) state.apply({ type: 'turn_started' });
      else run.host.emit({ type: 'step', text: `Finishing turn ${state.goal.spent.turns}`, opens: true });
      await outbox.publish();
      const halt = isNewTurn ? await takeTurn(session, inbox.mailbox(session.pollInbox)) : undefined;
      await checkpoint(session, halt && stopFor(halt));
    }
  } catch (error) {
    run.lease.lost.throwIfAborted();
    const { signal } = interrupts;
    const cause: unknown = signal.aborted && !(error instanceof Halt) ? signal.reason : error;
    if (cause instanceof Halt) return stop(run, stopFor(cause));
    // Without the permission to push, no stop could be saved either.
    if (cause instanceof GitError && isDenial(cause)) throw cause;
    if (cause instanceof Interruption || run.cancelled.aborted) return;
    stop(run, { reason: 'internal_error', detail: '', output: messageOf(cause) });
  } finally {
    // Clearing away a large checkout must not delay saving.
    if (session) void session.checkRunner.workspace.closeCheckout(session.checkout);
  }
}

/** The run of a ratchet's last turn died, so no checkpoint has proven the best tree. */
function hasLostLastTurn(goal: Goal, { reason }: Stop): boolean {
  return reason === 'max_turns' && hasWorkToProve(goal) && goal.journal.at(-1)?.number !== goal.spent.turns;
}

/** What follows each turn. `halt` is what kept the worker from going on, if anything did. */
async function checkpoint(session: WorkSession, halt: Stop | undefined): Promise<void> {
  for (;;) {
    await sync(session);
    const noGain = await ratchet(session, halt);
    await using trials = openTrials(session);
    const measurement = await measure(session, trials);
    const judgement = await judge(session, trials, measurement);
    const decision = decide(await freshFacts(session, { ...measurement, ...judgement, halt, noGain }));
    await record(session, decision);
    // The branch moved during the proof, or the last story was recorded, so the claim is tested on the new head.
    if (decision.next !== 'again') return;
  }
}

function stopFor({ reason, message, output, advice, needs }: Halt): Stop {
  return { reason, detail: message, output, advice, needs };
}

export function stop({ state, lease, clock }: GoalRun, cause: Stop): void {
  state.apply({ type: 'stopped', stop: { ...cause, at: clock.now() }, sent: lease.sent.outbox });
}
