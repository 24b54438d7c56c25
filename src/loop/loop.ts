import { isDenial } from '../git/failures.ts';
import { GitError } from '../git/git.ts';
import type { Goal } from '../goal/state/goal.ts';
import type { Stop } from '../goal/state/notice.ts';
import { pendingTurn } from '../goal/state/turn.ts';
import { Halt, messageOf } from '../lib/errors/errors.ts';
import { budgetStop, decide } from './checkpoint/decide.ts';
import { freshFacts } from './checkpoint/facts.ts';
import { judge } from './checkpoint/judge.ts';
import { measure, openTrials } from './checkpoint/measure.ts';
import { record } from './checkpoint/record.ts';
import { sync } from './checkpoint/sync.ts';
import type { InboxReader } from './inbox-reader.ts';
import { Interruption, Interrupts } from './interrupts.ts';
import { modeOf } from './modes/index.ts';
import { Overlap } from './overlap.ts';
import { prepare } from './prepare.ts';
import { type GoalRun, stopFor } from './run.ts';
import type { WorkRun, WorkSession } from './session.ts';
import { endTurnUnworked, takeTurn } from './turn.ts';

/** Works on the goal while it is active: turns and checkpoints, until it stops or an order has to be applied. */
export async function work(run: WorkRun, inbox: InboxReader): Promise<void> {
  const { state, outbox } = run;
  using interrupts = new Interrupts(run, inbox);
  using _refreshes = outbox.keepFresh();
  let session: WorkSession | undefined;
  try {
    await outbox.publish();
    const early = await modeOf(state.goal).before?.(run, interrupts.signal);
    if (early) return stop(run, early);

    using overlap = new Overlap(run, { needsBaseline: modeOf(state.goal).beforeTurn !== undefined });
    while (state.goal.status === 'active') {
      const limitStop = budgetStop(state.goal);
      if (limitStop && !hasLostLastTurn(state.goal, limitStop)) return stop(run, limitStop);
      session ??= await prepare({ ...run, overlap }, interrupts);
      const outcome = await modeOf(state.goal).beforeTurn?.(session);
      if (outcome === 'work_changed') {
        await session.checkRunner.workspace.closeCheckout(session.checkout);
        session = undefined;
        if (!limitStop && budgetStop(state.goal)) continue;
        session = await prepare({ ...run, overlap }, interrupts);
      } else if (outcome) {
        return stop(run, outcome);
      }
      if (limitStop) await endTurnUnworked(session);
      // An earlier run may have died between a turn and its checkpoint.
      const isNewTurn = !pendingTurn(state.goal);
      if (isNewTurn) await session.worker();
      await session.pollInbox();
      // A turn counts from its start, and one save records both that and how the last one ended.
      if (isNewTurn) state.apply({ type: 'turn_started' });
      else run.host.emit({ type: 'step', text: `Finishing turn ${state.goal.spent.turns}`, opens: true });
      await outbox.publish();
      const worker = overlap.beginTurn.bind(overlap, session);
      const halt = isNewTurn ? await takeTurn({ ...session, worker }, inbox.mailbox(session.pollInbox)) : undefined;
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

/** The run of the last turn died, so no checkpoint has proven the mode's work. */
function hasLostLastTurn(goal: Goal, { reason }: Stop): boolean {
  const hasWorkToProve = modeOf(goal).hasWorkToProve?.(goal) ?? false;
  return reason === 'max_turns' && hasWorkToProve && goal.journal.at(-1)?.number !== goal.spent.turns;
}

/** What follows each turn. `halt` is what kept the worker from going on, if anything did. */
async function checkpoint(session: WorkSession, halt: Stop | undefined): Promise<void> {
  for (;;) {
    await sync(session);
    const modeStop = await modeOf(session.state.goal).afterTurn?.(session, halt);
    await using trials = openTrials(session);
    const measurement = await measure(session, trials);
    const judgement = await judge(session, trials, measurement);
    const decision = decide(await freshFacts(session, { ...measurement, ...judgement, halt, modeStop }));
    await record(session, decision);
    // The branch moved during the proof, or the last part was recorded, so the claim is tested on the new head.
    if (decision.next !== 'again') return;
  }
}

export function stop({ state, lease, clock }: GoalRun, cause: Stop): void {
  state.apply({ type: 'stopped', stop: { ...cause, at: clock.now() }, sent: lease.sent.outbox });
}
