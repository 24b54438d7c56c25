import type { Conversation } from '../conversation.ts';
import type { Dialect } from '../dialect.ts';
import { fieldsOf, parseJson } from '../lenient.ts';
import type { Meter } from '../metering/meter.ts';
import type { Api } from '../providers.ts';
import type { Server } from '../server.ts';

export interface ModelRequest {
  model: string;
  conversation: Conversation;
  dialect: Dialect;
  maxOutput: number;
  /** Fields that hold the call to its price. */
  pins: object;
  effort?: string;
  /** Stable for a goal, so that its requests reach the same cache. */
  cacheKey: string;
  hasLongCache: boolean;
  signal: AbortSignal;
}

/** What both SDKs are made with. */
export interface ClientOptions {
  apiKey: string;
  baseURL: string;
  fetch: typeof fetch;
  maxRetries: number;
  timeout: number;
  logLevel: 'off';
}

/** An SDK writes the request and reads the events. The address, the key, time limits and retries are ours. */
export function clientFor(server: Server, api: Api, meter: Meter): ClientOptions {
  return {
    apiKey: 'placeholder',
    baseURL: server.url,
    // The SDK's retries would not be charged to the budget.
    maxRetries: 0,
    timeout: 2 ** 31 - 1,
    logLevel: 'off',
    fetch: async (_url, { body, headers, signal } = {}) => {
      const request = { body: body as string, headers: Object.fromEntries(new Headers(headers)), signal };
      const { type, text } = await server.call(api, request, meter);
      const bytes = ReadableStream.from(text).pipeThrough(new TextEncoderStream());
      return new Response(bytes, { headers: { 'content-type': type } });
    },
  };
}

/** The stream ended without the reply's end. */
export class BrokenStream extends Error {
  constructor() {
    super('The reply broke off before its end.');
  }
}

/** Some servers send a call's arguments already parsed. */
export function argumentsText(given: unknown): string {
  return typeof given === 'string' ? given : given ? JSON.stringify(given) : '';
}

/** Servers that render the history through a template fail on a call whose arguments do not parse. */
export function replayableArguments(text: string): string {
  const value = parseJson(text);
  return fieldsOf(value) === value ? text : '{}';
}
