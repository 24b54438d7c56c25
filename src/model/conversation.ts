import { IMAGE_LEFT_OUT, type Image, MOST_IMAGE_TOKENS, USUAL_IMAGE_TOKENS } from './images.ts';
import { leastTokens } from './metering/tokens.ts';

export interface ToolSpec {
  name: string;
  description: string;
  parameters: Record<string, unknown>;
}

export interface ToolCall {
  id: string;
  name: string;
  arguments: string;
}

export interface Usage {
  /** Includes `cached` and `cacheWritten`. */
  input: number;
  cached: number;
  cacheWritten: number;
  output: number;
}

export interface Reply {
  role: 'assistant';
  text: string;
  calls: ToolCall[];
  /** The server did not parse the calls; they were found in the text. */
  callsAreText?: boolean;
  /** The reply in the provider's own form, with the reasoning and signatures that it wants back. */
  replay: object[];
  truncated: boolean;
  /** Absent unless the server's own counts could be believed. */
  usage?: Usage;
}

/** A message's images follow its text. */
export type Message =
  | { role: 'user'; text: string; images?: readonly Image[] }
  | { role: 'tool'; callId: string; text: string; images?: readonly Image[] }
  | Reply;

/** What a chat template adds: once for the tools' preamble, and around each message. */
export const TEMPLATE_TOKENS = 400;
export const MESSAGE_TOKENS = 24;
const USUAL_BYTES_PER_TOKEN = 3;

/** One context, which only grows, so that each request extends the last and the provider's cache holds. */
export class Conversation {
  readonly system: string;
  readonly tools: readonly ToolSpec[];
  readonly messages: Message[] = [];
  #measured: { messages: number; tokens: number } | undefined;
  readonly #least = new WeakMap<Message, number>();

  constructor(system: string, tools: readonly ToolSpec[]) {
    this.system = system;
    this.tools = tools;
  }

  get measuredTokens(): number {
    return this.#measured?.tokens ?? 0;
  }

  addReply(reply: Reply): void {
    if (reply.usage) this.#measured = { messages: this.messages.length, tokens: reply.usage.input };
    this.messages.push(reply);
  }

  restart(opening: string, images?: readonly Image[]): void {
    this.messages.splice(0, Infinity, { role: 'user', text: opening, images });
    this.#measured = undefined;
  }

  /** Puts a note in place of each image that has had no reply yet, and says whether there was one. */
  leaveOutNewImages(): boolean {
    const replied = this.messages.findLastIndex(({ role }) => role === 'assistant');
    let hasLeftOut = false;
    for (const [index, message] of this.messages.entries()) {
      if (index < replied || message.role === 'assistant' || !message.images?.length) continue;
      const text = [message.text, ...message.images.map(() => IMAGE_LEFT_OUT)].join('\n');
      this.messages[index] = { ...message, text, images: undefined };
      hasLeftOut = true;
    }
    return hasLeftOut;
  }

  /** No tokenizer makes a token of less than a byte, so this bound holds for every model. */
  tokensAtMost(imageTokens = MOST_IMAGE_TOKENS): number {
    return this.#tokens(1, imageTokens);
  }

  /** A server that counts far fewer tokens is not believed. */
  tokensAtLeast(): number {
    let tokens = leastTokens(this.system);
    for (const message of this.messages) {
      const least = this.#least.get(message) ?? leastTokens(message.text);
      this.#least.set(message, least);
      tokens += least;
    }
    return tokens;
  }

  tokensRoughly(): number {
    return this.#tokens(USUAL_BYTES_PER_TOKEN, USUAL_IMAGE_TOKENS);
  }

  #tokens(bytesPerToken: number, imageTokens: number): number {
    const size = (value: unknown): number => Math.ceil(Buffer.byteLength(JSON.stringify(value)) / bytesPerToken);
    let tokens = this.#measured?.tokens ?? TEMPLATE_TOKENS + size([this.system, this.tools]);
    for (const message of this.messages.slice(this.#measured?.messages)) {
      tokens += MESSAGE_TOKENS;
      if (message.role !== 'assistant')
        tokens += size({ ...message, images: undefined }) + (message.images?.length ?? 0) * imageTokens;
      // Hidden reasoning comes back as input, and only the count of output says how long it was.
      else tokens += message.usage ? size([message.text, message.calls]) + message.usage.output : size(message.replay);
    }
    return tokens;
  }
}
