import type { Role } from '../goal/budget/limits.ts';
import { clientFor } from './apis/request.ts';
import { type Account, BudgetGuard, type Call, LEAST_OUTPUT, SendFailed } from './budget-guard.ts';
import type { Conversation, Reply } from './conversation.ts';
import { Dialect } from './dialect.ts';
import { ATTEMPTS, classify, type Fault, haltFor } from './faults.ts';
import { imageTokensOf } from './images.ts';
import type { Meter } from './metering/meter.ts';
import { LONG_CONTEXT } from './prices/catalogue.ts';
import type { ModelFacts } from './prices/facts.ts';
import { Pricing } from './prices/pricing.ts';
import type { Api } from './providers.ts';
import type { Server } from './server.ts';

/** A model that reasons needs 25,000 tokens or more. */
export const USUAL_OUTPUT = 32_000;
export const LONGEST_WAIT_MS = 10 * 60_000;

/** A small model that rambles does so up to its cap, at a few tokens a second. */
const SMALL_MODEL_OUTPUT = 4096;
const MOST_OUTPUT = 64_000;
const UNKNOWN_WINDOW = 128_000;
/** How long Anthropic's cheaper cache lasts. */
const SHORT_CACHE_MS = 5 * 60_000;

/** Each SDK is loaded only by a run that needs it. */
const SENDERS = {
  chat: () => import('./apis/chat.ts'),
  responses: () => import('./apis/responses.ts'),
  messages: () => import('./apis/messages.ts'),
};

export interface ModelOptions {
  name: string;
  facts: ModelFacts;
  window?: number;
  /** `tool-calls: text`. */
  writesCallsAsText?: boolean;
  effort?: string;
  cacheKey: string;
  now: () => number;
  /** Waits out a backoff, which is where a run tells of the fault. */
  wait: (ms: number, message: string, signal: AbortSignal) => Promise<void>;
  /** Tells the maintainer of something that does not stop the goal. */
  caution?: (text: string) => void;
}

/** The context has to be rebuilt, smaller, before the server will take it. */
export class ContextRefused extends Error {}

/** A model as an agent uses it: metered calls, retried where that can help. */
export class Model {
  readonly name: string;
  /** The context window in tokens, which shrinks to what the server turns out to have. */
  window: number;
  /** A call came back as text, so one that is miswritten is worth correcting. */
  hasWrittenCallAsText = false;
  /** `tool-calls: text`, the setting for very small models. */
  readonly writesCallsAsText: boolean;
  readonly guard: BudgetGuard;
  readonly server: Server;
  readonly dialect: Dialect;
  readonly #options: ModelOptions;
  readonly #api: Api;
  readonly #pricing: Pricing;
  readonly #answeredAt = new WeakMap<Conversation, number>();
  #hasLongCache = false;
  #wantedOutput: number;
  #hasParsedCall = false;
  #takesImages: boolean;

  constructor(server: Server, account: Account, options: ModelOptions) {
    this.name = options.name;
    this.window = options.window ?? Math.min(options.facts.window ?? UNKNOWN_WINDOW, LONG_CONTEXT);
    this.writesCallsAsText = options.writesCallsAsText ?? false;
    this.#wantedOutput = options.writesCallsAsText ? SMALL_MODEL_OUTPUT : USUAL_OUTPUT;
    this.server = server;
    this.#api = server.apiFor(options.name);
    this.dialect = new Dialect(server.provider, options.name, options.facts.mostOutput);
    this.#pricing = new Pricing(options.facts.ratesAt, options.now, server.provider.priceSpread);
    this.guard = new BudgetGuard(account, options.name, this.#pricing, server.provider.uncappedReasoning);
    this.#options = options;
    this.#takesImages = options.facts.takesImages ?? true;
    // The SDK loads while the run gets ready. If it cannot, the first call says so.
    SENDERS[this.#api]().catch(() => {});
  }

  /** The tools are spelt out in the prompt, until the server shows that it parses calls itself. */
  get needsToolsAsText(): boolean {
    return this.writesCallsAsText && !this.#hasParsedCall;
  }

  get #isUnlisted(): boolean {
    return this.#options.facts.window === undefined;
  }

  /** Adds the model's reply to the conversation. */
  async call(conversation: Conversation, role: Role, signal: AbortSignal): Promise<Reply> {
    let hasLeftOutImages = !this.#takesImages && conversation.leaveOutNewImages();
    for (let attempt = 1; ; attempt++) {
      try {
        const reply = await this.#callOnce(conversation, role, signal);
        const caution = `An image was left out, because \`${this.name}\` did not take it. The model was told.`;
        if (hasLeftOutImages) this.#options.caution?.(caution);
        return reply;
      } catch (error) {
        if (!(error instanceof SendFailed)) throw error;
        signal.throwIfAborted();
        const fault = classify(error.cause);
        if (attempt < ATTEMPTS && this.dialect.learn(fault, error.cap)) continue;
        if (fault.kind === 'no_images') this.#takesImages = false;
        // Servers refuse an image in too many ways to list, so any refusal is tried once more without.
        if (['no_images', 'rejected'].includes(fault.kind) && conversation.leaveOutNewImages()) hasLeftOutImages = true;
        else await this.#recover(fault, attempt, conversation, signal);
      }
    }
  }

  /** The fields that hold a call with so much input to the price that is reserved for it. */
  pricePins(api: Api, input: number): object {
    return this.dialect.pricePins(api, this.#pricing.worstRates(input));
  }

  wait(ms: number, message: string, signal: AbortSignal): Promise<void> {
    return this.#options.wait(ms, message, signal);
  }

  async #callOnce(conversation: Conversation, role: Role, signal: AbortSignal): Promise<Reply> {
    const { effort, cacheKey, now } = this.#options;
    const { name: model, server, dialect } = this;
    const api = this.#api;
    // Checks that outlasted the cache once will do so after each turn, and writing it all again costs more.
    const idle = now() - (this.#answeredAt.get(conversation) ?? Infinity);
    const hasLongCache = (this.#hasLongCache ||= api === 'messages' && idle > SHORT_CACHE_MS);
    const input = { least: conversation.tokensAtLeast(), most: conversation.tokensAtMost(imageTokensOf(model)) };
    const call: Call = { role, signal, input, hasLongCache, output: this.#outputFor(conversation, input.most) };
    const { send } = await SENDERS[api]();
    const request = { model, conversation, dialect, effort, cacheKey, hasLongCache, signal };
    const { answer, meter } = await this.guard.spend(call, (metering) => {
      const pins = this.pricePins(api, input.most);
      return send(clientFor(server, api, metering), { ...request, maxOutput: metering.limits.cap, pins });
    });
    const { usage, isReported } = meter.counted;
    const reply = { ...answer, usage: isReported ? usage : undefined };
    this.#learnFrom(reply, conversation, meter);
    this.#answeredAt.set(conversation, now());
    conversation.addReply(reply);
    return reply;
  }

  /** Some servers refuse a cap that does not fit the window, so only a quarter of it rests on an estimate. */
  #outputFor(conversation: Conversation, mostInput: number): number {
    const likely = Math.min(this.window / 4, this.window - conversation.tokensRoughly());
    const fitting = Math.max(LEAST_OUTPUT, likely, this.window - mostInput);
    return Math.min(this.#wantedOutput, this.dialect.mostOutput, fitting);
  }

  #learnFrom({ usage, truncated, calls, callsAreText }: Reply, conversation: Conversation, meter: Meter): void {
    this.#hasParsedCall ||= calls.length > 0 && !callsAreText;
    this.hasWrittenCallAsText ||= Boolean(callsAreText);
    if (truncated) this.#wantedOutput = Math.min(this.#wantedOutput * 2, MOST_OUTPUT);
    // llama.cpp ends a reply short of its cap when the context is full.
    if (usage && truncated && usage.output < meter.limits.cap * 0.9 && this.#isUnlisted)
      this.window = Math.min(this.window, usage.input + usage.output);
    // Ollama drops old messages without a word. A longer history that counts as fewer tokens gives it away.
    // A template that drops old reasoning has the same effect, so a history with reasoning proves nothing.
    const hasReasoning = (): boolean =>
      conversation.messages.some(
        (message) => message.role === 'assistant' && /reasoning|thinking|<think>/.test(JSON.stringify(message.replay)),
      );
    const counted = usage || this.#isUnlisted ? meter.report.input : 0;
    if (counted > 0 && counted < conversation.measuredTokens && !hasReasoning()) {
      this.window = Math.min(this.window, Math.max(4096, conversation.measuredTokens));
    }
  }

  /** Returns when the call should be made again. */
  async #recover(fault: Fault, attempt: number, conversation: Conversation, signal: AbortSignal): Promise<void> {
    if (fault.kind === 'overflow')
      this.window = Math.min(this.window, fault.window ?? Math.floor(conversation.tokensRoughly() * 0.9));
    if (fault.kind === 'overflow' || fault.kind === 'stale_reasoning') throw new ContextRefused(fault.message);
    const waitMs = Math.max(fault.waitMs ?? 0, Math.min(60_000, 500 * 2 ** attempt * (1 + Math.random() / 4)));
    if (fault.kind !== 'transient' || attempt >= ATTEMPTS || waitMs > LONGEST_WAIT_MS)
      throw haltFor(fault, this.server, this.name, attempt);
    return this.wait(waitMs, fault.message, signal);
  }
}
