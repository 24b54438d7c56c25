import type { Usage } from '../conversation.ts';

/** US dollars per million tokens. */
export interface Rates {
  input: number;
  output: number;
  cached?: number;
  'cache-write'?: number;
  /** US dollars for each call. */
  request?: number;
}

/** A price can depend on the size of the input, and on the time of day. */
export type RatesAt = (inputTokens: number, time: number) => Rates;

export function costOf({ input, cached, cacheWritten, output }: Usage, rates: Rates): number {
  const full = withDefaults(rates);
  const plain = input - cached - cacheWritten;
  const tokens = plain * full.input + cached * full.cached + cacheWritten * full['cache-write'] + output * full.output;
  return tokens / 1e6 + full.request;
}

/** The cache may miss, and all of the input may then be written to it. */
export function worstCost(input: number, output: number, rates: Rates): number {
  const full = withDefaults(rates);
  return (input * Math.max(full.input, full['cache-write'], full.cached) + output * full.output) / 1e6 + full.request;
}

export function scaled(rates: Rates, factor: number): Rates {
  return combined([rates], (rate) => rate * factor);
}

export function highest(...all: Rates[]): Rates {
  return combined(all, Math.max);
}

function combined(all: Rates[], combine: (...rates: number[]) => number): Required<Rates> {
  const rate = (name: keyof Rates): number => combine(...all.map((rates) => withDefaults(rates)[name]));
  return {
    input: rate('input'),
    output: rate('output'),
    cached: rate('cached'),
    'cache-write': rate('cache-write'),
    request: rate('request'),
  };
}

function withDefaults(rates: Rates): Required<Rates> {
  const { input, output, cached = input, 'cache-write': written = input, request = 0 } = rates;
  return { input, output, cached, 'cache-write': written, request };
}
