import { type Fields, fieldsOf, itemsOf, textOf } from '../lenient.ts';
import type { Api } from '../providers.ts';

/** What one event of a stream, or one whole answer, means for the bill. */
export interface BilledEvent {
  /** A piece of output. */
  delta?: string;
  /** Finished output, which may repeat the pieces that came before it. */
  whole?: string;
  /** The model has begun, though what it writes may be hidden. */
  hasBegun?: boolean;
  usage?: Fields;
  /** Why the reply ended, in the API's own word. */
  ending?: string;
  /** The server's reason for an ending. */
  explanation?: string;
  error?: unknown;
}

export function readEvent(api: Api, data: unknown): BilledEvent {
  const event = fieldsOf(Array.isArray(data) ? data[0] : data);
  const isError = event.error || event.type === 'error' || event.object === 'error';
  return { ...(isError && { error: event }), ...READERS[api](event) };
}

const READERS: Record<Api, (event: Fields) => BilledEvent> = {
  chat({ choices, usage, service_tier }) {
    const [{ delta, message, finish_reason, error } = {}] = itemsOf(choices);
    const { content, refusal, reasoning, reasoning_content, reasoning_details, tool_calls } = fieldsOf(
      delta ?? message,
    );
    // The same thinking can come under each of its names.
    const thinking = outputIn(reasoning_content) || outputIn(reasoning) || outputIn(reasoning_details);
    return {
      delta: thinking + outputIn([content, refusal, tool_calls]),
      hasBegun: itemsOf(reasoning_details).length > 0,
      usage: { service_tier, ...fieldsOf(usage) },
      ending: textOf(finish_reason),
      ...(error ? { error } : {}),
    };
  },

  responses(event) {
    const { type, delta, item } = event;
    const { usage, error, status, output, service_tier, incomplete_details } = fieldsOf(event.response ?? event);
    const ending = /^(?:response\.)?(completed|incomplete|failed)$/.exec(textOf(type ?? status))?.[1];
    return {
      delta: textOf(delta),
      whole: outputIn(type === 'response.output_item.done' ? item : type === undefined && output),
      hasBegun: item !== undefined,
      usage: ending ? { service_tier, ...fieldsOf(usage) } : undefined,
      ending: textOf(fieldsOf(incomplete_details).reason) || ending,
      ...(ending === 'failed' && { error: error ?? {} }),
    };
  },

  messages(event) {
    const { delta, content_block, content, message, usage } = event;
    const { stop_reason, stop_details } = fieldsOf(delta ?? event);
    const { category, explanation } = fieldsOf(stop_details);
    // The output that the first event reports is a placeholder.
    const opening = { ...fieldsOf(fieldsOf(message).usage), output_tokens: undefined };
    return {
      delta: outputIn([delta, content_block, content]),
      hasBegun: content_block !== undefined,
      usage: message ? opening : fieldsOf(usage),
      ending: textOf(stop_reason),
      explanation: [category, explanation].map(textOf).filter(Boolean).join(': '),
    };
  },
};

/** The fields that hold what a model wrote, as against ids, types and signatures. */
const WRITTEN = ['text', 'thinking', 'summary', 'refusal', 'content', 'function', 'arguments', 'input', 'partial_json'];

function outputIn(value: unknown): string {
  if (Array.isArray(value)) return value.map(outputIn).join('');
  if (typeof value !== 'object' || value === null) return textOf(value);
  return WRITTEN.map((name) => outputIn((value as Fields)[name])).join('');
}
