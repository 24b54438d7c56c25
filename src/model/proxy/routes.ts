import { chatUsage } from '../chat.ts';
import type { Usage } from '../conversation.ts';
import type { Dialect } from '../request.ts';
import { responsesUsage } from '../responses.ts';

export type Body = Record<string, unknown>;

/** What the proxy needs to know of one model API. */
export interface Route {
  /** Where the server counts a request's tokens for free, and the fields that it takes there. */
  counter?: { path: string; fields: string[] };
  capped(body: Body, maxOutput: number, dialect: Dialect): Body;
  /** The usage, from every part of the answer that reported any. Nothing, if the answer broke off. */
  usage(reports: readonly Body[]): Usage | undefined;
}

/** Fields that raise the price, or add work on the server that no output cap covers. */
const UNBOUNDED = new Set([
  ...[
    'n',
    'best_of',
    'service_tier',
    'speed',
    'inference_geo',
    'prompt_cache_options',
    'prompt_cache_retention',
    'background',
  ],
  ...[
    'web_search_options',
    'mcp_servers',
    'container',
    'context_management',
    'models',
    'plugins',
    'prediction',
    'audio',
    'modalities',
  ],
]);
const CAPS = ['max_tokens', 'max_completion_tokens', 'max_output_tokens'];
const CLIENT_TOOLS = new Set([undefined, 'function', 'custom', 'namespace', 'local_shell', 'apply_patch']);
/** Input whose size the request's own bytes do not show. */
const UNSEEN =
  /"(?:file_id|file_url|file_data)":"|"image_url":(?:\{"url":)?"http|"source":\{"type":"url"|"type":"item_reference"|"media_type":"application\/pdf"/;

export const routes: Record<string, Route | undefined> = {
  '/chat/completions': {
    capped: (body, maxOutput, { capField }) => ({
      ...body,
      [capField]: maxOutput,
      stream_options: body.stream ? { include_usage: true } : undefined,
    }),
    usage: (reports) => lastWith(reports, 'prompt_tokens', chatUsage),
  },
  '/responses': {
    counter: {
      path: '/responses/input_tokens',
      fields: ['model', 'instructions', 'input', 'tools', 'text', 'reasoning'],
    },
    capped: (body, maxOutput) => ({ ...body, max_output_tokens: maxOutput }),
    usage: (reports) => lastWith(reports, 'input_tokens', responsesUsage),
  },
  '/messages': {
    counter: { path: '/messages/count_tokens', fields: ['model', 'system', 'messages', 'tools', 'thinking'] },
    capped: (body, maxOutput) => ({
      ...body,
      max_tokens: maxOutput,
      thinking: thinkingWithin(body.thinking, maxOutput),
    }),
    usage: messagesUsage,
  },
};

function outputAskedFor(body: Body): number | undefined {
  return CAPS.map((name) => Number(body[name])).find((cap) => cap >= 1);
}

/** The request with the configured model, whose prices are the ones being charged, and nothing that could outrun its cap. */
export function bounded(bytes: Buffer, model: string): { body: Body; output?: number } | { refusal: string } {
  // A longer cache lifetime costs more than the write rate.
  const given = JSON.parse(bytes.toString(), (key, value: unknown) =>
    key === 'cache_control' && value ? { type: 'ephemeral' } : value,
  ) as Body;
  const isStored = given.previous_response_id || given.conversation || given.prompt;
  if (isStored || UNSEEN.test(JSON.stringify(given.messages ?? given.input ?? '')))
    return {
      refusal: 'Send the whole input in the request: stored, linked and PDF input cannot be priced in advance.',
    };
  const kept = Object.entries(given).filter(([name]) => !UNBOUNDED.has(name) && !CAPS.includes(name));
  // Codex sends its tools as an item of the input.
  const input = Array.isArray(given.input) ? given.input.map(withClientTools) : given.input;
  return { body: withClientTools({ ...Object.fromEntries(kept), model, input }), output: outputAskedFor(given) };
}

function withClientTools(holder: Body): Body {
  if (!Array.isArray(holder.tools)) return holder;
  const tools = holder.tools as { type?: string; execution?: string }[];
  return { ...holder, tools: tools.filter(({ type, execution }) => CLIENT_TOOLS.has(type) || execution === 'client') };
}

function lastWith<Report>(reports: readonly Body[], field: string, read: (report: Report) => Usage): Usage | undefined {
  const report = reports.findLast((candidate) => candidate[field]);
  return report && read(report as Report);
}

/** Anthropic wants a thinking budget of at least 1,024 tokens, and below the cap. */
function thinkingWithin(thinking: unknown, maxOutput: number): unknown {
  const { budget_tokens: budget } = (thinking ?? {}) as { budget_tokens?: number };
  if (budget === undefined || budget < maxOutput) return thinking;
  return maxOutput >= 2048 ? { type: 'enabled', budget_tokens: Math.floor(maxOutput / 2) } : undefined;
}

/** The input is reported first and the output last, and `input_tokens` leaves out the cache. */
function messagesUsage(reports: readonly Body[]): Usage | undefined {
  const most = (name: string): number => Math.max(0, ...reports.map((report) => Number(report[name] ?? 0)));
  const [cached, cacheWritten] = [most('cache_read_input_tokens'), most('cache_creation_input_tokens')];
  const input = most('input_tokens') + cached + cacheWritten;
  return input > 0 && reports.at(-1)?.isOpening !== true
    ? { input, cached, cacheWritten, output: most('output_tokens') }
    : undefined;
}

/** The usage that one event of a stream, or a whole answer, reports. */
export function reportIn(json: string): Body[] {
  if (!json.includes('"usage"')) return [];
  const { usage, response, message } = JSON.parse(json) as {
    usage?: Body;
    response?: { usage?: Body };
    message?: { usage?: Body };
  };
  const report = usage ?? response?.usage ?? (message?.usage && { ...message.usage, isOpening: true });
  return report ? [report] : [];
}
