import { EnvHttpProxyAgent, fetch } from 'undici';

/** A `fetch` that honours the proxy variables, and gives up on a server that is silent for `silenceMs`. */
export function fetchWithin(silenceMs: number): typeof globalThis.fetch {
  const dispatcher = new EnvHttpProxyAgent({ headersTimeout: silenceMs, bodyTimeout: silenceMs });
  return ((url: string, options: object) =>
    fetch(url, { ...options, dispatcher })) as unknown as typeof globalThis.fetch;
}

export class BodyTooLarge extends Error {}

/** Reading a body fails once it is past `largest` bytes. They are counted unpacked, and whatever the headers say. */
export function withLargestBody(send: typeof globalThis.fetch, largest: number): typeof globalThis.fetch {
  return async (url, options) => {
    const response = await send(url, options);
    if (!response.body) return response;
    let size = 0;
    const counter = new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, output) {
        size += chunk.length;
        if (size > largest) throw new BodyTooLarge(`The answer is over ${largest / 2 ** 20} MB.`);
        output.enqueue(chunk);
      },
    });
    const { status, statusText, headers } = response;
    return new Response(response.body.pipeThrough(counter), { status, statusText, headers: [...headers] });
  };
}
