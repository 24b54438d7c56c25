import type { Role, Spend } from '../goal/budget.ts';
import { Halt } from '../goal/errors.ts';
import type { Queue } from '../goal/queue.ts';
import type { Usage } from './conversation.ts';
import { classify } from './faults.ts';
import { costOf, type ModelFacts, worstCost } from './prices.ts';

export const LEAST_OUTPUT = 200;

export interface Meter {
  readonly calls: Queue;
  room(role: Role): Spend;
  /** Resolves once the worst case is safely on record. */
  reserve(worstCase: Spend): Promise<void>;
  settle(spend: Spend): void;
}

export interface Call {
  role: Role;
  /** The most tokens that the input can come to. */
  input: number;
  /** The output that it would like. It may be allowed less. */
  output: number;
  signal: AbortSignal;
}

/** The one place where money is spent. No request leaves unless its worst case fits the budget. */
export class Purse {
  readonly #meter: Meter;
  readonly #ratesAt: ModelFacts['ratesAt'];

  constructor(meter: Meter, { ratesAt }: ModelFacts) {
    this.#meter = meter;
    this.#ratesAt = ratesAt;
  }

  get isPriced(): boolean {
    return this.#ratesAt !== undefined;
  }

  /** The most input that `role` can afford for one call with a short answer, were none of it cached. */
  affordableInput(role: Role): number {
    const { tokens, cost } = this.#meter.room(role);
    const rates = this.#ratesAt?.(0);
    const byCost = rates ? (cost - worstCost(0, LEAST_OUTPUT, rates)) / worstCost(1, 0, rates) : Infinity;
    return Math.floor(Math.min(tokens - LEAST_OUTPUT, Number.isNaN(byCost) ? Infinity : byCost));
  }

  /** A call whose usage never comes back is charged at its worst case. */
  spend<Answer extends { usage?: Usage }>(
    { role, input, output, signal }: Call,
    send: (maxOutput: number) => Promise<Answer>,
  ): Promise<Answer> {
    const meter = this.#meter;
    return meter.calls.run(async () => {
      const maxOutput = Math.floor(Math.min(output, this.#outputCap(role, input)));
      const rates = this.#ratesAt?.(input);
      const worstCase = { tokens: input + maxOutput, cost: rates ? worstCost(input, maxOutput, rates) : 0 };
      await meter.reserve(worstCase);
      const answer = await send(maxOutput).catch((error: unknown) => {
        meter.settle(classify(error).mayBeBilled || signal.aborted ? worstCase : { tokens: 0, cost: 0 });
        throw new SendFailed('The call failed.', { cause: error });
      });
      const { usage } = answer;
      meter.settle(usage ? this.#spendOf(usage) : worstCase);
      if (usage && usage.output > maxOutput * 1.1 + 16)
        throw new Halt(
          'model_rejected',
          `The server sent ${usage.output} tokens where ${maxOutput} were allowed, so no budget can be kept with it.`,
        );
      return answer;
    }, signal);
  }

  #outputCap(role: Role, input: number): number {
    const room = this.#meter.room(role);
    const rates = this.#ratesAt?.(input);
    const byTokens = room.tokens - input;
    const spare = rates ? room.cost - worstCost(input, 0, rates) : Infinity;
    const byCost = spare < 0 ? 0 : rates?.output ? spare / worstCost(0, 1, rates) : Infinity;
    if (byTokens < LEAST_OUTPUT) throw new Halt('max_tokens');
    if (byCost < LEAST_OUTPUT) throw new Halt('max_cost');
    const affordable = Math.min(byTokens, byCost);
    // A lost reply is charged at its cap, so one call is not offered all that is left.
    return Math.max(Math.min(affordable, 2048), affordable / 4);
  }

  #spendOf(usage: Usage): Spend {
    const rates = this.#ratesAt?.(usage.input);
    return {
      tokens: Math.max(0, usage.input - usage.cached) + usage.output,
      cost: usage.cost ?? (rates ? costOf(usage, rates) : 0),
    };
  }
}

/** The request left and failed, and has been charged as it deserves. The server's error is the cause. */
export class SendFailed extends Error {}
