import type { Goal } from '../goal/state/goal.ts';
import { stepsIn } from '../goal/state/steps/progress.ts';
import { RENEWAL_MS } from '../goal/store/lease.ts';
import { messageOf } from '../lib/errors/errors.ts';
import { acquire, type RunRequest } from './acquire.ts';
import { dropUntriedWork, hasUntriedWork } from './checkpoint/ratchet.ts';
import { InboxReader } from './inbox-reader.ts';
import { stop, work } from './loop.ts';
import { StepJobs } from './modes/steps/parallel/jobs.ts';
import { OutboxPublisher } from './outbox-publisher.ts';
import type { GoalRun, HostedRuntime } from './run.ts';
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
  for (let next = request; ; ) {
    const acquired = await acquire(runtime, next);
    if (!('run' in acquired)) return { goal: acquired.goal, worked };
    const { state, lease } = acquired.run;
    try {
      worked = (await holdLease(acquired.run)) || worked;
    } catch (error) {
      if (!lease.lost.aborted) throw error;
      host.emit({ type: 'warning', text: 'Another run has taken the goal over. This one stops without writing.' });
      return { goal: (await store.load(request.id))?.goal, worked: false };
    }
    // A command posted while the lease was being let go may have no job of its own.
    const isOver = cancelled.aborted || state.goal.status === 'active';
    const late = isOver ? undefined : await host.nextMessage(state.goal).catch(() => undefined);
    if (!late) return { goal: state.goal, worked };
    next = { id: request.id, awaits: ({ inbox }) => !inbox.handled.includes(late.key) };
  }
}

/** Applies orders and works, in turn, and then lets the lease go. Returns whether there was work. */
async function holdLease(run: GoalRun): Promise<boolean> {
  const { state, lease, host, clock, cancelled } = run;
  const outbox = new OutboxPublisher(run);
  const side = new SideQuestions(run, outbox);
  const inbox = new InboxReader(run, outbox, () => side.startNew());
  const finishPosts = (): Promise<void> => side.idle().then(() => outbox.publish());
  let worked = false;
  {
    using _renewals = clock.every(RENEWAL_MS, () => lease.renew());
    await using steps = new StepJobs(run, drive);
    for (;;) {
      // An order that ends or replaces the work has to find all that the steps spent counted.
      const mayReplace =
        stepsIn(state.goal, 'running').length === 0 || (!cancelled.aborted && (await inbox.readDuringWork()));
      if (mayReplace) await steps.recall();
      if (hasUntriedWork(state.goal) && !cancelled.aborted && (await inbox.readDuringWork()))
        await dropUntriedWork(run);
      if (cancelled.aborted) stop(run, { reason: 'cancelled', detail: '' });
      else if (mayReplace) await inbox.readAll();
      if (state.goal.status !== 'active') break;
      if (worked && host.isRelayDue()) {
        // The new run waits only briefly for the lease, so all that is slow comes first.
        await steps.idle();
        await finishPosts();
        host.emit({ type: 'step', text: 'Handing over to a new run' });
        await host
          .startRun(state.goal.id)
          .catch((error: unknown) => stop(run, { reason: 'relay_failed', detail: '', output: messageOf(error) }));
        break;
      }
      worked = true;
      await work(run, inbox, outbox, steps);
    }
    if (state.goal.status !== 'active') await steps.recall();
    if (worked && state.goal.status !== 'active' && hasUntriedWork(state.goal)) await dropUntriedWork(run);
    await finishPosts();
  }
  await lease.release();
  return worked;
}
