import type { Role } from '../goal/budget/limits.ts';
import type { AgentSink } from '../goal/state/run-events.ts';
import { Halt, isOverBudget } from '../lib/errors/errors.ts';
import { clip, clipMiddle } from '../lib/text/clip.ts';
import type { Secrets } from '../lib/text/secrets.ts';
import { Conversation, type Reply } from '../model/conversation.ts';
import { ContextRefused, type Model } from '../model/model.ts';
import { correctionOfCall, resultAsText, toolsAsText } from '../model/text-calls.ts';
import { FileError } from '../sandbox/launcher.ts';
import { ContextImages, type Screenshots } from './images.ts';
import { MalformedCall, type Tool, ToolError, type ToolResult } from './tool.ts';

const LONGEST_RESULT = 24_000;
const SHORTEST_RESULT = 600;
/** How many malformed, repeated or refused replies end the work. */
const STRIKES = 3;
const SUMMARY_REQUEST =
  'Your context is about to be cleared; the goal will be given to you again. Call no tool. Write notes to carry on from, under: Done, Learnt, Decisions (with any standing instruction from a maintainer), Next.';

/** What a run supplies to any agent. */
export interface AgentContext {
  model: Model;
  secrets: Secrets;
  /** The thread's screenshots. Every context gets each of them once. */
  images?: Screenshots;
  onEvent?: AgentSink;
  /** Is awaited before anything is done about a reply. */
  afterReply?: () => Promise<void>;
}

export interface AgentOptions<Conclusion> extends AgentContext {
  /** Whose share of the budget pays for the calls. */
  role: Role;
  system: string;
  tools: readonly Tool[];
  /** The tool that ends the work. */
  conclusion: Tool<Conclusion>;
  /** What a new context starts with, in about `limit` characters where there is a choice. */
  opening: (limit: number) => string;
}

/** Words from people, which the model must get exactly once. */
export type Mailbox = () => Promise<{ text: string; confirm: () => Promise<void> } | undefined>;

export type Ending<Conclusion> =
  | { kind: 'concluded'; conclusion: Conclusion }
  | { kind: 'answered' | 'call_limit' | 'repeated' | 'malformed'; text: string };

/** The tool loop: call the model, run its tools, and keep the context within the window and the budget. */
export class Agent<Conclusion> {
  /** Model calls that were answered. */
  calls = 0;
  readonly #options: AgentOptions<Conclusion>;
  readonly #conversation: Conversation;
  readonly #images: ContextImages;
  #notes = '';

  constructor(options: AgentOptions<Conclusion>) {
    this.#options = options;
    const specs = [...options.tools, options.conclusion].map(({ spec }) => spec);
    this.#conversation = new Conversation(
      options.model.needsToolsAsText ? `${options.system}\n${toolsAsText(specs)}` : options.system,
      specs,
    );
    this.#conversation.restart(this.#opening(options.role));
    this.#images = new ContextImages(this.#conversation, options.model);
  }

  tell(text: string): void {
    this.#conversation.messages.push({ role: 'user', text: this.#options.secrets.mask(text) });
  }

  async run(mostCalls: number, signal: AbortSignal, mailbox?: Mailbox): Promise<Ending<Conclusion>> {
    let text = '';
    let previous = '';
    let repeats = 0;
    let malformed = 0;
    const refusals = new Map<string, number>();
    for (let call = 0; call < mostCalls; call++) {
      const reply = await this.#nextReply(this.#options.role, signal, mailbox);
      text = reply.text || text;
      const correction = reply.calls.length === 0 ? this.#correctionFor(reply) : undefined;
      if (reply.calls.length === 0 && !correction) return { kind: 'answered', text };
      const { conclusion, wellFormed, hasRun } = await this.#runTools(reply, signal);
      if (conclusion) return { kind: 'concluded', conclusion };

      const signature = JSON.stringify(reply.calls.map((made) => [made.name, made.arguments]));
      repeats = signature === previous ? repeats + 1 : 1;
      previous = signature;
      malformed = wellFormed ? 0 : malformed + 1;
      // A stuck model also goes round several calls that are all refused.
      if (!hasRun && reply.calls.length > 0) refusals.set(signature, (refusals.get(signature) ?? 0) + 1);
      if (malformed === STRIKES) return { kind: 'malformed', text };
      if (repeats === STRIKES || refusals.get(signature) === STRIKES) return { kind: 'repeated', text };
      if (correction) this.tell(correction);
    }
    return { kind: 'call_limit', text };
  }

  /** One last call, in which only the concluding tool is honoured. */
  async conclude(request: string, role: Role, signal: AbortSignal): Promise<Ending<Conclusion>> {
    const { model, conclusion: tool } = this.#options;
    const text = model.needsToolsAsText ? `${request}\n${toolsAsText([tool.spec])}` : request;
    const reply = await this.#nextReply(role, signal, async () => ({ text, confirm: async () => {} }));
    const { conclusion } = await this.#runTools(reply, signal, []);
    return conclusion ? { kind: 'concluded', conclusion } : { kind: 'answered', text: reply.text };
  }

  /** What to say to a reply that has no call and is no answer either. */
  #correctionFor({ text, truncated }: Reply): string | undefined {
    if (truncated) return 'Your reply hit the length limit. Be brief and call a tool.';
    const { needsToolsAsText, hasWrittenCallAsText } = this.#options.model;
    return needsToolsAsText || hasWrittenCallAsText ? correctionOfCall(text, this.#conversation.tools) : undefined;
  }

  async #nextReply(role: Role, signal: AbortSignal, mailbox?: Mailbox): Promise<Reply> {
    const { model, images } = this.#options;
    const conversation = this.#conversation;
    if (this.#isCrowded(role)) await this.#summarise(role, signal);
    for (let rebuilt = 0; ; rebuilt++) {
      const mail = await mailbox?.();
      // A wrap-up needs no image, and a server may have refused the context for their sake.
      if (images && role !== 'wrapUp') await this.#images.addNew(images, role, rebuilt < 2);
      if (mail) this.tell(mail.text);
      try {
        const reply = await this.#call(role, signal);
        this.calls++;
        await mail?.confirm();
        return reply;
      } catch (error) {
        if (mail && conversation.messages.at(-1)?.role === 'user') conversation.messages.pop();
        if (!(error instanceof ContextRefused) && !isOverBudget(error)) throw error;
        if (rebuilt === 2) throw error instanceof ContextRefused ? contextTooSmall(model, error) : error;
        this.#rebuild(role, rebuilt === 0);
      }
    }
  }

  async #call(role: Role, signal: AbortSignal): Promise<Reply> {
    const { model, onEvent } = this.#options;
    const reply = await model.call(this.#conversation, role, signal);
    onEvent?.({ type: 'reply', text: reply.text });
    await this.#options.afterReply?.();
    return reply;
  }

  /** A summary needs one more call on the whole context, so it is asked for while that still fits. */
  #isCrowded(role: Role): boolean {
    const { model } = this.#options;
    const size = this.#conversation.tokensRoughly();
    const nearWindow = size > model.window - Math.min(20_000, model.window / 4);
    const nearBudget = role === 'worker' && size > 12_000 && size * 1.2 > model.guard.affordableInput(role);
    return this.#conversation.messages.length > 2 && (nearWindow || nearBudget || this.#images.isFull);
  }

  async #summarise(role: Role, signal: AbortSignal): Promise<void> {
    const { model } = this.#options;
    const conversation = this.#conversation;
    const length = conversation.messages.length;
    try {
      if (conversation.tokensRoughly() < model.window * 0.9) {
        this.tell(SUMMARY_REQUEST);
        this.#notes = (await this.#call(role, signal)).text || this.#notes;
      }
    } catch (error) {
      if (!(error instanceof ContextRefused) && !isOverBudget(error)) throw error;
    } finally {
      conversation.messages.length = length;
    }
    this.#rebuild(role, true);
  }

  #rebuild(role: Role, keepHistory: boolean): void {
    const share = keepHistory ? Math.min(8000, Math.floor(this.#roomFor(role) / 6)) : 0;
    const recent = recentMessages(this.#conversation, share);
    const parts = [
      this.#opening(role, keepHistory ? 0.6 : 0.25),
      share > 0 && this.#notes && `# Your notes\n${clip(this.#notes, share)}`,
      recent && `# Your latest steps (context was cleared)\n${recent}`,
    ];
    this.#conversation.restart(parts.filter(Boolean).join('\n\n'));
    this.#images.forget();
  }

  #opening(role: Role, share = 0.8): string {
    return this.#options.secrets.mask(this.#options.opening(Math.floor(this.#roomFor(role) * share)));
  }

  /** How many characters a new context has room for. */
  #roomFor(role: Role): number {
    const { model } = this.#options;
    const fixed = new Conversation(this.#conversation.system, this.#conversation.tools).tokensAtMost();
    return Math.max(0, Math.min(model.window * 2, model.guard.affordableInput(role)) - fixed);
  }

  /** Every call gets a result, since a history with an unanswered call is refused. */
  async #runTools(
    { calls, callsAreText }: Reply,
    signal: AbortSignal,
    tools = this.#options.tools,
  ): Promise<{ conclusion?: Conclusion; wellFormed: boolean; hasRun: boolean }> {
    const { model, role, secrets, onEvent, conclusion: concluding } = this.#options;
    const share = Math.min(model.window / 2, model.guard.affordableInput(role) / 4) / calls.length;
    const context = { signal, limit: Math.floor(Math.max(SHORTEST_RESULT, Math.min(LONGEST_RESULT, share))) };
    const names = [...tools, concluding].map(({ spec }) => spec.name).join(', ');
    let conclusion: Conclusion | undefined;
    let wellFormed = false;
    let hasRun = false;
    for (const call of calls) {
      onEvent?.({ type: 'call', ...call });
      let result: ToolResult = 'Noted.';
      try {
        const tool = tools.find(({ spec }) => spec.name === call.name);
        if (call.name === concluding.spec.name) conclusion = await concluding.run(call.arguments, context);
        else if (tool) result = await tool.run(call.arguments, context);
        else throw new MalformedCall(`No such tool. Use one of: ${names}.`);
        wellFormed = true;
        hasRun = true;
      } catch (error) {
        if (!(error instanceof ToolError || error instanceof FileError)) throw error;
        wellFormed ||= !(error instanceof MalformedCall);
        result = { text: `Error: ${clip(error.message, SHORTEST_RESULT)}`, isError: true };
      }
      const { isError = false, hasFailed, ...whole } = typeof result === 'string' ? { text: result } : result;
      const { text, images } = this.#images.fitResult(whole.text, whole.images ?? [], role);
      onEvent?.({ type: 'result', id: call.id, name: call.name, text, images: whole.images, isError, hasFailed });
      const shown = secrets.mask(callsAreText && !conclusion ? resultAsText(call.name, text) : text).toWellFormed();
      this.#conversation.messages.push({ role: 'tool', callId: call.id, text: shown, images });
    }
    return { conclusion, wellFormed, hasRun };
  }
}

/** The latest calls and results, newest last, in at most `limit` characters. This needs no model call. */
function recentMessages({ messages }: Conversation, limit: number): string {
  const entries: string[] = [];
  let space = limit;
  for (const message of messages.toReversed()) {
    if (message.role === 'user') continue;
    const entry =
      message.role === 'tool'
        ? `-> ${clipMiddle(message.text, entries.length === 0 ? Math.floor(limit / 2) : 160)}`
        : [clip(message.text, 300), ...message.calls.map((call) => `${call.name} ${clip(call.arguments, 160)}`)]
            .filter(Boolean)
            .join('\n');
    space -= entry.length + 1;
    if (space < 0) break;
    entries.unshift(entry);
  }
  return entries.join('\n');
}

function contextTooSmall(model: Model, refusal: ContextRefused): Halt {
  const detail = `The goal's text alone does not fit the context of \`${model.name}\`.`;
  return new Halt('context_too_small', detail, refusal.message);
}
