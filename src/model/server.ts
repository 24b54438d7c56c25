import OpenAI from 'openai';
import { fetchWithin } from '../net/fetch.ts';
import type { Clock } from '../time/clock.ts';
import { sendChat } from './chat.ts';
import type { Reply } from './conversation.ts';
import type { Dialect, ModelRequest } from './request.ts';
import { sendResponses } from './responses.ts';

/** How long a server may send nothing. A model on a CPU can take this long to read a prompt. */
const SILENCE_MS = { hosted: 5 * 60_000, other: 20 * 60_000 };

export interface Server {
  readonly url: string;
  readonly hasKey: boolean;
  readonly dialect: Dialect;
  send(request: ModelRequest): Promise<Reply>;
  /** A request that is already in the server's own form. It is not metered here. */
  forward(path: string, body: object, headers: Record<string, string>, signal: AbortSignal): Promise<Response>;
  /** Costs nothing. */
  listModels(): Promise<{ id: string; shutdown_date?: string | null }[]>;
}

export function connect(
  url: string,
  apiKey: string | undefined,
  api: 'auto' | 'responses' | 'chat',
  clock: Clock,
): Server {
  const { hostname } = new URL(url);
  const isOpenAI = /(?:^|\.)(?:api\.openai\.com|(?:openai|cognitiveservices|services\.ai)\.azure\.com)$/.test(hostname);
  const dialect: Dialect = {
    isOpenAI,
    isOpenRouter: hostname === 'openrouter.ai',
    // DeepSeek and Ollama ignore the newer field without a word, which would leave the output uncapped.
    capField: isOpenAI ? 'max_completion_tokens' : 'max_tokens',
  };
  const silence = clock.realTimeout(isOpenAI ? SILENCE_MS.hosted : SILENCE_MS.other);
  const fetch = fetchWithin(silence);
  const client = new OpenAI({
    baseURL: url,
    apiKey: apiKey ?? 'none',
    // The SDK would retry billing errors, and its retries would not be charged to the budget.
    maxRetries: 0,
    timeout: silence,
    logLevel: 'off',
    fetch,
  });
  const keyHeader = (path: string): Record<string, string> =>
    path.startsWith('/messages') ? { 'x-api-key': apiKey ?? 'none' } : { authorization: `Bearer ${apiKey ?? 'none'}` };
  const usesResponses = api === 'responses' || (api === 'auto' && isOpenAI);
  return {
    url,
    hasKey: apiKey !== undefined,
    dialect,
    send: (request) => (usesResponses ? sendResponses(client, request) : sendChat(client, request, dialect)),
    forward: (path, body, headers, signal) =>
      fetch(url.replace(/\/$/, '') + path, {
        method: 'POST',
        body: JSON.stringify(body),
        headers: { ...headers, 'content-type': 'application/json', ...keyHeader(path) },
        signal,
      }),
    listModels: async () => {
      const headers =
        hostname === 'api.anthropic.com' ? { ...keyHeader('/messages'), 'anthropic-version': '2023-06-01' } : {};
      return (await client.get<{ data?: { id: string }[] }>('/models', { headers, timeout: 20_000 })).data ?? [];
    },
  };
}
