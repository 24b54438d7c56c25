import { addAbortListener } from 'node:events';
import type PQueue from 'p-queue';
import type { Role, Spend } from '../goal/budget/limits.ts';
import { Halt } from '../lib/errors/errors.ts';
import { classify } from './faults.ts';
import { Meter } from './metering/meter.ts';
import type { Bounds } from './metering/usage.ts';
import type { Pricing } from './prices/pricing.ts';
import { type Rates, worstCost } from './prices/rates.ts';

export const LEAST_OUTPUT = 200;
/** A lower output cap cuts ordinary replies short. */
const USEFUL_OUTPUT = 2048;
/** No first request is smaller. */
const SMALL_INPUT = 3000;

export interface Account {
  readonly calls: PQueue;
  available(role: Role): Spend;
  /**
   * Resolves once the worst case is safely on record. A cap that all goals share may allow a smaller `cost`, down to
   * `leastCost`, and has `room` in all.
   */
  reserve(worstCase: Spend, leastCost: number): Promise<{ cost: number; room: number }>;
  charge(spend: Spend, model: string): void;
  /** The stop for a call that such a cap has no room for. */
  outOfRoom(cost: number): Halt;
}

export interface Call {
  role: Role;
  input: Bounds['input'];
  /** The output cap that the caller wants. The budget may allow less. */
  output: number;
  /** The call asks for the cache that lasts an hour, which costs more to write. */
  hasLongCache?: boolean;
  signal: AbortSignal;
}

/** The request failed, and has been charged if it may have been billed. The server's error is the cause. */
export class SendFailed extends Error {
  /** The output cap that the request was sent with. */
  readonly cap: number;

  constructor(cause: unknown, cap: number) {
    super('The call failed.', { cause });
    this.cap = cap;
  }
}

/** The one place where money is spent. No request leaves unless its worst case fits the budget. */
export class BudgetGuard {
  readonly #account: Account;
  readonly #model: string;
  readonly #pricing: Pricing;
  readonly #uncappedOutput: number;
  #usefulOutput = USEFUL_OUTPUT;
  /** The latest cap that a budget lowered, and that a reply ran into. */
  #exhaustedCap = 0;

  constructor(account: Account, model: string, pricing: Pricing, uncappedOutput: number) {
    this.#model = model;
    this.#account = account;
    this.#pricing = pricing;
    this.#uncappedOutput = uncappedOutput;
  }

  get isPriced(): boolean {
    return this.#pricing.isKnown;
  }

  get costOfSmallCall(): number {
    return this.costOf(SMALL_INPUT, USEFUL_OUTPUT);
  }

  /** The most that so many tokens can cost at this model's price. */
  costOf(input: number, output: number): number {
    return worstCost(input, output + this.#uncappedOutput, this.#pricing.worstRates(0));
  }

  /** The most input that `role` can afford for one call with a short answer, were none of it cached. */
  affordableInput(role: Role): number {
    const { tokens, cost } = this.#account.available(role);
    const rates = this.#pricing.worstRates(0);
    const output = LEAST_OUTPUT + this.#uncappedOutput;
    const byCost = (cost - worstCost(0, output, rates)) / worstCost(1, 0, { ...rates, request: 0 });
    return Math.floor(Math.min(tokens - output, Number.isNaN(byCost) ? Infinity : byCost));
  }

  /** `send` must pass its answer through the meter. What the meter cannot count is charged at its worst case. */
  spend<Answer>(call: Call, send: (meter: Meter) => Promise<Answer>): Promise<{ answer: Answer; meter: Meter }> {
    // The signal may end the wait, but not a call that has begun: the next one must see its charge.
    const waiting = new AbortController();
    const listener = addAbortListener(call.signal, () => waiting.abort(call.signal.reason));
    return this.#account.calls.add(
      () => {
        listener[Symbol.dispose]();
        call.signal.throwIfAborted();
        return this.#spend(call, send);
      },
      { signal: waiting.signal },
    );
  }

  async #spend<Answer>(call: Call, send: (meter: Meter) => Promise<Answer>): Promise<{ answer: Answer; meter: Meter }> {
    const { role, input, hasLongCache } = call;
    const rates = this.#pricing.worstRates(input.most, hasLongCache);
    const share = this.#affordableOutput(role, input.most, rates);
    const most = share.tokens - this.#uncappedOutput;
    if (most < LEAST_OUTPUT || (role === 'worker' && most <= this.#exhaustedCap)) throw new Halt(share.limit);
    // A lost reply is charged at its cap, so one call is not offered all that is left.
    const wanted = Math.floor(Math.min(call.output, Math.max(Math.min(most, this.#usefulOutput), most / 4)));
    // The verifier may use all that is left.
    const rest = this.#affordableOutput('verifier', input.most, rates);
    const costWith = (output: number): number => worstCost(input.most, output + this.#uncappedOutput, rates);
    const least = Math.min(wanted, this.#usefulOutput);
    const worstCase = { tokens: input.most + wanted + this.#uncappedOutput, cost: costWith(wanted) };
    const granted = await this.#account.reserve(worstCase, costWith(least));
    const cap =
      granted.cost < worstCase.cost
        ? Math.max(least, Math.floor(outputFor(granted.cost, input.most, rates)) - this.#uncappedOutput)
        : wanted;
    const reserved = cap + this.#uncappedOutput;
    const shared = outputFor(granted.room, input.most, rates);

    const meter = new Meter({ input, cap, reserved, affordable: Math.min(rest.tokens, shared) });
    const priceOf = this.#pricing.startCall(hasLongCache);
    const [outcome] = await Promise.allSettled([send(meter)]);
    const failure: unknown = meter.failure ?? (outcome.status === 'rejected' ? outcome.reason : undefined);
    const isRefusal = failure instanceof Halt || (failure !== undefined && !classify(failure).mayBeBilled);
    const isFree = !meter.isSent || (isRefusal && !meter.hasOutput);
    const { usage, isReported } = meter.counted;
    this.#account.charge(
      isFree
        ? { tokens: 0, cost: 0 }
        : { tokens: usage.input - usage.cached + usage.output, cost: priceOf(usage, meter.report) },
      this.#model,
    );

    // A model that reasons at length would otherwise pay for one unfinished reply after another.
    if (cap < call.output && isReported && usage.output >= cap * 0.95) {
      this.#exhaustedCap = cap;
      this.#usefulOutput = Math.max(USEFUL_OUTPUT, cap * 4);
    }
    if (meter.cutAt === 'budget')
      throw shared < rest.tokens ? this.#account.outOfRoom(granted.cost) : new Halt(rest.limit);
    if (meter.cutAt === 'cap' || (isReported && usage.output > reserved * 1.1 + 16))
      throw new Halt(
        'model_rejected',
        `The server sent more than the ${reserved} tokens that were allowed, so no budget can be kept with it.`,
      );
    if (failure instanceof Halt) throw failure;
    if (failure !== undefined || outcome.status === 'rejected') throw new SendFailed(failure, cap);
    return { answer: outcome.value, meter };
  }

  /** The output that `role` could pay for after this input, and the limit that sets it. */
  #affordableOutput(role: Role, input: number, rates: Rates): { tokens: number; limit: 'max_tokens' | 'max_cost' } {
    const available = this.#account.available(role);
    const byTokens = available.tokens - input;
    const byCost = outputFor(available.cost, input, rates);
    const isTokens = byTokens <= byCost || byTokens < LEAST_OUTPUT;
    return { tokens: Math.min(byTokens, byCost), limit: isTokens ? 'max_tokens' : 'max_cost' };
  }
}

/** The output that so many dollars pay for, after this input. */
function outputFor(cost: number, input: number, rates: Rates): number {
  const spare = cost - worstCost(input, 0, rates);
  return spare < 0 ? 0 : rates.output > 0 ? (spare * 1e6) / rates.output : Infinity;
}
