import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { createParser } from 'eventsource-parser';
import OpenAI from 'openai';
import PQueue from 'p-queue';
import { Halt, messageOf } from '../../errors/errors.ts';
import type { Secrets } from '../../text/secrets.ts';
import { SendFailed } from '../budget-guard.ts';
import type { Usage } from '../conversation.ts';
import { ATTEMPTS, classify, haltFor } from '../faults.ts';
import { type Model, USUAL_OUTPUT } from '../model.ts';
import type { InputBound } from './input-bound.ts';
import { type Body, bounded, type Route, reportIn, routes } from './routes.ts';

const LARGEST_REQUEST = 32 * 1024 * 1024;
const PASSED_HEADERS = ['anthropic-version', 'anthropic-beta'];

export interface ProxyOptions {
  model: Model;
  bound: InputBound;
  secrets: Secrets;
  /** Asked before each call. False refuses it. */
  mayCall: () => boolean;
  /** The engine cannot go on: its budget is spent, or the server will not serve it. */
  onHalt: (cause: unknown) => void;
}

interface Passage {
  path: string;
  route: Route;
  body: Body;
  output?: number;
  headers: Record<string, string>;
  response: ServerResponse;
  signal: AbortSignal;
}

/** Stands between an outside engine and the model server for one turn. It holds the real key and meters every call. */
export class ModelProxy {
  /** The dummy key, which is worth nothing once the turn is over. */
  readonly key = `goalkeeper-${randomUUID()}`;
  /** Calls that the server answered. */
  answered = 0;
  readonly #options: ProxyOptions;
  readonly #calls = new PQueue({ concurrency: 1 });
  readonly #server: Server = createServer((request, response) => {
    this.#serve(request, response).catch((error: unknown) => refuse(response, 400, messageOf(error)));
  });
  #failures = 0;

  constructor(options: ProxyOptions) {
    this.#options = options;
  }

  /** Returns the proxy's origin. */
  async open(): Promise<string> {
    await once(this.#server.listen(0, '127.0.0.1'), 'listening');
    return `http://127.0.0.1:${(this.#server.address() as AddressInfo).port}`;
  }

  /** Resolves once every call has been charged. */
  async close(): Promise<void> {
    this.#server.close().closeAllConnections();
    await this.#calls.onIdle();
  }

  async #serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const { authorization, 'x-api-key': key } = request.headers;
    if (key !== this.key && authorization !== `Bearer ${this.key}`)
      return refuse(response, 401, "Only this turn's engine may call.");
    const path = /^\/v1(\/[^?]+)/.exec(request.url ?? '')?.[1] ?? '';
    const route = request.method === 'POST' ? routes[path] : undefined;
    if (!route) return refuse(response, 404, 'Only model calls are served.');

    const shaped = bounded(await readBody(request), this.#options.model.name);
    if ('refusal' in shaped) return refuse(response, 400, shaped.refusal);
    const headers = Object.fromEntries(
      PASSED_HEADERS.flatMap((name) => (request.headers[name] ? [[name, String(request.headers[name])]] : [])),
    );
    const gone = new AbortController();
    response.on('close', () => gone.abort());
    await this.#calls.add(async () => {
      if (!gone.signal.aborted) await this.#call({ path, route, ...shaped, headers, response, signal: gone.signal });
    });
  }

  async #call(passage: Passage): Promise<void> {
    const { model, bound, mayCall, onHalt } = this.#options;
    const { body, output = USUAL_OUTPUT, response, signal } = passage;
    // An engine would retry a 429 for minutes.
    if (!mayCall()) return refuse(response, 400, 'This turn is over.');
    try {
      const call = { role: 'worker', input: await this.#inputOf(passage), output, signal } as const;
      const { usage } = await model.guard.spend(call, (maxOutput) => this.#relay(passage, maxOutput));
      if (usage) bound.learn(body, usage.input);
      [this.answered, this.#failures] = [this.answered + 1, 0];
      response.end();
    } catch (error) {
      if (signal.aborted && !(error instanceof Halt)) return;
      if (error instanceof SendFailed) return this.#passOn(error.cause, response);
      onHalt(error);
      refuse(response, 402, 'The budget allows no more calls.');
    }
  }

  /** Counting bytes overstates the input about fourfold, so the server is asked before a call is refused for its size. */
  async #inputOf({ route: { counter }, body, headers, signal }: Passage): Promise<number> {
    const { model, bound } = this.#options;
    const most = bound.of(body);
    if (!counter || most <= model.guard.affordableInput('worker')) return most;
    const fields = Object.fromEntries(counter.fields.map((name) => [name, body[name]]));
    const counted = await model.server
      .forward(counter.path, fields, headers, signal)
      .then((answer) => answer.json() as Promise<{ input_tokens?: number }>)
      .catch(() => undefined);
    // Anthropic calls its count an estimate.
    return counted?.input_tokens ? Math.min(most, Math.ceil(counted.input_tokens * 1.05) + 100) : most;
  }

  /** Passes the answer on as it comes, and reads its usage on the way. */
  async #relay(
    { path, route, body, headers, response, signal }: Passage,
    maxOutput: number,
  ): Promise<{ usage?: Usage }> {
    const { server } = this.#options.model;
    const answer = await server.forward(path, route.capped(body, maxOutput, server.dialect), headers, signal);
    if (!answer.ok) {
      const error: unknown = await answer.json().catch(() => undefined);
      throw OpenAI.APIError.generate(answer.status, (error ?? {}) as object, answer.statusText, answer.headers);
    }
    const type = answer.headers.get('content-type') ?? 'application/json';
    response.writeHead(200, { 'content-type': type });
    const reports: Body[] = [];
    const events = createParser({ onEvent: ({ data }) => reports.push(...reportIn(data)) });
    let whole = '';
    try {
      for await (const text of answer.body?.pipeThrough(new TextDecoderStream()) ?? []) {
        response.write(text);
        if (type.includes('event-stream')) events.feed(text);
        else whole += text;
      }
    } catch (error) {
      // An engine may hang up as soon as it has the last event.
      if (!route.usage(reports)) throw error;
    }
    // A server may leave out the blank line that ends its last event.
    events.feed('\n\n');
    return { usage: route.usage([...reports, ...reportIn(whole)]) };
  }

  /** The engine has retries and compaction of its own, so it gets the faults that they can fix. */
  #passOn(error: unknown, response: ServerResponse): void {
    const { model, secrets, onHalt } = this.#options;
    const fault = classify(error);
    const isFinal = ['quota', 'auth', 'unknown_model', 'policy'].includes(fault.kind) || ++this.#failures >= ATTEMPTS;
    if (isFinal) onHalt(haltFor(fault, model.server, model.name, this.#failures));
    const { status, code } = error as { status?: number; code?: string };
    refuse(response, isFinal ? 402 : (status ?? 502), secrets.mask(fault.message), code);
  }
}

async function readBody(request: IncomingMessage): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size > LARGEST_REQUEST) throw new Error('The request is over 32 MB.');
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** One shape that both OpenAI's and Anthropic's clients read. */
function refuse(response: ServerResponse, status: number, message: string, code?: string): void {
  if (response.headersSent) return void response.destroy();
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ type: 'error', error: { type: 'invalid_request_error', code, message } }));
}
