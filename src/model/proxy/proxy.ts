import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import PQueue from 'p-queue';
import { Halt, messageOf } from '../../lib/errors/errors.ts';
import type { Secrets } from '../../lib/text/secrets.ts';
import { SendFailed } from '../budget-guard.ts';
import { ATTEMPTS, classify, type Fault, haltFor, ServerError } from '../faults.ts';
import { imageTokensOf } from '../images.ts';
import { type Fields, fieldsOf } from '../lenient.ts';
import type { Meter } from '../metering/meter.ts';
import { type Bounds, isBelievableInput } from '../metering/usage.ts';
import { LONGEST_WAIT_MS, type Model, USUAL_OUTPUT } from '../model.ts';
import type { InputBound } from './input-bound.ts';
import { boundRequest, passedHeaders, type Route, routeAt } from './routes.ts';

const LARGEST_REQUEST = 32 * 1024 * 1024;

export interface ProxyOptions {
  model: Model;
  bound: InputBound;
  secrets: Secrets;
  /** Asked before each call. False refuses it. */
  mayCall: () => boolean;
  /** The engine cannot go on: its budget is spent, or the server will not serve it. */
  onHalt: (cause: unknown) => void;
}

interface ProxiedCall {
  route: Route;
  body: Fields;
  output?: number;
  headers: Record<string, string>;
  response: ServerResponse;
  signal: AbortSignal;
}

/** Stands between an outside engine and the model server for one turn, holds the real key and meters every call. */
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
  /** The last fault, if the server asked for a wait with it. */
  #waitFor: Fault | undefined;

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
    const route = request.method === 'POST' ? routeAt(path) : undefined;
    if (!route) return refuse(response, 404, 'Only model calls are served.');

    const shaped = boundRequest(route, await readBody(request), this.#options.model.name);
    const headers = passedHeaders(request.headers);
    const gone = new AbortController();
    response.on('close', () => gone.abort());
    await this.#calls.add(async () => {
      if (!gone.signal.aborted) await this.#call({ route, ...shaped, headers, response, signal: gone.signal });
    });
  }

  async #call(proxied: ProxiedCall): Promise<void> {
    const { mayCall, onHalt } = this.#options;
    const { response, signal } = proxied;
    // An engine would retry a 429 for minutes.
    if (!mayCall()) return refuse(response, 400, 'This turn is over.');
    try {
      await this.#obeyWait(signal);
      await this.#spend(proxied);
      this.answered++;
      this.#failures = 0;
      response.end();
    } catch (error) {
      if (signal.aborted && !(error instanceof Halt)) return;
      if (error instanceof SendFailed) return this.#forwardFault(error.cause, response);
      onHalt(error);
      refuse(response, 402, 'The budget allows no more calls.');
    }
  }

  /** An engine has a backoff of its own, which knows nothing of a wait that was named inside a 200. */
  async #obeyWait(signal: AbortSignal): Promise<void> {
    const fault = this.#waitFor;
    this.#waitFor = undefined;
    if (fault?.waitMs) await this.#options.model.wait(fault.waitMs, fault.message, signal);
  }

  /** The cap and the pins are ours, so an engine could do nothing about their refusal. */
  async #spend(proxied: ProxiedCall): Promise<void> {
    const { model, bound } = this.#options;
    const { body, output: wanted = USUAL_OUTPUT, response, signal } = proxied;
    const input = await this.#inputOf(proxied);
    for (let attempt = 1; ; attempt++) {
      const call = { role: 'worker', input, output: Math.min(wanted, model.dialect.mostOutput), signal } as const;
      try {
        const { meter } = await model.guard.spend(call, (metering) => this.#relay(proxied, metering));
        const { usage, isReported } = meter.counted;
        return isReported ? bound.learn(body, usage.input) : undefined;
      } catch (error) {
        const mayRetry = error instanceof SendFailed && !response.headersSent && attempt < ATTEMPTS;
        if (!mayRetry || !model.dialect.learn(classify(error.cause), error.cap)) throw error;
      }
    }
  }

  /** Counting bytes overstates the input about fourfold, so the server is asked before a call is refused for its size. */
  async #inputOf({ route: { counter }, body, headers, signal }: ProxiedCall): Promise<Bounds['input']> {
    const { model, bound } = this.#options;
    const input = bound.of(body, imageTokensOf(model.name));
    if (!counter || input.most <= model.guard.affordableInput('worker')) return input;
    const fields = JSON.stringify(Object.fromEntries(counter.fields.map((name) => [name, body[name]])));
    const answer = await model.server.fetchJson(counter.path, { body: fields, headers, signal }).catch(() => undefined);
    const { input_tokens: counted } = fieldsOf(answer);
    if (typeof counted !== 'number' || !isBelievableInput(counted, input)) return input;
    // Anthropic calls its count an estimate.
    return { ...input, most: Math.min(input.most, Math.ceil(counted * 1.05) + 100) };
  }

  /** Passes the answer on as it comes. */
  async #relay({ route, body, headers, response, signal }: ProxiedCall, meter: Meter): Promise<void> {
    const { model, secrets } = this.#options;
    const { cap, input } = meter.limits;
    const sent = { ...route.capped(body, cap, model.dialect), ...model.pricePins(route.api, input.most) };
    const { type, text } = await model.server.call(route.api, { body: JSON.stringify(sent), headers, signal }, meter);
    response.setHeader('content-type', type);
    try {
      // An error may quote the key.
      for await (const piece of text) response.write(meter.failure ? secrets.mask(piece) : piece);
    } catch (error) {
      // An engine may hang up as soon as it has the last event.
      if (!meter.hasEnded) throw error;
    }
  }

  /** The engine has retries and compaction of its own, so it gets the faults that they can fix. */
  #forwardFault(error: unknown, response: ServerResponse): void {
    const { model, secrets, onHalt } = this.#options;
    const fault = classify(error);
    const isFinal =
      ['quota', 'auth', 'unknown_model', 'policy'].includes(fault.kind) ||
      ++this.#failures >= ATTEMPTS ||
      (fault.kind === 'transient' && (fault.waitMs ?? 0) > LONGEST_WAIT_MS);
    if (isFinal) onHalt(haltFor(fault, model.server, model.name, this.#failures));
    else if (fault.kind === 'transient') this.#waitFor = fault;
    // An error inside a 200 has been passed on with the rest.
    if (response.headersSent && error instanceof ServerError) response.end();
    else refuse(response, isFinal ? 402 : (fault.status ?? 502), secrets.mask(fault.message), fault.code);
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
