import type { IncomingHttpHeaders } from 'node:http';
import type { Dialect } from '../dialect.ts';
import { type Fields, fieldsOf, textOf } from '../lenient.ts';
import type { Api } from '../providers.ts';
import { PATHS } from '../server.ts';
import { clientTools, pricedInput, unpriced } from './input.ts';

/** What the proxy needs to know of one model API. */
export interface Route {
  api: Api;
  /** The fields that cost no more than their tokens. No other is passed on. */
  fields: Record<string, (value: unknown) => unknown>;
  /** Where the server counts a request's tokens for free, and the fields that it takes there. */
  counter?: { path: string; fields: string[] };
  capped(body: Fields, maxOutput: number, dialect: Dialect): Fields;
}

const CAPS = ['max_tokens', 'max_completion_tokens', 'max_output_tokens'];
/** Without these fields a request would mean something else, so it is refused and not sent without them. */
const STORED = ['previous_response_id', 'conversation', 'prompt'];
/** Anthropic's betas that leave the price alone. A longer context or a faster mode does not. */
const BETA =
  /^(?:claude-code|effort|per-turn-control|context-management|structured-outputs|fine-grained-tool-streaming|token-efficient-tools|prompt-caching|interleaved-thinking|thinking-[a-z-]+)-[\d-]+$/;

function unchanged(...names: string[]): Route['fields'] {
  return Object.fromEntries(names.map((name) => [name, (value: unknown) => value]));
}

function only(...names: string[]): (value: unknown) => unknown {
  return (value) => pick(fieldsOf(value), unchanged(...names));
}

function pick(given: Fields, fields: Route['fields']): Fields {
  const known = Object.entries(fields).filter(([name]) => given[name] !== undefined && given[name] !== null);
  return Object.fromEntries(known.map(([name, read]) => [name, read(given[name])]));
}

const COMMON = { ...unchanged('stream', 'tool_choice', 'temperature', 'top_p', 'metadata'), tools: clientTools };
const OPENAI = { ...COMMON, ...unchanged('parallel_tool_calls', 'prompt_cache_key', 'store', 'user') };

const ROUTES: Route[] = [
  {
    api: 'chat',
    fields: {
      ...OPENAI,
      ...unchanged('reasoning_effort', 'response_format', 'verbosity', 'stop', 'seed', 'cache_control'),
      ...unchanged('top_k', 'frequency_penalty', 'presence_penalty', 'repetition_penalty', 'enable_thinking'),
      messages: pricedInput,
      reasoning: only('effort', 'enabled', 'exclude'),
      thinking: only('type'),
    },
    capped: (body, maxOutput, { capField }) => ({
      ...body,
      [capField]: maxOutput,
      stream_options: body.stream ? { include_usage: true } : undefined,
    }),
  },
  {
    api: 'responses',
    fields: {
      ...OPENAI,
      ...unchanged('instructions', 'include', 'text', 'truncation'),
      input: pricedInput,
      reasoning: only('effort', 'summary', 'context'),
    },
    counter: {
      path: '/responses/input_tokens',
      fields: ['model', 'instructions', 'input', 'tools', 'text', 'reasoning'],
    },
    capped: (body, maxOutput) => ({ ...body, max_output_tokens: maxOutput }),
  },
  {
    api: 'messages',
    fields: {
      ...COMMON,
      ...unchanged('top_k', 'stop_sequences', 'cache_control'),
      system: pricedInput,
      messages: pricedInput,
      thinking: only('type', 'budget_tokens', 'display'),
      output_config: only('effort', 'format'),
    },
    counter: { path: '/messages/count_tokens', fields: ['model', 'system', 'messages', 'tools', 'thinking'] },
    capped: (body, maxOutput) => ({
      ...body,
      max_tokens: maxOutput,
      thinking: thinkingWithin(body.thinking, maxOutput),
    }),
  },
];

export function routeAt(path: string): Route | undefined {
  return ROUTES.find(({ api }) => PATHS[api] === path);
}

/** The request with the configured model, whose prices are the ones being charged, and nothing that could outrun its cap. */
export function boundRequest(route: Route, bytes: Buffer, model: string): { body: Fields; output?: number } {
  const given = fieldsOf(JSON.parse(bytes.toString(), withShortCache));
  const stored = STORED.find((name) => given[name]);
  if (stored) throw unpriced(`\`${stored}\``);
  const output = CAPS.map((name) => Number(given[name])).find((cap) => cap >= 1);
  return { body: { model, ...pick(given, route.fields) }, output };
}

export function passedHeaders(headers: IncomingHttpHeaders): Record<string, string> {
  const version = textOf(headers['anthropic-version']);
  const betas = textOf(headers['anthropic-beta'])
    .split(/\s*,\s*/)
    .filter((beta) => BETA.test(beta));
  return { ...(version && { 'anthropic-version': version }), ...(betas[0] && { 'anthropic-beta': betas.join() }) };
}

/** A longer cache lifetime costs more than the write rate. */
function withShortCache(key: string, value: unknown): unknown {
  const isMark = key === 'cache_control' || key === 'prompt_cache_breakpoint';
  return isMark && value ? { ...fieldsOf(value), ttl: undefined } : value;
}

/** Anthropic wants a thinking budget of at least 1,024 tokens, and below the cap. */
function thinkingWithin(thinking: unknown, maxOutput: number): unknown {
  const { budget_tokens: budget } = (thinking ?? {}) as { budget_tokens?: number };
  if (budget === undefined || budget < maxOutput) return thinking;
  return maxOutput >= 2048 ? { type: 'enabled', budget_tokens: Math.floor(maxOutput / 2) } : undefined;
}
