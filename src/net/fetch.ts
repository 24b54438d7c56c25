import { EnvHttpProxyAgent, fetch } from 'undici';

/** A `fetch` that honours the proxy variables, and gives up on a server that is silent for so long. */
export function fetchWithin(silenceMs: number): typeof globalThis.fetch {
  const dispatcher = new EnvHttpProxyAgent({ headersTimeout: silenceMs, bodyTimeout: silenceMs });
  return ((url: string, options: object) =>
    fetch(url, { ...options, dispatcher })) as unknown as typeof globalThis.fetch;
}
