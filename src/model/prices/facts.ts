import { providerAt } from '../providers.ts';
import { type Rates, type RatesAt, scaled } from './rates.ts';

export interface ModelFacts {
  /** Absent for a model with no known price. */
  ratesAt?: RatesAt;
  window?: number;
  /** The highest output cap that it takes. */
  mostOutput?: number;
  /** False where the model is known to take none. */
  takesImages?: boolean;
}

/** Past this, the whole request costs more. Contexts are kept below it unless `context-window` says otherwise. */
export const LONG_CONTEXT = 272_000;

function openAI(rates: Rates): RatesAt {
  return (input) => (input <= LONG_CONTEXT ? rates : { ...scaled(rates, 2), output: rates.output * 1.5 });
}

/** List prices of the models that are newer than the price library. */
const NEWEST = new Map<string, RatesAt>([
  ['gpt-6.3-astra', openAI({ input: 8, cached: 0.4, 'cache-write': 10, output: 40 })],
  ['gpt-6.2-sol', openAI({ input: 2, cached: 0.1, 'cache-write': 2.5, output: 10 })],
  ['gpt-6.1-terra', openAI({ input: 1, cached: 0.05, 'cache-write': 1.25, output: 5 })],
  ['gpt-6-luna', openAI({ input: 0.1, cached: 0.01, 'cache-write': 0.125, output: 0.5 })],
  ['claude-fable-5-2', () => ({ input: 8, cached: 0.2, 'cache-write': 10, output: 40 })],
  ['claude-opus-5-6', () => ({ input: 4, cached: 0.2, 'cache-write': 5, output: 20 })],
  [
    'claude-haiku-5-5',
    (input) => scaled({ input: 0.1, cached: 0.01, 'cache-write': 0.125, output: 0.5 }, input > 100_000 ? 5 : 1),
  ],
]);

/** The `prices` setting outranks the server's list, and that outranks the built-in one. */
export async function factsAbout(
  model: string,
  baseUrl: string,
  { stated, listed = {} }: { stated?: Rates; listed?: ModelFacts } = {},
): Promise<ModelFacts> {
  const builtIn = await builtInFacts(model, baseUrl);
  // Gateways list a price of zero for a model that nobody has entered one for.
  const isFree = listed.ratesAt?.(0, 0).output === 0;
  const ratesAt = isFree ? (builtIn.ratesAt ?? listed.ratesAt) : (listed.ratesAt ?? builtIn.ratesAt);
  return { ...listed, window: listed.window ?? builtIn.window, ratesAt: stated ? () => stated : ratesAt };
}

async function builtInFacts(model: string, baseUrl: string): Promise<ModelFacts> {
  const bare = model.toLowerCase().replace(/^(?:\w+\.)?(?:openai|anthropic)[/.]|-\d{4}-\d\d-\d\d$/g, '');
  const newest = NEWEST.get(bare);
  const { ratesAt, window } = newest ? { ratesAt: newest, window: LONG_CONTEXT } : await lookUp(model, bare, baseUrl);
  const { regionalMarkup } = providerAt(baseUrl);
  return { window, ratesAt: ratesAt && ((input, time) => scaled(ratesAt(input, time), regionalMarkup)) };
}

async function lookUp(model: string, bare: string, baseUrl: string): Promise<ModelFacts> {
  const { calcPrice, findProvider } = await import('@pydantic/genai-prices');
  const providerId = findProvider({ providerApiUrl: baseUrl })?.id;
  const priceAt = (time: number): ReturnType<typeof calcPrice> => {
    const timestamp = new Date(time);
    return (
      calcPrice({ input_tokens: 1 }, model, { providerId, timestamp }) ??
      calcPrice({ input_tokens: 1 }, bare, { timestamp })
    );
  };
  const found = priceAt(Date.now());
  if (!found) return {};
  const ratesAt: RatesAt = (input, time) => {
    const prices = (priceAt(time) ?? found).model_price;
    const rate = (name: string): number | undefined => {
      const price = prices[name];
      return typeof price === 'object'
        ? (price.tiers.findLast(({ start }) => input > start)?.price ?? price.base)
        : price;
    };
    return {
      input: rate('input_mtok') ?? 0,
      output: rate('output_mtok') ?? 0,
      cached: rate('cache_read_mtok'),
      'cache-write': rate('cache_write_mtok'),
      request: (rate('requests_kcount') ?? 0) / 1000,
    };
  };
  return { ratesAt, window: found.model.context_window };
}
