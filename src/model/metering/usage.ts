import * as z from 'zod';
import type { Usage } from '../conversation.ts';
import type { Fields } from '../lenient.ts';
import type { Api } from '../providers.ts';

/** What a server says of a call. A figure that is missing or malformed is NaN, which no range holds. */
export interface UsageReport extends Usage {
  /** Gemini and xAI count thinking only here. */
  total: number;
  /** In US dollars. */
  cost: number;
  /** What the service tier or the region multiplies the price by. */
  markup: number;
}

/** What we know of a call ourselves, in tokens. */
export type Bounds = Record<'input' | 'output', { least: number; most: number }>;

/** A server's own prompt can add to a request, but not without end. */
const HIDDEN_INPUT = 8192;
/** No model writes more in one reply. */
const LONGEST_REPLY = 1_000_000;
const TICKS_PER_DOLLAR = 1e10;

const count = z.int().nonnegative().catch(Number.NaN);
/** For a count that is left out when it is zero. */
const extra = z
  .int()
  .nonnegative()
  .nullish()
  .catch(Number.NaN)
  .transform((value) => value ?? 0);
const dollars = z.number().nonnegative().catch(Number.NaN);
const details = z.object({ cached_tokens: count, cache_write_tokens: count }).optional().catch(undefined);
const word = z.string().catch('');

const charges = z
  .object({
    // Perplexity's is an object.
    cost: z.union([z.object({ total_cost: dollars }).transform(({ total_cost }) => total_cost), dollars]),
    cost_in_usd_ticks: dollars,
    is_byok: z.boolean().catch(false),
    cost_details: z.object({ upstream_inference_cost: dollars }).optional().catch(undefined),
    service_tier: word,
    speed: word,
    inference_geo: word,
  })
  .transform(({ cost, cost_in_usd_ticks, is_byok, cost_details, service_tier, speed, inference_geo }) => ({
    // With the user's own provider key, OpenRouter's `cost` is only its fee.
    cost: is_byok
      ? (cost || 0) + (cost_details?.upstream_inference_cost ?? Number.NaN)
      : cost || cost_in_usd_ticks / TICKS_PER_DOLLAR,
    markup: (/^(?:priority|fast)$/.test(service_tier) || speed === 'fast' ? 2 : 1) * (inference_geo === 'us' ? 1.1 : 1),
  }));

const COUNTS: Record<Api, z.ZodType<Omit<UsageReport, 'cost' | 'markup'>>> = {
  chat: z
    .object({
      prompt_tokens: count,
      completion_tokens: count,
      total_tokens: extra,
      prompt_tokens_details: details,
      prompt_cache_hit_tokens: count,
    })
    .transform((usage) => ({
      input: usage.prompt_tokens,
      cached: usage.prompt_tokens_details?.cached_tokens || usage.prompt_cache_hit_tokens,
      cacheWritten: usage.prompt_tokens_details?.cache_write_tokens ?? Number.NaN,
      output: usage.completion_tokens,
      total: usage.total_tokens,
    })),
  responses: z
    .object({ input_tokens: count, output_tokens: count, total_tokens: extra, input_tokens_details: details })
    .transform((usage) => ({
      input: usage.input_tokens,
      cached: usage.input_tokens_details?.cached_tokens ?? 0,
      cacheWritten: usage.input_tokens_details?.cache_write_tokens ?? Number.NaN,
      output: usage.output_tokens,
      total: usage.total_tokens,
    })),
  messages: z
    .object({
      input_tokens: count,
      output_tokens: count,
      cache_read_input_tokens: extra,
      cache_creation_input_tokens: extra,
    })
    .transform((usage) => ({
      input: usage.input_tokens + usage.cache_read_input_tokens + usage.cache_creation_input_tokens,
      cached: usage.cache_read_input_tokens,
      cacheWritten: usage.cache_creation_input_tokens,
      output: usage.output_tokens,
      total: 0,
    })),
};

export function readReport(api: Api, usage: Fields): UsageReport {
  return { ...COUNTS[api].parse(usage), ...charges.parse(usage) };
}

/** Half of the least leaves room for a tokenizer that merges words, or a template that drops old ones. */
export function isBelievableInput(tokens: number, { least, most }: Bounds['input']): boolean {
  return tokens > least / 2 && tokens <= most * 2 + HIDDEN_INPUT;
}

/** The report, with our own bound in place of each figure that cannot be believed. */
export function usageWithin(report: UsageReport, bounds: Bounds): { usage: Usage; isReported: boolean } {
  const hasInput = isBelievableInput(report.input, bounds.input);
  const input = hasInput ? report.input : bounds.input.most;
  const cached = hasInput && report.cached <= input ? report.cached : 0;
  const cacheWritten = hasInput && report.cacheWritten <= input - cached ? report.cacheWritten : input - cached;
  const stated = Math.max(report.output, report.total - input);
  // Without the input, the total cannot say how much thinking there was.
  const isKnown = hasInput || report.total === 0;
  const hasOutput = isKnown && report.output > bounds.output.least / 2 && stated <= LONGEST_REPLY;
  return {
    usage: { input, cached, cacheWritten, output: hasOutput ? stated : bounds.output.most },
    isReported: hasInput && hasOutput,
  };
}
