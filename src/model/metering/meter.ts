import { createParser } from 'eventsource-parser';
import type { Usage } from '../conversation.ts';
import { ServerError } from '../faults.ts';
import { type Fields, parseJson } from '../lenient.ts';
import type { Api } from '../providers.ts';
import { readEvent } from './events.ts';
import { TokenCount } from './tokens.ts';
import { type Bounds, readReport, type UsageReport, usageWithin } from './usage.ts';

/** Endings that are errors, though the stream has none. */
const FAILED_ENDING = /^(?:content_filter|refusal|model_context_window_exceeded|insufficient_system_resource|error)\b/;
/** Characters of a stream for each token of its cap: in one event, which may repeat the whole reply, and in all. */
const WIRE = { event: 32, stream: 1000, spare: 1_000_000 };
const THROUGH_LAST_EVENT = /^[\s\S]*\n\r?\n/;
/** A server goes on writing until it sees that we have hung up. */
const IN_FLIGHT = { share: 0.1, tokens: 100 };

export interface MeterLimits {
  input: Bounds['input'];
  /** The output cap that the request states. */
  cap: number;
  /** The output that is reserved: the cap, and any reasoning that it leaves out. */
  reserved: number;
  /** The output that all the rest of the budget would pay for. */
  affordable: number;
}

/** Reads one answer as it arrives, for the built-in agents and the engines alike, and cuts it off at its limits. */
export class Meter {
  readonly limits: MeterLimits;
  /** The request has left. */
  isSent = false;
  hasOutput = false;
  /** The reply came to its end, so its usage is final. */
  hasEnded = false;
  /** Which limit the answer was cut off at. */
  cutAt: 'cap' | 'budget' | undefined;
  /** What went wrong, before an SDK has wrapped it. */
  failure: unknown;
  #api: Api = 'chat';
  #usage: Fields = {};
  readonly #deltas = new TokenCount();
  readonly #wholes = new TokenCount();

  constructor(limits: MeterLimits) {
    this.limits = limits;
  }

  get report(): UsageReport {
    return readReport(this.#api, this.hasEnded && !this.cutAt ? this.#usage : {});
  }

  /** What to charge for. */
  get counted(): { usage: Usage; isReported: boolean } {
    const { input, reserved, affordable } = this.limits;
    const { least, most } = this.#output;
    // Reasoning that the stream did not show may have used the whole cap before the first word.
    const written = this.cutAt ? reserved + withInFlight(most) : most;
    const output = { least, most: Math.floor(Math.max(reserved, least, Math.min(written, affordable))) };
    return usageWithin(this.report, { input, output });
  }

  get #output(): TokenCount {
    return this.#wholes.most > this.#deltas.most ? this.#wholes : this.#deltas;
  }

  /** Passes the answer on, in whole events. Throws after an error's event, and in place of what is past a limit. */
  async *watch(api: Api, answer: Response): AsyncGenerator<string> {
    this.#api = api;
    let received = 0;
    let held = '';
    let isBroken = false;
    const read = (json: string): void => {
      isBroken ||= this.#read(parseJson(json), answer.headers);
    };
    const events = createParser({ onEvent: ({ data }) => read(data) });
    for await (const text of answer.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      received += text.length;
      const before = Math.max(0, held.length - 2);
      held += text;
      const end = THROUGH_LAST_EVENT.exec(held.slice(before))?.[0].length;
      const whole = end ? held.slice(0, before + end) : '';
      held = held.slice(whole.length);
      events.feed(whole);
      this.cutAt = this.#limitPassed(received, held.length);
      if (this.cutAt) throw new Error('The reply was cut off.');
      if (whole) yield whole;
      if (isBroken) throw this.failure;
    }
    // A server may answer with one JSON object, or leave out the blank line that ends its last event.
    const isJson = /^\s*[[{]/.test(held);
    if (isJson) read(held);
    else events.feed(`${held}\n\n`);
    if (held && !(isJson && isBroken)) yield isJson ? held : `${held}\n\n`;
    if (this.failure) throw this.failure;
  }

  /** Returns whether the event is an error, after which nothing more will come. */
  #read(data: unknown, headers: Headers): boolean {
    const { delta = '', whole = '', hasBegun, usage = {}, ending, explanation, error } = readEvent(this.#api, data);
    this.#deltas.add(delta);
    this.#wholes.add(whole);
    // Counts are cumulative, and a later event may leave out or zero those that it does not know.
    for (const [name, value] of Object.entries(usage)) this.#usage[name] = value || (this.#usage[name] ?? value);
    this.hasEnded = Boolean(ending) || (this.hasEnded && !delta);
    const hasUsedTokens = this.hasEnded && this.report.output > 0;
    this.hasOutput ||= Boolean(hasBegun) || this.#output.most > 0 || hasUsedTokens;
    if (error) this.failure = new ServerError(undefined, error, headers);
    else if (ending && FAILED_ENDING.test(ending)) {
      const message = explanation || `The reply ended with "${ending}".`;
      this.failure = new ServerError(undefined, { code: /^\w+/.exec(ending)?.[0], message });
    }
    return Boolean(error);
  }

  #limitPassed(received: number, unparsed: number): Meter['cutAt'] {
    const { input, reserved, affordable } = this.limits;
    const { least, most } = this.#output;
    // Responses repeats the instructions and the tools.
    const spare = WIRE.spare + input.most * WIRE.event;
    const isEndless = unparsed > spare + reserved * WIRE.event || received > spare + reserved * WIRE.stream;
    if (least > reserved || isEndless) return 'cap';
    return withInFlight(most) > affordable && !this.hasEnded ? 'budget' : undefined;
  }
}

function withInFlight(tokens: number): number {
  return tokens * (1 + IN_FLIGHT.share) + IN_FLIGHT.tokens;
}
