import OpenAI from 'openai';
import type { Message, Reply, Usage } from './conversation.ts';
import { dataUrl } from './images.ts';
import { BrokenStream, type ModelRequest, replayableArguments } from './request.ts';

type Item = OpenAI.Responses.ResponseOutputItem;
type Input = OpenAI.Responses.ResponseInputItem;

export async function sendResponses(client: OpenAI, request: ModelRequest): Promise<Reply> {
  const { model, conversation, signal } = request;
  const stream = await client.responses.create(
    {
      model,
      instructions: conversation.system,
      input: conversation.messages.flatMap(toInput),
      // Strict mode would make every optional argument required.
      tools: conversation.tools.map((tool) => ({ type: 'function', ...tool, strict: false })),
      stream: true,
      store: false,
      max_output_tokens: request.maxOutput,
      prompt_cache_key: request.cacheKey,
      ...(request.effort && { reasoning: { effort: request.effort as OpenAI.ReasoningEffort } }),
    },
    { signal },
  );
  // Encrypted reasoning is whole only in these events, not in the closing response.
  const items: Item[] = [];
  for await (const event of stream) {
    if (event.type === 'response.output_item.done') items.push(event.item);
    if (event.type === 'error') throw new OpenAI.APIError(undefined, event, undefined, undefined);
    if (event.type === 'response.failed')
      throw new OpenAI.APIError(undefined, event.response.error ?? {}, undefined, undefined);
    if (event.type === 'response.completed' || event.type === 'response.incomplete') {
      const { output = [], usage } = event.response as Partial<OpenAI.Responses.Response>;
      const truncated = event.type === 'response.incomplete';
      return {
        ...toReply(items.length > 0 ? items : output),
        truncated,
        usage: usage?.input_tokens ? responsesUsage(usage) : undefined,
      };
    }
  }
  throw new BrokenStream('The reply broke off before its end.');
}

function toInput(message: Message): Input[] {
  if (message.role === 'assistant') return message.replay as Input[];
  const { text, images = [] } = message;
  // With no `detail`, an image may not be scaled down at all.
  const parts = images.map((image) => ({ type: 'input_image', image_url: dataUrl(image), detail: 'high' }) as const);
  const content = parts.length > 0 ? [{ type: 'input_text', text } as const, ...parts] : text;
  if (message.role === 'user') return [{ role: 'user', content }];
  return [{ type: 'function_call_output', call_id: message.callId, output: content }];
}

function toReply(items: Item[]): Omit<Reply, 'truncated'> {
  const parts = items.flatMap((item) => (item.type === 'message' ? item.content : []));
  // Reasoning cannot be sent back without the item that it led to.
  const answered = items.slice(0, items.findLastIndex(({ type }) => type !== 'reasoning') + 1);
  return {
    role: 'assistant',
    text: parts.map((part) => (part.type === 'output_text' ? part.text : part.refusal)).join(''),
    calls: items.flatMap((item) =>
      item.type === 'function_call' ? [{ id: item.call_id, name: item.name, arguments: item.arguments }] : [],
    ),
    replay: answered.map((item) =>
      item.type === 'function_call' ? { ...item, arguments: replayableArguments(item.arguments) } : item,
    ),
  };
}

export function responsesUsage(usage: OpenAI.Responses.ResponseUsage & { cost?: number }): Usage {
  const details = usage.input_tokens_details as { cached_tokens?: number; cache_write_tokens?: number } | undefined;
  return {
    input: usage.input_tokens,
    cached: details?.cached_tokens ?? 0,
    cacheWritten: details?.cache_write_tokens ?? 0,
    output: usage.output_tokens,
    cost: usage.cost,
  };
}
