// The three APIs: how a request is read, and how a reply is streamed.

function halves(text) {
  const middle = text.length >> 1;
  return [text.slice(0, middle), text.slice(middle)];
}

/** Content is a text, or a list of parts. */
function textOf(content) {
  return typeof content === 'string' ? content : (content ?? []).flatMap((part) => part.text ?? []).join('\n');
}

/** The base64 of each image among the parts. */
function imagesOf(content) {
  return (Array.isArray(content) ? content : []).flatMap(
    ({ image_url, source }) => (image_url?.url ?? image_url)?.split(',')[1] ?? source?.data ?? [],
  );
}

export const chat = {
  delta: (content) => ({ choices: [{ index: 0, delta: { content } }] }),

  read: ({ messages, tools = [], max_tokens, max_completion_tokens }) => ({
    tools: tools.map((tool) => tool.function),
    cap: max_completion_tokens ?? max_tokens,
    items: messages.map(({ role, content, tool_calls = [], tool_call_id }) => ({
      role,
      text: textOf(content),
      images: imagesOf(content),
      calls: tool_calls.map(({ id, function: call }) => ({ id, ...call })),
      answers: tool_call_id,
    })),
  }),

  stream({ text, calls, truncated, usage }, request) {
    const chunk = (delta, finish_reason = null) => ({ choices: [{ index: 0, delta, finish_reason }] });
    const counted = {
      prompt_tokens: usage.input,
      completion_tokens: usage.output,
      total_tokens: usage.input + usage.output,
      prompt_tokens_details: { cached_tokens: usage.cached, cache_write_tokens: usage.written },
    };
    return [
      ...halves(text).map((content) => chunk({ content })),
      ...calls.flatMap(({ id, name, arguments: json }, index) => [
        chunk({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] }),
        ...halves(json).map((part) => chunk({ tool_calls: [{ index, function: { arguments: part } }] })),
      ]),
      chunk({}, truncated ? 'length' : calls.length > 0 ? 'tool_calls' : 'stop'),
      ...(request.stream_options?.include_usage && !usage.withheld ? [{ choices: [], usage: counted }] : []),
    ];
  },
};

export const responses = {
  delta: (delta) => ({ type: 'response.output_text.delta', delta }),

  read: ({ instructions = '', input, tools = [], max_output_tokens }) => ({
    tools: [...tools, ...input.flatMap((item) => item.tools ?? []).flatMap((tool) => tool.tools ?? tool)],
    cap: max_output_tokens,
    items: [{ role: 'system', text: instructions, calls: [] }, ...input.filter((item) => !item.tools).map(toItem)],
  }),

  stream({ text, calls, truncated, usage, number }) {
    const items = [
      { type: 'reasoning', id: `rs_${number}`, summary: [], encrypted_content: `sealed-${number}` },
      ...(text
        ? [{ type: 'message', role: 'assistant', phase: 'commentary', content: [{ type: 'output_text', text }] }]
        : []),
      // Codex's `exec` takes a script in place of arguments.
      ...calls.map(({ id, name, arguments: given }) =>
        name === 'exec'
          ? { type: 'custom_tool_call', call_id: id, name, input: given }
          : { type: 'function_call', call_id: id, name, arguments: given },
      ),
    ];
    const counted = {
      input_tokens: usage.input,
      output_tokens: usage.output,
      total_tokens: usage.input + usage.output,
      input_tokens_details: { cached_tokens: usage.cached, cache_write_tokens: usage.written },
    };
    const output = items.map(({ encrypted_content: _sealed, ...item }) => item);
    return [
      { type: 'response.created', response: {} },
      ...items.map((item) => ({ type: 'response.output_item.done', item })),
      {
        type: truncated ? 'response.incomplete' : 'response.completed',
        response: { id: `resp_${number}`, output, usage: usage.withheld ? null : counted },
      },
    ];
  },
};

function toItem(item) {
  if (item.type?.endsWith('_call'))
    return {
      role: 'assistant',
      text: '',
      calls: [{ id: item.call_id, name: item.name, arguments: item.arguments ?? item.input }],
    };
  if (item.type?.endsWith('_call_output'))
    return {
      role: item.call_id ? 'tool' : 'user',
      text: textOf(item.output),
      images: imagesOf(item.output),
      calls: [],
      answers: item.call_id,
    };
  if (item.type === 'reasoning')
    return { role: 'reasoning', text: '', calls: [], isSealed: Boolean(item.encrypted_content) };
  return {
    role: item.role,
    text: item.role ? textOf(item.content) || JSON.stringify(item) : JSON.stringify(item),
    images: imagesOf(item.content),
    calls: [],
  };
}

export const messages = {
  delta: (text) => ({ type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } }),

  read: ({ system, messages: history, tools = [], max_tokens }) => ({
    tools,
    cap: max_tokens,
    items: [
      { role: 'system', text: textOf(system), calls: [] },
      ...history.flatMap(({ role, content }) => {
        const parts = (type) => (Array.isArray(content) ? content.filter((part) => part.type === type) : []);
        const results = parts('tool_result').map((part) => ({
          role: 'tool',
          text: textOf(part.content),
          images: imagesOf(part.content),
          calls: [],
          answers: part.tool_use_id,
        }));
        const calls = parts('tool_use').map(({ id, name, input }) => ({ id, name, arguments: JSON.stringify(input) }));
        return results.length > 0 ? results : [{ role, text: textOf(content), images: imagesOf(content), calls }];
      }),
    ],
  }),

  stream({ text, calls, truncated, usage, number }, { model }) {
    const blocks = [
      ...(text
        ? [
            [
              { type: 'text', text: '' },
              { type: 'text_delta', text },
            ],
          ]
        : []),
      ...calls.map(({ id, name, arguments: json }) => [
        { type: 'tool_use', id, name, input: {} },
        { type: 'input_json_delta', partial_json: json },
      ]),
    ];
    const input = {
      input_tokens: usage.input - usage.cached - usage.written,
      cache_read_input_tokens: usage.cached,
      cache_creation_input_tokens: usage.written,
    };
    const stop_reason = truncated ? 'max_tokens' : calls.length > 0 ? 'tool_use' : 'end_turn';
    return [
      {
        type: 'message_start',
        message: {
          id: `msg_${number}`,
          type: 'message',
          role: 'assistant',
          model,
          content: [],
          usage: { ...input, output_tokens: 1 },
        },
      },
      ...blocks.flatMap(([content_block, delta], index) => [
        { type: 'content_block_start', index, content_block },
        { type: 'content_block_delta', index, delta },
        { type: 'content_block_stop', index },
      ]),
      { type: 'message_delta', delta: { stop_reason }, usage: usage.withheld ? {} : { output_tokens: usage.output } },
      { type: 'message_stop' },
    ];
  },
};

/** Why a real server would refuse this history, if it would. */
export function faultIn(items) {
  const open = new Set();
  for (const [index, { role, text, calls, answers, isSealed }] of items.entries()) {
    if (!text.isWellFormed()) return 'a message is not valid Unicode';
    if (role === 'reasoning' && (!isSealed || items[index + 1]?.role !== 'assistant'))
      return 'reasoning lacks its content or its following item';
    if (role === 'tool' && !open.delete(answers)) return `no call has the id ${answers}`;
    if (role === 'user' && open.size > 0) break;
    for (const call of calls) open.add(call.id);
  }
  return open.size > 0 ? `no output for the call ${[...open][0]}` : undefined;
}
