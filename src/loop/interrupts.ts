import { remaining } from '../budget/limits.ts';
import { Halt } from '../errors/errors.ts';
import type { Exchange } from './exchange.ts';
import { Interruption, type Run } from './run.ts';

const POLL_MS = 5000;
const TICK_MS = 250;

/** Cuts the work short for an order, the clock, a cancelled job, the relay or a lost lease. */
export class Interrupts {
  readonly signal: AbortSignal;
  readonly #controller = new AbortController();
  readonly #exchange: Exchange;
  readonly #timers: NodeJS.Timeout[];
  #looking: Promise<void> | undefined;

  constructor(run: Run, exchange: Exchange) {
    this.#exchange = exchange;
    this.signal = AbortSignal.any([this.#controller.signal, run.holding.lost, run.cancelled]);
    const tick = (): void => {
      run.holding.readClock();
      if (remaining(run.holding.goal).minutes <= 0) this.#controller.abort(new Halt('max_minutes'));
      else if (run.host.isRelayDue()) this.#controller.abort(new Interruption());
    };
    this.#timers = [setInterval(tick, TICK_MS), setInterval(() => void this.#poll(), POLL_MS)];
  }

  /** Reads the thread now. It waits only briefly, so that a slow GitHub does not hold up the work. */
  async look(): Promise<void> {
    const patience = Promise.withResolvers<void>();
    const timer = setTimeout(patience.resolve, POLL_MS);
    await Promise.race([(this.#looking ?? Promise.resolve()).then(() => this.#poll()), patience.promise]);
    clearTimeout(timer);
    this.signal.throwIfAborted();
  }

  end(): void {
    for (const timer of this.#timers) clearInterval(timer);
  }

  #poll(): Promise<void> {
    this.#looking ??= this.#exchange.read(true).then((mustStop) => {
      this.#looking = undefined;
      if (mustStop) this.#controller.abort(new Interruption());
    });
    return this.#looking;
  }
}
