import type { Clock } from '../lib/clock.ts';
import type { Credentials } from './credentials.ts';
import { ServerError } from './faults.ts';
import { parseJson } from './lenient.ts';
import type { Meter } from './metering/meter.ts';
import { type ListedModel, readListing } from './prices/listing.ts';
import { type Api, apiFor, type Provider, providerAt, WORKSPACE_HEADER } from './providers.ts';

/** How long a server may send nothing. A model on a CPU can take this long to read a prompt. */
const SILENCE_MS = { hosted: 5 * 60_000, other: 20 * 60_000 };
const LISTING_MS = 15_000;
/** The limit on an answer that is read whole. OpenRouter's list of models is the largest, at about a megabyte. */
const LARGEST_BODY = 16 * 1024 * 1024;

export const PATHS: Record<Api, string> = { chat: '/chat/completions', responses: '/responses', messages: '/messages' };

/** The SDK's own version is newer, and not every server of this API has it. */
export const MESSAGES_VERSION = '2023-06-01';

export interface Outgoing {
  /** JSON. A request with no body is a GET. */
  body?: string;
  headers?: Record<string, string>;
  signal?: AbortSignal | null;
}

export function silenceAllowed(url: string, clock: Clock): number {
  return clock.realTimeout(providerAt(url).isHosted ? SILENCE_MS.hosted : SILENCE_MS.other);
}

/** A model server. Every request to it is made here, whether an SDK or an engine wrote it. */
export class Server {
  readonly url: string;
  readonly provider: Provider;
  readonly credentials: Credentials;
  readonly #api: Api | 'auto';
  readonly #fetch: typeof fetch;
  #listing: Promise<ListedModel[]> | undefined;

  constructor(url: string, api: Api | 'auto', credentials: Credentials, fetch: typeof globalThis.fetch) {
    this.url = url.replace(/\/+$/, '');
    this.provider = providerAt(url);
    this.credentials = credentials;
    this.#api = api;
    this.#fetch = fetch;
    // Anthropic's own clients take the address without its version.
    if (this.apiFor('') === 'messages' && !this.url.endsWith('/v1')) this.url += '/v1';
  }

  apiFor(model: string): Api {
    return this.#api === 'auto' ? apiFor(this.url, model) : this.#api;
  }

  /** A model call. Its answer passes through the meter as it is read. */
  async call(api: Api, request: Outgoing, meter: Meter): Promise<{ type: string; text: AsyncGenerator<string> }> {
    try {
      const answer = await this.#request(PATHS[api], request, () => (meter.isSent = true));
      return { type: answer.headers.get('content-type') ?? 'application/json', text: meter.watch(api, answer) };
    } catch (error) {
      meter.failure = error;
      throw error;
    }
  }

  /** A request that costs nothing. */
  async fetchJson(path: string, request: Outgoing): Promise<unknown> {
    return parseJson(await textOfBody(await this.#request(path, request)));
  }

  /** Throws if the provider has a place to test the key, and refuses it there. */
  async testKey(): Promise<void> {
    const { keyPath } = this.provider;
    if (keyPath) await this.fetchJson(keyPath, { signal: AbortSignal.timeout(LISTING_MS) });
  }

  /** The list is fetched once. */
  listModels(): Promise<ListedModel[]> {
    const path = this.provider.name === 'Anthropic' ? '/models?limit=1000' : '/models';
    return (this.#listing ??= this.fetchJson(path, { signal: AbortSignal.timeout(LISTING_MS) }).then(readListing));
  }

  async #request(path: string, request: Outgoing, onSend?: () => void): Promise<Response> {
    let answer = await this.#send(path, request, onSend);
    if (answer.status === 401 && this.credentials.renew) {
      await Promise.all([answer.body?.cancel(), this.credentials.renew()]);
      answer = await this.#send(path, request, onSend);
    }
    if (answer.ok) return answer;
    const text = await textOfBody(answer).catch(() => '');
    throw new ServerError(answer.status, parseJson(text) ?? text, answer.headers);
  }

  async #send(path: string, { body, headers: given, signal }: Outgoing, onSend?: () => void): Promise<Response> {
    const isMessagesApi = path.startsWith('/models')
      ? this.provider.name === 'Anthropic' || this.#api === 'messages'
      : path.startsWith(PATHS.messages);
    const headers = new Headers({
      ...(isMessagesApi && { 'anthropic-version': MESSAGES_VERSION }),
      ...(body && { 'content-type': 'application/json' }),
      ...given,
    });
    // An SDK puts a placeholder in these.
    for (const name of ['authorization', 'x-api-key']) headers.delete(name);
    const keyHeader = headers.get('anthropic-version') === MESSAGES_VERSION ? 'x-api-key' : 'authorization';
    for (const [name, value] of Object.entries(await this.credentials.headers(keyHeader))) headers.append(name, value);
    const { workspace } = this.credentials;
    if (workspace && (isMessagesApi || this.provider.name === 'Anthropic')) headers.set(WORKSPACE_HEADER, workspace);
    signal?.throwIfAborted();
    onSend?.();
    return this.#fetch(this.url + path, { method: body ? 'POST' : 'GET', body, headers: [...headers], signal });
  }
}

async function textOfBody({ body }: Response): Promise<string> {
  let text = '';
  for await (const piece of body?.pipeThrough(new TextDecoderStream()) ?? []) {
    text += piece;
    if (text.length > LARGEST_BODY) break;
  }
  return text;
}
