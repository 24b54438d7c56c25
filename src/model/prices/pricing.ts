import type { Usage } from '../conversation.ts';
import type { UsageReport } from '../metering/usage.ts';
import { costOf, highest, type Rates, type RatesAt, scaled } from './rates.ts';

/** A call that starts now may be billed at a price that begins within this time. */
const LONGEST_CALL_MS = 60 * 60_000;
/** Anthropic's price for writing to the cache that lasts an hour, as a multiple of the input's. */
const LONG_CACHE_WRITE = 2;
/** What is charged beyond this multiple of the known price is taken to be a fee for each call. */
const MOST_MARKUP = 10;
/** US dollars. No call to a model costs as much. */
const DEAREST_CALL = 100;

/** One model's price, raised by what the server turns out to charge. */
export class Pricing {
  readonly #ratesAt: RatesAt | undefined;
  readonly #now: () => number;
  #markup: number;
  #fee = 0;

  constructor(ratesAt: RatesAt | undefined, now: () => number, markup = 1) {
    this.#ratesAt = ratesAt;
    this.#now = now;
    this.#markup = markup;
  }

  get isKnown(): boolean {
    return this.#ratesAt !== undefined;
  }

  /** The most that a call which starts now can be billed at. */
  worstRates(input: number, hasLongCache = false): Rates {
    const now = this.#now();
    const rates = scaled(this.#ratesBetween(input, now, now + LONGEST_CALL_MS, hasLongCache), this.#markup);
    return { ...rates, request: (rates.request ?? 0) + this.#fee };
  }

  /** Returns what prices the call once it is over. A reported cost may raise that, and never lowers it. */
  startCall(hasLongCache = false): (usage: Usage, report: Pick<UsageReport, 'cost' | 'markup'>) => number {
    const start = this.#now();
    return (usage, report) => {
      const rates = this.#ratesBetween(usage.input, start, this.#now(), hasLongCache);
      const known = costOf(usage, rates);
      const isReported = report.cost > 0 && report.cost <= DEAREST_CALL;
      const cost = Math.max(known * report.markup, isReported ? report.cost : known * this.#markup + this.#fee);
      // A server that gives no discount for its cache has not raised the worst case.
      const uncached = costOf({ ...usage, cached: 0 }, rates);
      const markup = isReported && uncached > 0 ? Math.min(MOST_MARKUP, cost / uncached) : 1;
      this.#markup = Math.max(this.#markup, report.markup, markup);
      this.#fee = Math.max(this.#fee, cost - uncached * this.#markup);
      return cost;
    };
  }

  #ratesBetween(input: number, from: number, to: number, hasLongCache: boolean): Rates {
    const rates = highest(...[from, to].map((time) => this.#ratesAt?.(input, time) ?? { input: 0, output: 0 }));
    return hasLongCache ? highest(rates, { ...rates, 'cache-write': rates.input * LONG_CACHE_WRITE }) : rates;
  }
}
