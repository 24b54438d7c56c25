import { hasLentBudget } from '../goal/budget/limits.ts';
import type { Goal } from '../goal/state/goal.ts';
import { RENEWAL_MS } from '../goal/store/lease.ts';
import { messageOf } from '../lib/errors/errors.ts';
import { acquire, type RunRequest } from './acquire.ts';
import { forFork } from './fork.ts';
import { InboxReader } from './inbox-reader.ts';
import { stop, work } from './loop.ts';
import { modeOf } from './modes/index.ts';
import { NestedRun } from './nested-run.ts';
import { OutboxPublisher } from './outbox-publisher.ts';
import type { GoalRun, HostedRuntime } from './run.ts';
import type { WorkRun } from './session.ts';
import { SideQuestions } from './side-questions.ts';

export interface Outcome {
  goal: Goal | undefined;
  /** This run did the work that led to the goal's state. */
  worked: boolean;
  /** A standing goal's checks pass on this commit of the base, so there was nothing to do. */
  holds?: { id: string; commit: string };
}

export const NOTHING: Outcome = { goal: undefined, worked: false };

/** Takes a goal's lease, and keeps it for as long as this run has something to do for the goal. */
export async function drive(runtime: HostedRuntime, request: RunRequest): Promise<Outcome> {
  const { host, store, cancelled } = runtime;
  let worked = false;
  const tried = new Set<string>();
  for (let next = request; ; ) {
    const acquired = await acquire(runtime, next);
    if (!('run' in acquired)) return { goal: acquired.goal, worked };
    const { state, lease } = acquired.run;
    try {
      worked = (await holdLease(runtime, acquired.run)) || worked;
    } catch (error) {
      if (!lease.lost.aborted) throw error;
      host.emit({ type: 'warning', text: 'Another run has taken the goal over. This one stops without writing.' });
      return { goal: (await store.load(request.id))?.goal, worked: false };
    }
    // A command posted while the lease was being let go may have no job of its own.
    const isOver = cancelled.aborted || state.goal.status === 'active';
    const late = isOver ? undefined : await host.nextMessage(state.goal).catch(() => undefined);
    // A message that could not be applied is left to a later run, since each try pays for its triage.
    if (!late || tried.has(late.key)) return { goal: state.goal, worked };
    tried.add(late.key);
    next = { id: request.id, awaits: ({ inbox }) => !inbox.handled.includes(late.key) };
  }
}

/** Applies orders and works, in turn, and then lets the lease go. Returns whether there was work. */
async function holdLease(runtime: HostedRuntime, held: GoalRun): Promise<boolean> {
  const { state, lease, host, clock, cancelled } = held;
  const outbox = new OutboxPublisher(held);
  const side = new SideQuestions(held, outbox);
  const finishPosts = async (): Promise<void> => {
    await side.idle();
    await outbox.publish();
  };
  const isUnsettled = (): boolean => modeOf(state.goal).isUnsettled?.(state.goal) ?? false;
  let worked = false;
  {
    using _renewals = clock.every(RENEWAL_MS, () => lease.renew());
    await using nested = new NestedRun(runtime, lease.lost, drive);
    await using inbox = new InboxReader(held, outbox, () => side.startNew());
    const run: WorkRun = { ...held, outbox, nested };
    for (;;) {
      // The mode settles its work before an order ends or replaces it.
      const mayReplace = !isUnsettled() || (!cancelled.aborted && (await isInterrupted(inbox)));
      if (mayReplace && isUnsettled()) await modeOf(state.goal).settle?.(run);
      if (cancelled.aborted) stop(run, { reason: 'cancelled', detail: '' });
      else if (mayReplace) await inbox.readAll();
      if (state.goal.status !== 'active') break;
      if (worked && host.isRelayDue()) {
        // The new run waits only briefly for the lease, so all that is slow comes first.
        await nested.idle();
        await finishPosts();
        host.emit({ type: 'step', text: 'Handing over to a new run' });
        await host
          .startRun(state.goal.id)
          .catch((error: unknown) => stop(run, { reason: 'relay_failed', detail: '', output: messageOf(error) }));
        break;
      }
      worked = true;
      // An order may have replaced the goal that the lease was taken for.
      await work(state.goal.fork ? forFork(run) : run, inbox);
    }
    const isOurs = worked || hasLentBudget(state.goal);
    if (state.goal.status !== 'active' && isOurs && isUnsettled()) await modeOf(state.goal).settle?.(run);
    await finishPosts();
    worked ||= inbox.hasHalted;
  }
  await lease.release();
  return worked;
}

/** Applies the waiting messages up to one that needs the work ended first, and returns whether there is one. */
async function isInterrupted(inbox: InboxReader): Promise<boolean> {
  do if (await inbox.readDuringWork()) return true;
  while (await inbox.waitForTriage());
  return false;
}
