import { setFlagsFromString } from 'node:v8';
import { EnvHttpProxyAgent, fetch } from 'undici';

// undici parses HTTP in WebAssembly. Optimising that takes 20 MB and a core for a moment, and waiting on a model gains nothing by it.
setFlagsFromString('--liftoff-only');

/** A `fetch` that honours the proxy variables, and gives up on a server that is silent for so long. */
export function fetchWithin(silenceMs: number): typeof globalThis.fetch {
  const dispatcher = new EnvHttpProxyAgent({ headersTimeout: silenceMs, bodyTimeout: silenceMs });
  return ((url: string, options: object) =>
    fetch(url, { ...options, dispatcher })) as unknown as typeof globalThis.fetch;
}
