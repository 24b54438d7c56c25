import type { Role, Spend } from '../goal/budget.ts';
import { Halt } from '../goal/errors.ts';
import type { Conversation, Reply, Usage } from './conversation.ts';
import { classify, type Fault } from './faults.ts';
import { costOf, LONG_CONTEXT, type ModelFacts, worstCost } from './prices.ts';
import type { Server } from './server.ts';

const USUAL_OUTPUT = 16_384;
const LEAST_OUTPUT = 200;
const ATTEMPTS = 8;
const LONGEST_WAIT_MS = 10 * 60_000;
const UNKNOWN_WINDOW = 128_000;

export interface Meter {
  room(role: Role): Spend;
  /** Resolves once the worst case is safely on record. */
  reserve(worstCase: Spend): Promise<void>;
  settle(spend: Spend): void;
}

export interface ModelOptions {
  name: string;
  facts: ModelFacts;
  window?: number;
  effort?: string;
  cacheKey: string;
  /** Waits out a backoff, which is where a run tells of the fault. */
  wait: (ms: number, words: string, signal: AbortSignal) => Promise<void>;
}

/** The context has to be rebuilt, smaller, before the server will take it. */
export class ContextRefused extends Error {}

/** The one place where money is spent. No request leaves unless its worst case fits the budget. */
export class Model {
  readonly name: string;
  /** Shrinks to what the server turns out to have. */
  window: number;
  readonly #server: Server;
  readonly #meter: Meter;
  readonly #options: ModelOptions;
  #wantedOutput: number;

  constructor(server: Server, meter: Meter, options: ModelOptions) {
    this.name = options.name;
    this.window = options.window ?? Math.min(options.facts.window ?? UNKNOWN_WINDOW, LONG_CONTEXT);
    // A small model that rambles does so up to its cap, at a few tokens a second.
    this.#wantedOutput = options.facts.window ? USUAL_OUTPUT : USUAL_OUTPUT / 4;
    this.#server = server;
    this.#meter = meter;
    this.#options = options;
  }

  get isPriced(): boolean {
    return this.#options.facts.ratesAt !== undefined;
  }

  /** No provider lists it, so it may be a local model whose chat template drops the tools without a word. */
  get isUnlisted(): boolean {
    return this.#options.facts.window === undefined;
  }

  /** The most input that `role` can afford for one call with a short answer, were none of it cached. */
  affordableInput(role: Role): number {
    const { tokens, cost } = this.#meter.room(role);
    const rates = this.#options.facts.ratesAt?.(0);
    const byCost = rates ? (cost - worstCost(0, LEAST_OUTPUT, rates)) / worstCost(1, 0, rates) : Infinity;
    return Math.floor(Math.min(tokens - LEAST_OUTPUT, Number.isNaN(byCost) ? Infinity : byCost));
  }

  /** Adds the model's reply to the conversation. */
  async call(conversation: Conversation, role: Role, signal: AbortSignal): Promise<Reply> {
    for (let attempt = 1; ; attempt++) {
      const input = conversation.tokensAtMost();
      const maxOutput = this.#outputCap(conversation, input, role);
      const worstCase = this.#worstCase(input, maxOutput);
      signal.throwIfAborted();
      await this.#meter.reserve(worstCase);
      let reply: Reply;
      try {
        const { effort, cacheKey } = this.#options;
        reply = await this.#server.send({ model: this.name, conversation, maxOutput, effort, cacheKey, signal });
      } catch (error) {
        const fault = classify(error);
        this.#meter.settle(fault.mayBeBilled || signal.aborted ? worstCase : { tokens: 0, cost: 0 });
        signal.throwIfAborted();
        await this.#recover(fault, attempt, conversation, signal);
        continue;
      }
      this.#meter.settle(reply.usage ? this.#spendOf(reply.usage) : worstCase);
      this.#learnFrom(reply, conversation, maxOutput);
      conversation.addReply(reply);
      return reply;
    }
  }

  #outputCap(conversation: Conversation, input: number, role: Role): number {
    const room = this.#meter.room(role);
    const rates = this.#options.facts.ratesAt?.(input);
    const byTokens = room.tokens - input;
    const spare = rates ? room.cost - worstCost(input, 0, rates) : Infinity;
    const byCost = spare < 0 ? 0 : rates?.output ? spare / worstCost(0, 1, rates) : Infinity;
    if (byTokens < LEAST_OUTPUT) throw new Halt('max_tokens');
    if (byCost < LEAST_OUTPUT) throw new Halt('max_cost');
    const affordable = Math.min(byTokens, byCost);
    // A lost reply is charged at its cap, so one call is not offered all that is left.
    const prudent = Math.max(Math.min(affordable, 2048), affordable / 4);
    const fitting = Math.max(LEAST_OUTPUT, Math.min(this.window / 4, this.window - conversation.tokensRoughly()));
    return Math.floor(Math.min(this.#wantedOutput, prudent, fitting));
  }

  #worstCase(input: number, output: number): Spend {
    const rates = this.#options.facts.ratesAt?.(input);
    return { tokens: input + output, cost: rates ? worstCost(input, output, rates) : 0 };
  }

  #spendOf(usage: Usage): Spend {
    const rates = this.#options.facts.ratesAt?.(usage.input);
    return {
      tokens: Math.max(0, usage.input - usage.cached) + usage.output,
      cost: usage.cost ?? (rates ? costOf(usage, rates) : 0),
    };
  }

  #learnFrom({ usage, truncated }: Reply, conversation: Conversation, maxOutput: number): void {
    if (truncated) this.#wantedOutput = Math.min(this.#wantedOutput * 2, USUAL_OUTPUT * 4);
    if (!usage) return;
    // llama.cpp ends a reply short of its cap when the context is full.
    if (truncated && usage.output < maxOutput * 0.9 && this.isUnlisted)
      this.window = Math.min(this.window, usage.input + usage.output);
    if (usage.output > maxOutput * 1.1 + 16) {
      const detail = `The server sent ${usage.output} tokens where ${maxOutput} were allowed, so no budget can be kept with it.`;
      throw new Halt('model_rejected', detail);
    }
    // Ollama drops old messages without a word. A longer history that counts as fewer tokens gives it away.
    // So does a template that drops old reasoning, which is why a history with reasoning proves nothing.
    const hasReasoning = (): boolean =>
      conversation.messages.some(
        (message) => message.role === 'assistant' && /reasoning|<think>/.test(JSON.stringify(message.replay)),
      );
    if (usage.input < conversation.measuredTokens && !hasReasoning()) {
      this.window = Math.min(this.window, Math.max(4096, conversation.measuredTokens));
    }
  }

  /** Returns when the call should be made again. */
  async #recover(fault: Fault, attempt: number, conversation: Conversation, signal: AbortSignal): Promise<void> {
    const { url, hasKey, dialect } = this.#server;
    const server = `\`${new URL(url).host}\``;
    switch (fault.kind) {
      case 'quota':
        throw new Halt('quota', '', fault.words);
      case 'policy':
        throw new Halt('policy_violation', '', fault.words);
      case 'auth':
        throw new Halt(
          'model_auth',
          hasKey ? `${server} refused the key in \`api-key\`.` : `${server} wants a key, and \`api-key\` is empty.`,
          fault.words,
        );
      case 'unknown_model':
        throw new Halt(
          'model_unknown',
          `${server} does not serve the model \`${this.name}\` at this address.`,
          fault.words,
        );
      case 'overflow':
        this.window = Math.min(this.window, fault.window ?? Math.floor(conversation.tokensRoughly() * 0.9));
        throw new ContextRefused(fault.words);
      case 'stale_reasoning':
        throw new ContextRefused(fault.words);
      case 'cap_field':
        if (dialect.capField !== 'max_tokens') break;
        dialect.capField = 'max_completion_tokens';
        return;
      case 'passing': {
        const waitMs = Math.max(fault.waitMs ?? 0, Math.min(60_000, 500 * 2 ** attempt * (1 + Math.random() / 4)));
        if (attempt >= ATTEMPTS || waitMs > LONGEST_WAIT_MS)
          throw new Halt('model_unavailable', `${server} failed on attempt ${attempt}.`, fault.words);
        return this.#options.wait(waitMs, fault.words, signal);
      }
    }
    throw new Halt('model_rejected', `${server} refused the request.`, fault.words);
  }
}
