import OpenAI from 'openai';
import type { Message, Reply } from '../conversation.ts';
import { dataUrl, type Image } from '../images.ts';
import { type Fields, fieldsOf, itemsOf, textOf } from '../lenient.ts';
import { callsWrittenAsText } from '../text-calls.ts';
import { argumentsText, BrokenStream, type ClientOptions, type ModelRequest, replayableArguments } from './request.ts';

type Param = OpenAI.Chat.ChatCompletionMessageParam;

interface PartialReply {
  content: string;
  /** Each server wants its thinking back under the name that it gave it, and some refuse a history without. */
  thinking: { reasoning_content?: string; reasoning?: string };
  /** OpenRouter's form of the thinking. */
  details: Fields[];
  calls: { index?: unknown; id: string; name: string; arguments: string; extra_content?: unknown }[];
}

export async function send(client: ClientOptions, request: ModelRequest): Promise<Reply> {
  const { model, conversation, dialect, signal } = request;
  const stream = await new OpenAI(client).chat.completions.create(
    {
      model,
      messages: [{ role: 'system', content: conversation.system }, ...toParams(conversation.messages)],
      tools: conversation.tools.map((tool) => ({ type: 'function', function: tool })),
      stream: true,
      stream_options: { include_usage: true },
      [dialect.capField]: request.maxOutput,
      ...(request.effort && { reasoning_effort: request.effort as OpenAI.ReasoningEffort }),
      ...dialect.chatCaching(request.cacheKey),
      ...request.pins,
    },
    { signal },
  );
  const partial: PartialReply = { content: '', thinking: {}, details: [], calls: [] };
  let finish: string | undefined;
  for await (const chunk of stream) {
    const choice = chunk.choices?.[0];
    if (choice?.delta) addDelta(partial, fieldsOf(choice.delta));
    finish = choice?.finish_reason || finish;
  }
  if (finish === undefined) throw new BrokenStream();
  const written = partial.calls.length === 0 ? callsWrittenAsText(partial.content, conversation.tools) : [];
  partial.calls.push(...written.map((call) => ({ ...call, id: '' })));
  const reply = toReply(partial, conversation.messages.length);
  return { ...reply, callsAreText: written.length > 0, truncated: finish === 'length' };
}

/** Only a user's message may hold images, and none may come between a reply's results, so their images follow the last. */
function toParams(messages: readonly Message[]): Param[] {
  const waiting: Image[] = [];
  return messages.flatMap((message, index): Param[] => {
    if (message.role === 'assistant') return message.replay as Param[];
    if (message.role === 'user') return [fromUser(message.text, message.images)];
    const result: Param = { role: 'tool', tool_call_id: message.callId, content: message.text };
    waiting.push(...(message.images ?? []));
    if (waiting.length === 0 || messages[index + 1]?.role === 'tool') return [result];
    return [result, fromUser('The images of the results above, in order:', waiting.splice(0))];
  });
}

function fromUser(text: string, images: readonly Image[] = []): Param {
  // With no `detail`, an image may not be scaled down at all.
  const parts = images.map(
    (image) => ({ type: 'image_url', image_url: { url: dataUrl(image), detail: 'high' } }) as const,
  );
  return { role: 'user', content: parts.length > 0 ? [{ type: 'text', text }, ...parts] : text };
}

function addDelta(partial: PartialReply, delta: Fields): void {
  // Mistral's content is a list of parts.
  const parts = itemsOf(delta.content).map(({ text }) => textOf(text));
  partial.content += textOf(delta.content) + parts.join('') + textOf(delta.refusal);
  for (const name of ['reasoning_content', 'reasoning'] as const)
    if (typeof delta[name] === 'string') partial.thinking[name] = (partial.thinking[name] ?? '') + delta[name];
  for (const piece of itemsOf(delta.reasoning_details)) addDetail(partial.details, piece);
  for (const part of itemsOf(delta.tool_calls)) {
    const { name, arguments: given } = fieldsOf(part.function);
    // Gemini sends whole calls with no index, or all with the same one.
    let call = partial.calls.findLast(({ index }) => index === part.index);
    if (!call || (name && call.name && part.id !== call.id)) {
      call = { index: part.index, id: textOf(part.id), name: '', arguments: '' };
      partial.calls.push(call);
    }
    call.name ||= textOf(name);
    call.arguments += argumentsText(given);
    if (part.extra_content) call.extra_content = part.extra_content;
  }
}

/** A signature covers a whole block of thinking, so the block's pieces must go back as one. */
function addDetail(details: Fields[], piece: Fields): void {
  const whole = details.findLast(({ index, type }) => index === piece.index && type === (piece.type ?? type));
  if (!whole || (whole.id && piece.id && whole.id !== piece.id)) return void details.push(piece);
  for (const [name, value] of Object.entries(piece))
    if (value) whole[name] = ['text', 'summary', 'data'].includes(name) ? textOf(whole[name]) + textOf(value) : value;
}

function toReply(
  { content, thinking, details, calls: partialCalls }: PartialReply,
  position: number,
): Omit<Reply, 'truncated'> {
  const calls = partialCalls.map((call, index) => ({ ...call, id: call.id || `call_${position}_${index}` }));
  const tool_calls = calls.map(({ id, name, arguments: text, extra_content }) => ({
    id,
    type: 'function',
    function: { name, arguments: replayableArguments(text) },
    ...(extra_content ? { extra_content } : {}),
  }));
  const body = calls.length > 0 ? { content: content || null, tool_calls } : { content: content || '(no reply)' };
  // The details hold the same text as `reasoning`.
  const detailed = details.length > 0 && { reasoning: undefined, reasoning_details: details };
  return {
    role: 'assistant',
    text: content,
    calls: calls.map(({ id, name, arguments: text }) => ({ id, name, arguments: text })),
    replay: [{ role: 'assistant', ...body, ...thinking, ...detailed }],
  };
}
