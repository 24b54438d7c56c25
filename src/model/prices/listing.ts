import * as z from 'zod';
import { fieldsOf } from '../lenient.ts';
import { withoutRouting } from '../providers.ts';
import type { ModelFacts } from './facts.ts';
import type { Rates, RatesAt } from './rates.ts';

/** An entry of a server's list of models. */
export interface ListedModel extends ModelFacts {
  /** The model's id, and then its aliases. */
  names: string[];
  shutdown?: string;
}

/** US dollars per million tokens. A higher figure is in some other unit. */
const HIGHEST_RATE = 1000;
const DAYS = ['sunday', 'monday', 'tuesday', 'wednesday', 'thursday', 'friday', 'saturday'];

const maybe = <Value>(schema: z.ZodType<Value>): z.ZodType<Value | undefined> => schema.optional().catch(undefined);
const size = maybe(z.int().min(256));
const rate = (factor: number): z.ZodType<number | undefined> =>
  maybe(
    z
      .union([z.number(), z.string().min(1).transform(Number)])
      .transform((price) => Number((price * factor).toPrecision(12)))
      .pipe(z.number().min(0).max(HIGHEST_RATE)),
  );
const perToken = rate(1e6);
const perMillion = rate(1);
const centsPer100Million = rate(1e-4);

const routerPrices = {
  prompt: perToken,
  completion: perToken,
  input_cache_read: perToken,
  input_cache_write: perToken,
};
const routerOverride = z.object({
  ...routerPrices,
  min_prompt_tokens: maybe(z.number()),
  utc_start: maybe(z.number()),
  utc_end: maybe(z.number()),
  utc_days: maybe(z.array(z.string())),
});

const entrySchema = z.object({
  id: z.string(),
  aliases: maybe(z.array(z.string())),
  shutdown_date: maybe(z.string()),
  // OpenRouter and Together
  pricing: maybe(
    z.object({
      ...routerPrices,
      request: perMillion,
      overrides: maybe(z.array(routerOverride)),
      input: perMillion,
      output: perMillion,
    }),
  ),
  context_length: size,
  top_provider: maybe(z.object({ context_length: size, max_completion_tokens: size })),
  architecture: maybe(z.object({ input_modalities: maybe(z.array(z.string())) })),
  // xAI
  prompt_text_token_price: centsPer100Million,
  cached_prompt_text_token_price: centsPer100Million,
  completion_text_token_price: centsPer100Million,
  prompt_text_token_price_long_context: centsPer100Million,
  cached_prompt_text_token_price_long_context: centsPer100Million,
  completion_text_token_price_long_context: centsPer100Million,
  long_context_threshold: size,
  // Anthropic
  max_input_tokens: size,
  max_tokens: size,
  capabilities: maybe(z.object({ image_input: z.object({ supported: z.boolean() }) })),
  // vLLM
  max_model_len: size,
  // Groq
  context_window: size,
  max_completion_tokens: size,
});
type Entry = z.output<typeof entrySchema>;

/** What cannot be read of an entry is left out, and so is an entry with no id. */
export function readListing(body: unknown): ListedModel[] {
  const entries = fieldsOf(body).data ?? body;
  return (Array.isArray(entries) ? entries : [])
    .flatMap((entry) => entrySchema.safeParse(entry).data ?? [])
    .map((entry) => ({
      names: [entry.id.replace(/^models\//, ''), ...(entry.aliases ?? [])],
      shutdown: entry.shutdown_date,
      ratesAt: [routerRates, xaiRates, togetherRates].map((read) => read(entry)).find(Boolean),
      window:
        entry.top_provider?.context_length ??
        entry.context_length ??
        entry.max_input_tokens ??
        entry.max_model_len ??
        entry.context_window,
      mostOutput: entry.top_provider?.max_completion_tokens ?? entry.max_tokens ?? entry.max_completion_tokens,
      takesImages: entry.architecture?.input_modalities?.includes('image') ?? entry.capabilities?.image_input.supported,
    }));
}

/** Ollama adds `:latest` to a name, and Anthropic lists a model under its date. */
export function findListed(listed: readonly ListedModel[], name: string): ListedModel | undefined {
  return (
    listed.find(({ names }) => names.includes(name)) ??
    listed.find(({ names }) => names[0]?.replace(/:latest$|-\d{8}$/, '') === withoutRouting(name))
  );
}

function ratesOf(input?: number, output?: number, others?: Partial<Rates>): Rates | undefined {
  return input === undefined || output === undefined ? undefined : { ...others, input, output };
}

function routerRates({ pricing }: Entry): RatesAt | undefined {
  const base = ratesOf(pricing?.prompt, pricing?.completion);
  if (!pricing || !base) return undefined;
  return (input, time) => {
    const layers = [pricing, ...(pricing.overrides ?? []).filter((override) => applies(override, input, time))];
    const last = (name: keyof typeof routerPrices): number | undefined =>
      layers.findLast((layer) => layer[name] !== undefined)?.[name];
    const others = { cached: last('input_cache_read'), 'cache-write': last('input_cache_write') };
    return ratesOf(last('prompt'), last('completion'), { ...others, request: pricing.request }) ?? base;
  };
}

/** Times of day are written as HHMM, and a span may run past midnight. */
function applies(override: z.output<typeof routerOverride>, input: number, time: number): boolean {
  const { min_prompt_tokens = -1, utc_start: start = 0, utc_end: end = 2400, utc_days: days = DAYS } = override;
  const date = new Date(time);
  const clock = date.getUTCHours() * 100 + date.getUTCMinutes();
  const isInSpan = start <= end ? clock >= start && clock < end : clock >= start || clock < end;
  return input > min_prompt_tokens && isInSpan && days.includes(DAYS[date.getUTCDay()] ?? '');
}

function xaiRates(entry: Entry): RatesAt | undefined {
  const usual = ratesOf(entry.prompt_text_token_price, entry.completion_text_token_price, {
    cached: entry.cached_prompt_text_token_price,
  });
  const long = ratesOf(entry.prompt_text_token_price_long_context, entry.completion_text_token_price_long_context, {
    cached: entry.cached_prompt_text_token_price_long_context,
  });
  return usual && ((input) => (long?.output && input >= (entry.long_context_threshold ?? Infinity) ? long : usual));
}

/** Other servers use the same names for a price per token, which would pass for next to nothing. */
function togetherRates({ pricing }: Entry): RatesAt | undefined {
  const rates = ratesOf(pricing?.input, pricing?.output);
  return rates && rates.output >= 0.01 ? () => rates : undefined;
}
