import type { ModelPrice } from '@pydantic/genai-prices';
import { withoutRouting } from '../providers.ts';
import { highest, type Rates, type RatesAt, scaled } from './rates.ts';

/** Past this many tokens, the whole request costs more. Contexts are kept below it unless `context-window` says otherwise. */
export const LONG_CONTEXT = 272_000;

function openAI(rates: Rates): RatesAt {
  return (input) => (input <= LONG_CONTEXT ? rates : { ...scaled(rates, 2), output: rates.output * 1.5 });
}

/** List prices of the models that are newer than the price library. */
const NEWEST = new Map<string, RatesAt>([
  ['gpt-6.3-astra', openAI({ input: 8, cached: 0.4, 'cache-write': 10, output: 40 })],
  ['gpt-6.2-astra', openAI({ input: 8, cached: 0.4, 'cache-write': 10, output: 40 })],
  ['gpt-6.2-sol', openAI({ input: 2, cached: 0.1, 'cache-write': 2.5, output: 10 })],
  ['gpt-6.1-terra', openAI({ input: 1, cached: 0.05, 'cache-write': 1.25, output: 5 })],
  ['gpt-6-luna', openAI({ input: 0.1, cached: 0.01, 'cache-write': 0.125, output: 0.5 })],
  ['claude-fable-5-2', () => ({ input: 8, cached: 0.2, 'cache-write': 10, output: 40 })],
  ['claude-opus-5-6', () => ({ input: 4, cached: 0.2, 'cache-write': 5, output: 20 })],
  ['claude-sonnet-5-6', () => ({ input: 2, cached: 0.1, 'cache-write': 2.5, output: 10 })],
  [
    'claude-haiku-5-5',
    (input) => scaled({ input: 0.1, cached: 0.01, 'cache-write': 0.125, output: 0.5 }, input > 100_000 ? 5 : 1),
  ],
  ['gemini-4-carbon', () => ({ input: 4, cached: 0.2, output: 20 })],
  ['gemini-4-neon', () => ({ input: 3, cached: 0.15, output: 15 })],
  ['gemini-4-hydrogen', () => ({ input: 1.5, cached: 0.075, output: 7.5 })],
]);

/** The price library's ids for those who make the models that `catalogue` holds. */
const MAKERS = ['openai', 'anthropic', 'google', 'x-ai', 'deepseek', 'mistral', 'moonshotai', 'zhipuai'];

/** The list price and the window of a model that is known by name. */
export async function lookUpModel(name: string, baseUrl: string): Promise<{ ratesAt?: RatesAt; window?: number }> {
  const model = withoutRouting(name);
  const bare = model.toLowerCase().replace(/^(?:\w+\.)?(?:openai|anthropic|google|models)[/.]|-\d{4}-\d\d-\d\d$/g, '');
  // Routers write Claude's version with a dot, and Anthropic adds a date with no dashes.
  const newest = NEWEST.get(bare) ?? NEWEST.get(bare.replace('.', '-').replace(/-\d{8}$/, ''));
  if (newest) return { ratesAt: newest, window: LONG_CONTEXT };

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
  const { id } = found.model;
  const matchesAnyEnding =
    calcPrice({ input_tokens: 1 }, `${id}-unheard-of`, { providerId: found.provider.id })?.model.id === id;
  if (matchesAnyEnding && isVariant(bare, id)) return { window: found.model.context_window };
  const ratesAt: RatesAt = (input, time) => ratesIn((priceAt(time) ?? found).model_price, input);
  return { ratesAt, window: found.model.context_window };
}

/** The library matches many names by their start, but `-fast` or `-ultra` after a known name may cost far more. */
function isVariant(name: string, known: string): boolean {
  const [, ending = ''] = name.replaceAll('.', '-').split(known.toLowerCase().replaceAll('.', '-'));
  return ending.split(/[-:@_]/).some((word) => !/^(?:v?\d*|latest|preview|exp|chat|instruct)$/.test(word));
}

/** Every known model, with the most that its maker has asked for it. */
async function catalogue(): Promise<[model: string, ratesAt: RatesAt][]> {
  const { findProvider } = await import('@pydantic/genai-prices');
  const models = MAKERS.flatMap((providerId) => findProvider({ providerId })?.models ?? []);
  const older = models.map(({ id, prices }): [string, RatesAt] => {
    const periods = Array.isArray(prices) ? prices.map((period) => period.prices) : [prices];
    return [id, (input) => highest(...periods.map((period) => ratesIn(period, input)))];
  });
  return [...NEWEST, ...older];
}

function ratesIn(prices: ModelPrice, input: number): Rates {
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
}

const BRAND =
  /(?<![a-z])(?:claude|gpt-oss|gpt|gemini|grok|deepseek|mistral|kimi|glm)(?![a-z]|\d[a-z]{2})|(?<=^|[/.])o(?=\d)/;
/** Words that tell the releases of one model apart. */
const RELEASE = /\d|^(?:latest|preview)$/;

/** A price for a model that has none: the dearest in its `family`, or with no family the dearest known. */
export async function assumedPrice(model: string): Promise<{ ratesAt: RatesAt; family?: string }> {
  const known = (await catalogue()).map(([name, ratesAt]) => ({ families: familiesOf(name), ratesAt }));
  const family = familiesOf(withoutRouting(model)).find((name) =>
    known.some(({ families }) => families.includes(name)),
  );
  const members = known.filter(({ families }) => family === undefined || families.includes(family));
  return { family, ratesAt: (input, time) => highest(...members.map(({ ratesAt }) => ratesAt(input, time))) };
}

/** The narrowest first: `us.anthropic.claude-sonnet-9-v1:0` is of `claude-sonnet`, and of `claude`. */
function familiesOf(model: string): string[] {
  const name = model.toLowerCase();
  const brand = BRAND.exec(name);
  if (!brand) return [];
  const words = name.slice(brand.index + brand[0].length).match(/[a-z\d]+/g) ?? [];
  return [[brand[0], ...words.filter((word) => !RELEASE.test(word))].join('-'), brand[0]];
}
