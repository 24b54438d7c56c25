import Anthropic from '@anthropic-ai/sdk';
import type { Message, Reply } from '../conversation.ts';
import { type Fields, fieldsOf, parseJson, textOf } from '../lenient.ts';
import { MESSAGES_VERSION } from '../server.ts';
import { BrokenStream, type ClientOptions, type ModelRequest } from './request.ts';

/** The field of a block that each kind of delta adds to. */
const GROWING = ['text', 'thinking', 'signature', 'partial_json'];

export async function send(client: ClientOptions, request: ModelRequest): Promise<Reply> {
  const { model, conversation, dialect, effort, signal } = request;
  const cache_control = { type: 'ephemeral', ...(request.hasLongCache && { ttl: '1h' as const }) } as const;
  // The lowest effort stands in for none, since the newer models cannot stop thinking.
  const depth = (effort === 'none' || effort === 'minimal' ? 'low' : effort) as Anthropic.OutputConfig['effort'];
  const anthropic = new Anthropic({ ...client, streamIdleTimeout: null, openTelemetry: false });
  const stream = await anthropic.messages.create(
    {
      model,
      // The first mark keeps the tools and the system prompt cached for a new context. The second follows the history.
      system: [{ type: 'text', text: conversation.system, cache_control }],
      ...dialect.accepted({ cache_control }),
      messages: toParams(conversation.messages),
      tools: conversation.tools.map(({ name, description, parameters }) => ({
        name,
        description,
        input_schema: { ...parameters, type: 'object' },
      })),
      stream: true,
      max_tokens: request.maxOutput,
      ...request.pins,
      ...(depth && { output_config: { effort: depth } }),
    },
    { signal, headers: { 'anthropic-version': MESSAGES_VERSION } },
  );
  const blocks = new Map<number, Fields>();
  let ending: Anthropic.StopReason | null = null;
  for await (const event of stream) {
    if (event.type === 'content_block_start') blocks.set(event.index, { ...event.content_block });
    if (event.type === 'content_block_delta') addDelta(blocks.get(event.index) ?? {}, fieldsOf(event.delta));
    if (event.type === 'message_delta') ending = event.delta.stop_reason ?? ending;
    if (event.type === 'message_stop') break;
  }
  if (!ending) throw new BrokenStream();
  return { ...toReply([...blocks.values()]), truncated: ending === 'max_tokens' || ending === 'pause_turn' };
}

function addDelta(block: Fields, delta: Fields): void {
  for (const name of GROWING) if (name in delta) block[name] = textOf(block[name]) + textOf(delta[name]);
}

/** All of a reply's results go in one message, straight after it. */
function toParams(messages: readonly Message[]): Anthropic.MessageParam[] {
  const params: { role: 'user' | 'assistant'; content: Anthropic.ContentBlockParam[] }[] = [];
  for (const [index, message] of messages.entries()) {
    if (message.role === 'assistant')
      params.push({ role: 'assistant', content: message.replay as Anthropic.ContentBlockParam[] });
    else if (message.role === 'user') params.push({ role: 'user', content: partsOf(message) });
    else {
      if (messages[index - 1]?.role !== 'tool') params.push({ role: 'user', content: [] });
      params.at(-1)?.content.push({ type: 'tool_result', tool_use_id: message.callId, content: partsOf(message) });
    }
  }
  return params;
}

function partsOf(message: Exclude<Message, Reply>): (Anthropic.TextBlockParam | Anthropic.ImageBlockParam)[] {
  const { text, images = [] } = message;
  return [
    // A blank text block is refused.
    { type: 'text', text: text.trim() ? text : '(empty)' },
    ...images.map(
      ({ mediaType, base64 }) =>
        ({ type: 'image', source: { type: 'base64', media_type: mediaType, data: base64 } }) as const,
    ),
  ];
}

function toReply(blocks: Fields[]): Omit<Reply, 'truncated'> {
  const argumentsOf = ({ partial_json, input }: Fields): string => textOf(partial_json) || JSON.stringify(input ?? {});
  const replay = blocks.flatMap((block): Fields[] => {
    const { type, id, name, text, signature } = block;
    if (type === 'tool_use') return [{ type, id, name, input: fieldsOf(parseJson(argumentsOf(block))) }];
    if (type === 'text') return textOf(text).trim() ? [{ type, text }] : [];
    // Thinking goes back as it came, unless the cap cut it off before its signature.
    return type !== 'thinking' || signature ? [block] : [];
  });
  const isAnswered = replay.some(({ type }) => type === 'text' || type === 'tool_use');
  return {
    role: 'assistant',
    text: blocks.map(({ text }) => textOf(text)).join(''),
    calls: blocks
      .filter(({ type }) => type === 'tool_use')
      .map((block) => ({ id: textOf(block.id), name: textOf(block.name), arguments: argumentsOf(block) })),
    replay: isAnswered ? replay : [...replay, { type: 'text', text: '(no reply)' }],
  };
}
