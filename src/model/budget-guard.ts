import { addAbortListener } from 'node:events';
import type PQueue from 'p-queue';
import type { Role, Spend } from '../budget/limits.ts';
import { Halt } from '../errors/errors.ts';
import type { Usage } from './conversation.ts';
import { classify } from './faults.ts';
import { costOf, type ModelFacts, worstCost } from './prices.ts';

export const LEAST_OUTPUT = 200;

export interface Account {
  readonly calls: PQueue;
  available(role: Role): Spend;
  /** Resolves once the worst case is safely on record. */
  reserve(worstCase: Spend): Promise<void>;
  charge(spend: Spend): void;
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
export class BudgetGuard {
  readonly #account: Account;
  readonly #ratesAt: ModelFacts['ratesAt'];

  constructor(account: Account, { ratesAt }: ModelFacts) {
    this.#account = account;
    this.#ratesAt = ratesAt;
  }

  get isPriced(): boolean {
    return this.#ratesAt !== undefined;
  }

  /** The most input that `role` can afford for one call with a short answer, were none of it cached. */
  affordableInput(role: Role): number {
    const { tokens, cost } = this.#account.available(role);
    const rates = this.#ratesAt?.(0);
    const byCost = rates ? (cost - worstCost(0, LEAST_OUTPUT, rates)) / worstCost(1, 0, rates) : Infinity;
    return Math.floor(Math.min(tokens - LEAST_OUTPUT, Number.isNaN(byCost) ? Infinity : byCost));
  }

  /** A call whose usage never comes back is charged at its worst case. */
  spend<Answer extends { usage?: Usage }>(
    { role, input, output, signal }: Call,
    send: (maxOutput: number) => Promise<Answer>,
  ): Promise<Answer> {
    const account = this.#account;
    // The signal may end the wait, but not a call that has begun: the next one must see its charge.
    const waiting = new AbortController();
    const listener = addAbortListener(signal, () => waiting.abort(signal.reason));
    return account.calls.add(
      async () => {
        listener[Symbol.dispose]();
        signal.throwIfAborted();
        const maxOutput = Math.floor(Math.min(output, this.#outputCap(role, input)));
        const rates = this.#ratesAt?.(input);
        const worstCase = { tokens: input + maxOutput, cost: rates ? worstCost(input, maxOutput, rates) : 0 };
        await account.reserve(worstCase);
        const answer = await send(maxOutput).catch((error: unknown) => {
          account.charge(classify(error).mayBeBilled || signal.aborted ? worstCase : { tokens: 0, cost: 0 });
          throw new SendFailed('The call failed.', { cause: error });
        });
        const { usage } = answer;
        account.charge(usage ? this.#spendOf(usage) : worstCase);
        if (usage && usage.output > maxOutput * 1.1 + 16)
          throw new Halt(
            'model_rejected',
            `The server sent ${usage.output} tokens where ${maxOutput} were allowed, so no budget can be kept with it.`,
          );
        return answer;
      },
      { signal: waiting.signal },
    );
  }

  #outputCap(role: Role, input: number): number {
    const available = this.#account.available(role);
    const rates = this.#ratesAt?.(input);
    const byTokens = available.tokens - input;
    const spare = rates ? available.cost - worstCost(input, 0, rates) : Infinity;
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
