import { addMeters, exhaustedMeters } from '../budget/limits.ts';
import { Halt, messageOf } from '../errors/errors.ts';
import { GitError } from '../git/git.ts';
import { isDenial } from '../git/remote.ts';
import type { Goal, Stop } from '../goal/goal.ts';
import { transition } from '../goal/transition.ts';
import { Holding, RENEWAL_MS } from '../store/lease.ts';
import { acquire, type RunRequest } from './acquire.ts';
import { writeDraft } from './drafting.ts';
import { Exchange } from './exchange.ts';
import { Interrupts } from './interrupts.ts';
import { prepare } from './prepare.ts';
import { type Bench, type HostedRuntime, Interruption, type Run } from './run.ts';
import { settle } from './settle.ts';
import { SideQuestions } from './side.ts';
import { takeTurn } from './turn.ts';

export interface Outcome {
  goal: Goal | undefined;
  /** This run did the work that led to the goal's state. */
  worked: boolean;
  /** A standing goal's checks pass on this commit of the base, so there was nothing to do. */
  holds?: { id: string; commit: string };
}

export const NOTHING: Outcome = { goal: undefined, worked: false };

/** Drives a goal for as long as this run has something to do for it. */
export async function drive(services: HostedRuntime, request: RunRequest): Promise<Outcome> {
  let worked = false;
  for (let next = request; ; ) {
    const holding = await acquire(services, next);
    if (!(holding instanceof Holding)) return { goal: holding, worked };
    try {
      worked = (await hold({ ...services, holding })) || worked;
    } catch (error) {
      if (!holding.lost.aborted) throw error;
      services.host.emit({
        type: 'warning',
        text: 'Another run has taken the goal over. This one stops without writing.',
      });
      return { goal: (await services.store.load(request.id))?.goal, worked: false };
    }
    // A command posted while the lease was being let go may have no job of its own.
    const isOver = services.cancelled.aborted || holding.goal.status === 'active';
    const late = isOver ? undefined : await services.host.nextMessage(holding.goal).catch(() => undefined);
    if (!late) return { goal: holding.goal, worked };
    next = { id: request.id, awaits: ({ inbox }) => !inbox.handled.includes(late.key) };
  }
}

async function hold(run: Run): Promise<boolean> {
  const { holding, host, cancelled } = run;
  const exchange = new Exchange(run);
  const side = new SideQuestions(run, exchange);
  exchange.onRead = () => side.wake();
  const renewals = setInterval(() => void holding.save().catch(() => {}), RENEWAL_MS);
  let worked = false;
  try {
    for (;;) {
      if (cancelled.aborted) stop(run, { reason: 'cancelled', detail: '' });
      else await exchange.read(false);
      if (holding.goal.status !== 'active') break;
      if (worked && host.isRelayDue()) {
        // The new run waits only briefly for the lease, so all that is slow comes first.
        await side.idle();
        await exchange.report();
        await host
          .relay(holding.goal)
          .catch((error: unknown) => stop(run, { reason: 'relay_failed', detail: '', output: messageOf(error) }));
        break;
      }
      worked = true;
      await work(run, exchange);
    }
    await side.idle();
    await exchange.report();
  } finally {
    clearInterval(renewals);
  }
  await holding.release();
  return worked;
}

/** Takes turns until the goal stops or is interrupted. */
async function work(run: Run, exchange: Exchange): Promise<void> {
  const { holding } = run;
  const watch = new Interrupts(run, exchange);
  const look = (): Promise<void> => watch.look();
  let bench: Bench | undefined;
  try {
    await exchange.report();
    while (holding.goal.status === 'active') {
      // An earlier run may have died between a turn's commit and its proof.
      const isMidCheckpoint = holding.goal.journal.at(-1)?.settled === false;
      if (holding.goal.draft) return stop(run, await writeDraft(run, holding.goal.draft, watch.signal));
      const spent = exhaustedMeters(holding.goal).find((meter) => meter === 'minutes' || !isMidCheckpoint);
      if (spent) throw new Halt(`max_${spent}`);
      bench ??= await prepare(run, watch.signal);
      await look();
      // A turn counts from its start, and one save records both that and how the last one ended.
      if (!isMidCheckpoint) holding.update({ spent: addMeters(holding.goal.spent, { turns: 1 }) });
      await exchange.report();
      const halt = isMidCheckpoint
        ? undefined
        : await takeTurn(run, bench, { mailbox: exchange.mailbox(look), signal: watch.signal });
      const turn = holding.goal.journal.at(-1);
      const verdict = turn && (await settle(run, bench, turn, look));
      if (verdict) stop(run, verdict);
      else if (halt) throw halt;
    }
  } catch (error) {
    holding.lost.throwIfAborted();
    const cause: unknown = watch.signal.aborted && !(error instanceof Halt) ? watch.signal.reason : error;
    if (cause instanceof Halt) stop(run, { reason: cause.reason, detail: cause.message, output: cause.output });
    else if (cause instanceof GitError && isDenial(cause)) throw cause;
    else if (!(cause instanceof Interruption) && !run.cancelled.aborted)
      stop(run, { reason: 'internal_error', detail: '', output: messageOf(cause) });
  } finally {
    watch.end();
    // Clearing away a large checkout must not delay saving.
    if (bench) void bench.checkRunner.workspace.closeCheckout(bench.checkout);
  }
}

/** Stops the goal. If a turn's report is still owed, one comment tells of both. */
function stop({ holding }: Run, cause: Stop): void {
  holding.readClock();
  const goal = transition(holding.goal, { type: 'stop', stop: { ...cause, at: Date.now() } });
  if (goal === holding.goal) return;
  const last = goal.outbox.at(-1);
  const isUnsaved = last?.turn !== undefined && !holding.saved.outbox.some(({ key }) => key === last.key);
  const notice = { key: `${goal.origin}/stop-${goal.spent.turns}-${goal.inbox.handled.length}`, stop: cause };
  holding.goal = {
    ...goal,
    outbox: isUnsaved ? goal.outbox.with(-1, { ...last, stop: cause }) : [...goal.outbox, notice],
  };
}
