import { remaining } from '../goal/budget/limits.ts';
import { Halt } from '../lib/errors/errors.ts';
import { type InboxReader, POLL_MS } from './inbox-reader.ts';
import type { GoalRun } from './run.ts';

const TICK_MS = 250;

/** The work must make way for an order or for another run. The goal stays as it is. */
export class Interruption extends Error {}

/** Cuts the work short for an order, the clock, a cancelled job, the relay or a lost lease. */
export class Interrupts implements Disposable {
  readonly signal: AbortSignal;
  readonly #controller = new AbortController();
  readonly #inbox: InboxReader;
  readonly #timers: Disposable[];
  readonly #patienceMs: number;
  #polling: Promise<void> | undefined;

  constructor({ state, lease, host, clock, cancelled }: GoalRun, inbox: InboxReader) {
    this.#inbox = inbox;
    this.#patienceMs = clock.realTimeout(POLL_MS);
    this.signal = AbortSignal.any([this.#controller.signal, lease.lost, cancelled]);
    const tick = (): void => {
      state.countTime();
      if (remaining(state.goal).minutes <= 0) this.#controller.abort(new Halt('max_minutes'));
      else if (host.isRelayDue()) this.#controller.abort(new Interruption());
    };
    this.#timers = [clock.every(TICK_MS, tick), clock.every(POLL_MS, () => void this.#poll())];
  }

  /** Reads the thread now. No work goes on past words that are still being read, since they may stop it. */
  async pollInbox(): Promise<void> {
    do await this.#pollBriefly();
    while (await this.#inbox.waitForTriage());
  }

  [Symbol.dispose](): void {
    for (const timer of this.#timers) timer[Symbol.dispose]();
  }

  /** A slow GitHub must not hold up the work. */
  async #pollBriefly(): Promise<void> {
    const patience = Promise.withResolvers<void>();
    using _timer = setTimeout(patience.resolve, this.#patienceMs);
    await Promise.race([(this.#polling ?? Promise.resolve()).then(() => this.#poll()), patience.promise]);
    this.signal.throwIfAborted();
  }

  #poll(): Promise<void> {
    this.#polling ??= this.#inbox.readDuringWork().then((mustStop) => {
      this.#polling = undefined;
      if (mustStop) this.#controller.abort(new Interruption());
    });
    return this.#polling;
  }
}
