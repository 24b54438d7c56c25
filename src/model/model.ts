import type { Role } from '../budget/limits.ts';
import { type Account, BudgetGuard, LEAST_OUTPUT, SendFailed } from './budget-guard.ts';
import type { Conversation, Reply } from './conversation.ts';
import { ATTEMPTS, classify, type Fault, haltFor } from './faults.ts';
import { imageTokensOf } from './images.ts';
import { LONG_CONTEXT, type ModelFacts } from './prices.ts';
import type { Server } from './server.ts';

export const USUAL_OUTPUT = 16_384;

const LONGEST_WAIT_MS = 10 * 60_000;
const UNKNOWN_WINDOW = 128_000;

export interface ModelOptions {
  name: string;
  facts: ModelFacts;
  window?: number;
  /** `tool-calls: text`. */
  writesCallsAsText?: boolean;
  effort?: string;
  cacheKey: string;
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
  /** Shrinks to what the server turns out to have. */
  window: number;
  /** A call came back as text, so one that is miswritten is worth correcting. */
  hasWrittenCallAsText = false;
  readonly guard: BudgetGuard;
  readonly server: Server;
  readonly #options: ModelOptions;
  #wantedOutput: number;
  #hasParsedCall = false;
  #takesImages: boolean;

  constructor(server: Server, account: Account, options: ModelOptions) {
    this.name = options.name;
    this.window = options.window ?? Math.min(options.facts.window ?? UNKNOWN_WINDOW, LONG_CONTEXT);
    // A small model that rambles does so up to its cap, at a few tokens a second.
    this.#wantedOutput = options.writesCallsAsText ? USUAL_OUTPUT / 4 : USUAL_OUTPUT;
    this.server = server;
    this.guard = new BudgetGuard(account, options.facts);
    this.#options = options;
    this.#takesImages = options.facts.takesImages ?? true;
  }

  /** The tools are spelt out in the prompt, until the server shows that it parses calls itself. */
  get needsToolsAsText(): boolean {
    return Boolean(this.#options.writesCallsAsText) && !this.#hasParsedCall;
  }

  get #isUnlisted(): boolean {
    return this.#options.facts.window === undefined;
  }

  /** Adds the model's reply to the conversation. */
  async call(conversation: Conversation, role: Role, signal: AbortSignal): Promise<Reply> {
    const { effort, cacheKey } = this.#options;
    let hasLeftOutImages = !this.#takesImages && conversation.leaveOutNewImages();
    for (let attempt = 1; ; attempt++) {
      const input = conversation.tokensAtMost(imageTokensOf(this.name));
      const fitting = Math.max(LEAST_OUTPUT, Math.min(this.window / 4, this.window - conversation.tokensRoughly()));
      const call = { role, signal, input, output: Math.min(this.#wantedOutput, fitting) };
      try {
        return await this.guard.spend(call, async (maxOutput) => {
          const reply = await this.server.send({ model: this.name, conversation, maxOutput, effort, cacheKey, signal });
          this.#learnFrom(reply, conversation, maxOutput);
          conversation.addReply(reply);
          if (hasLeftOutImages)
            this.#options.caution?.(
              `An image was left out, because \`${this.name}\` did not take it. The model was told.`,
            );
          return reply;
        });
      } catch (error) {
        if (!(error instanceof SendFailed)) throw error;
        signal.throwIfAborted();
        const fault = classify(error.cause);
        if (fault.kind === 'no_images') this.#takesImages = false;
        // Servers refuse an image in too many ways to list, so any refusal is tried once more without.
        if (['no_images', 'rejected'].includes(fault.kind) && conversation.leaveOutNewImages()) hasLeftOutImages = true;
        else await this.#recover(fault, attempt, conversation, signal);
      }
    }
  }

  #learnFrom({ usage, truncated, calls, callsAreText }: Reply, conversation: Conversation, maxOutput: number): void {
    this.#hasParsedCall ||= calls.length > 0 && !callsAreText;
    this.hasWrittenCallAsText ||= Boolean(callsAreText);
    if (truncated) this.#wantedOutput = Math.min(this.#wantedOutput * 2, USUAL_OUTPUT * 4);
    if (!usage) return;
    // llama.cpp ends a reply short of its cap when the context is full.
    if (truncated && usage.output < maxOutput * 0.9 && this.#isUnlisted)
      this.window = Math.min(this.window, usage.input + usage.output);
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
    const { dialect } = this.server;
    if (fault.kind === 'overflow')
      this.window = Math.min(this.window, fault.window ?? Math.floor(conversation.tokensRoughly() * 0.9));
    if (fault.kind === 'overflow' || fault.kind === 'stale_reasoning') throw new ContextRefused(fault.message);
    if (fault.kind === 'cap_field' && dialect.capField === 'max_tokens') {
      dialect.capField = 'max_completion_tokens';
      return;
    }
    const waitMs = Math.max(fault.waitMs ?? 0, Math.min(60_000, 500 * 2 ** attempt * (1 + Math.random() / 4)));
    if (fault.kind !== 'transient' || attempt >= ATTEMPTS || waitMs > LONGEST_WAIT_MS)
      throw haltFor(fault, this.server, this.name, attempt);
    return this.#options.wait(waitMs, fault.message, signal);
  }
}
