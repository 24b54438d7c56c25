import type { Usage } from './conversation.ts';

/** US dollars per million tokens. */
export interface Rates {
  input: number;
  output: number;
  cached?: number;
  'cache-write'?: number;
}

export interface ModelFacts {
  /** Absent for a model with no known price. */
  ratesAt?: (inputTokens: number) => Rates;
  window?: number;
  /** False where the model is known to take none. */
  takesImages?: boolean;
}

/** OpenAI's list prices. The price library lacks its newest models. */
const OPENAI: Record<string, Required<Rates>> = {
  'gpt-6.3-astra': { input: 8, cached: 0.4, 'cache-write': 10, output: 40 },
  'gpt-6.2-sol': { input: 2, cached: 0.1, 'cache-write': 2.5, output: 10 },
  'gpt-6.1-terra': { input: 1, cached: 0.05, 'cache-write': 1.25, output: 5 },
  'gpt-6-luna': { input: 0.1, cached: 0.01, 'cache-write': 0.125, output: 0.5 },
};
/** Past this, the whole request costs more. Contexts are kept below it unless `context-window` says otherwise. */
export const LONG_CONTEXT = 272_000;

export async function factsAbout(model: string, baseUrl: string, stated?: Rates): Promise<ModelFacts> {
  const listed = OPENAI[model.toLowerCase().replace(/^openai\/|-\d{4}-\d\d-\d\d$/g, '')];
  const known = listed
    ? { ratesAt: (input: number) => tiered(listed, input), window: LONG_CONTEXT }
    : await lookUp(model, baseUrl);
  return stated ? { ...known, ratesAt: () => stated } : known;
}

function tiered(rates: Required<Rates>, input: number): Rates {
  if (input <= LONG_CONTEXT) return rates;
  return {
    input: rates.input * 2,
    cached: rates.cached * 2,
    'cache-write': rates['cache-write'] * 2,
    output: rates.output * 1.5,
  };
}

async function lookUp(model: string, baseUrl: string): Promise<ModelFacts> {
  const { calcPrice, findProvider } = await import('@pydantic/genai-prices');
  const provider = findProvider({ providerApiUrl: baseUrl });
  const found = calcPrice({ input_tokens: 1 }, model, provider ? { providerId: provider.id } : {});
  if (!found) return {};
  const ratesAt = (input: number): Rates => {
    const rate = (name: string): number | undefined => {
      const price = found.model_price[name];
      return typeof price === 'object'
        ? (price.tiers.findLast(({ start }) => input > start)?.price ?? price.base)
        : price;
    };
    return {
      input: rate('input_mtok') ?? 0,
      output: rate('output_mtok') ?? 0,
      cached: rate('cache_read_mtok'),
      'cache-write': rate('cache_write_mtok'),
    };
  };
  return { ratesAt, window: found.model.context_window };
}

export function costOf({ input, cached, cacheWritten, output }: Usage, rates: Rates): number {
  const plain = input - cached - cacheWritten;
  const read = cached * (rates.cached ?? rates.input);
  const written = cacheWritten * (rates['cache-write'] ?? rates.input);
  return (plain * rates.input + read + written + output * rates.output) / 1e6;
}

/** The cache may miss, and all of the input may then be written to it. */
export function worstCost(input: number, output: number, rates: Rates): number {
  return (input * Math.max(rates.input, rates['cache-write'] ?? 0, rates.cached ?? 0) + output * rates.output) / 1e6;
}
