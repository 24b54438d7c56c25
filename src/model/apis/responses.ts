import OpenAI from 'openai';
import type { Message, Reply } from '../conversation.ts';
import { dataUrl } from '../images.ts';
import { itemsOf, textOf } from '../lenient.ts';
import { argumentsText, BrokenStream, type ClientOptions, type ModelRequest, replayableArguments } from './request.ts';

type Item = OpenAI.Responses.ResponseOutputItem;
type Input = OpenAI.Responses.ResponseInputItem;

export async function send(client: ClientOptions, request: ModelRequest): Promise<Reply> {
  const { model, conversation, dialect, signal } = request;
  const stream = await new OpenAI(client).responses.create(
    {
      model,
      instructions: conversation.system,
      input: conversation.messages.flatMap(toInput),
      // Strict mode would make every optional argument required.
      tools: conversation.tools.map((tool) => ({ type: 'function', ...tool, strict: false })),
      stream: true,
      store: false,
      max_output_tokens: request.maxOutput,
      // Azure encrypts reasoning only when it is asked to.
      ...dialect.accepted({ include: ['reasoning.encrypted_content' as const], prompt_cache_key: request.cacheKey }),
      ...request.pins,
      ...(request.effort && { reasoning: { effort: request.effort as OpenAI.ReasoningEffort } }),
    },
    { signal },
  );
  const items: Item[] = [];
  for await (const event of stream) {
    if (event.type === 'response.output_item.done') items.push(event.item);
    if (event.type === 'response.completed' || event.type === 'response.incomplete') {
      const { output = [] } = event.response as Partial<OpenAI.Responses.Response>;
      const whole = items.length > 0 ? items.map((item) => withEncryptedReasoning(item, output)) : output;
      return { ...toReply(whole), truncated: event.type === 'response.incomplete' };
    }
  }
  throw new BrokenStream();
}

/** OpenAI's encrypted reasoning is whole only in an item's own event, and Azure's may be only in the closing response. */
function withEncryptedReasoning(item: Item, closing: Item[]): Item {
  if (item.type !== 'reasoning' || item.encrypted_content) return item;
  const twin = closing.find((other): other is typeof item => other.type === 'reasoning' && other.id === item.id);
  return twin?.encrypted_content ? { ...item, encrypted_content: twin.encrypted_content } : item;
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

function toReply(given: Item[]): Omit<Reply, 'truncated'> {
  const items = given.map((item) =>
    item.type === 'function_call' ? { ...item, arguments: argumentsText(item.arguments) } : item,
  );
  const parts = items.flatMap((item) => (item.type === 'message' ? itemsOf(item.content) : []));
  return {
    role: 'assistant',
    text: parts.map(({ text, refusal }) => textOf(text ?? refusal)).join(''),
    calls: items.flatMap((item) =>
      item.type === 'function_call'
        ? [{ id: textOf(item.call_id), name: textOf(item.name), arguments: item.arguments }]
        : [],
    ),
    replay: replayable(items),
  };
}

function replayable(items: Item[]): object[] {
  // Reasoning cannot be sent back without the item that it led to.
  const answered = items.slice(0, items.findLastIndex(({ type }) => type !== 'reasoning') + 1);
  // Nothing is stored, so reasoning that is only an id cannot be found again. Nor can it by the ids of what it led to.
  const kept = answered.filter((item) => item.type !== 'reasoning' || item.encrypted_content || item.content?.length);
  return kept.map((item) => ({
    ...item,
    ...(item.type === 'function_call' && { arguments: replayableArguments(item.arguments) }),
    ...(item.type !== 'reasoning' && kept.length < answered.length && { id: undefined }),
  }));
}
