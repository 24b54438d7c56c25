import type OpenAI from 'openai';
import type { Message, Reply, Usage } from './conversation.ts';
import { dataUrl, type Image } from './images.ts';
import { BrokenStream, type Dialect, type ModelRequest, replayableArguments } from './request.ts';
import { callsWrittenAsText } from './text-calls.ts';

type Param = OpenAI.Chat.ChatCompletionMessageParam;
type CallDelta = Partial<OpenAI.Chat.ChatCompletionChunk.Choice.Delta.ToolCall> & { extra_content?: object };
type Delta = OpenAI.Chat.ChatCompletionChunk.Choice.Delta & {
  reasoning_content?: string;
  reasoning_details?: object[];
};
type ChatUsage = OpenAI.CompletionUsage & { prompt_cache_hit_tokens?: number; cost?: number };

interface Draft {
  content: string;
  /** DeepSeek and OpenRouter refuse a history without these. */
  reasoning: { reasoning_content?: string; reasoning_details?: object[] };
  calls: { index?: number; id: string; name: string; arguments: string; extra_content?: object }[];
}

export async function sendChat(client: OpenAI, request: ModelRequest, dialect: Dialect): Promise<Reply> {
  const { model, conversation, signal } = request;
  const stream = await client.chat.completions.create(
    {
      model,
      messages: [{ role: 'system', content: conversation.system }, ...toParams(conversation.messages)],
      tools: conversation.tools.map((tool) => ({ type: 'function', function: tool })),
      stream: true,
      stream_options: { include_usage: true },
      [dialect.capField]: request.maxOutput,
      ...(request.effort && { reasoning_effort: request.effort as OpenAI.ReasoningEffort }),
      ...(dialect.isOpenAI && { prompt_cache_key: request.cacheKey }),
      ...(dialect.isOpenRouter && model.startsWith('anthropic/') && { cache_control: { type: 'ephemeral' } }),
    },
    { signal },
  );
  const draft: Draft = { content: '', reasoning: {}, calls: [] };
  let finish: string | undefined;
  let usage: Usage | undefined;
  for await (const chunk of stream) {
    const choice = chunk.choices?.[0];
    if (choice?.delta) absorb(draft, choice.delta);
    finish = choice?.finish_reason ?? finish;
    if (chunk.usage?.prompt_tokens) usage = chatUsage(chunk.usage);
  }
  if (finish === undefined || finish === 'error') throw new BrokenStream('The reply broke off before its end.');
  const written = draft.calls.length === 0 ? callsWrittenAsText(draft.content, conversation.tools) : [];
  draft.calls.push(...written.map((call) => ({ ...call, id: '' })));
  const reply = toReply(draft, conversation.messages.length);
  return { ...reply, callsAreText: written.length > 0, truncated: finish === 'length', usage };
}

/** Only a user's message may hold images, and none may come between a reply's results. So theirs follow the last. */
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

function absorb(draft: Draft, delta: Delta): void {
  const { reasoning } = draft;
  draft.content += delta.content ?? delta.refusal ?? '';
  if (typeof delta.reasoning_content === 'string')
    reasoning.reasoning_content = (reasoning.reasoning_content ?? '') + delta.reasoning_content;
  if (delta.reasoning_details) (reasoning.reasoning_details ??= []).push(...delta.reasoning_details);
  for (const part of (delta.tool_calls ?? []) as CallDelta[]) {
    // Gemini sends whole calls with no index, or all with the same one.
    let call = draft.calls.findLast(({ index }) => index === part.index);
    if (!call || (part.function?.name && call.name && part.id !== call.id)) {
      call = { index: part.index, id: part.id ?? '', name: '', arguments: '' };
      draft.calls.push(call);
    }
    call.name ||= part.function?.name ?? '';
    call.arguments += part.function?.arguments ?? '';
    if (part.extra_content) call.extra_content = part.extra_content;
  }
}

function toReply({ content, reasoning, calls: drafts }: Draft, position: number): Omit<Reply, 'truncated'> {
  const calls = drafts.map((call, index) => ({ ...call, id: call.id || `call_${position}_${index}` }));
  const tool_calls = calls.map(({ id, name, arguments: text, extra_content }) => ({
    id,
    type: 'function',
    function: { name, arguments: replayableArguments(text) },
    ...(extra_content && { extra_content }),
  }));
  const body = calls.length > 0 ? { content: content || null, tool_calls } : { content: content || '(no reply)' };
  return {
    role: 'assistant',
    text: content,
    calls: calls.map(({ id, name, arguments: text }) => ({ id, name, arguments: text })),
    replay: [{ role: 'assistant', ...body, ...reasoning }],
  };
}

export function chatUsage(usage: ChatUsage): Usage {
  const details = usage.prompt_tokens_details as { cached_tokens?: number; cache_write_tokens?: number } | undefined;
  return {
    input: usage.prompt_tokens,
    cached: details?.cached_tokens ?? usage.prompt_cache_hit_tokens ?? 0,
    cacheWritten: details?.cache_write_tokens ?? 0,
    // Gemini counts its thinking in the total only.
    output: Math.max(usage.completion_tokens ?? 0, (usage.total_tokens ?? 0) - usage.prompt_tokens),
    cost: usage.cost,
  };
}
