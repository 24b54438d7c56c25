import { ContextRefused } from '../../src/model/model.ts';
import { meteredSession } from '../support/metered.js';
import { bash, inOrder } from '../support/model/script.js';
import { apiError, ScriptedModel } from '../support/model/server.js';

let scripted;
afterEach(() => scripted?.server.close());

async function session(replies, options) {
  scripted = await ScriptedModel.start(inOrder(replies));
  return meteredSession(scripted, options);
}

const chunk = (delta, finish_reason, usage) => ({ choices: [{ delta, finish_reason }], usage });
const raw = (status, body) => ({ error: { status, body } });

describe.each(['chat', 'responses', 'messages'])('through the %s API', (api) => {
  test.each([
    [apiError(429, 'insufficient_quota', 'No quota.'), 'quota'],
    [apiError(429, 'credit_balance_exhausted', 'No credit.'), 'quota'],
    [apiError(429, 'project_spend_limit_exceeded', 'Over the limit.'), 'quota'],
    [raw(402, { error: { code: 402, message: 'No credit.' } }), 'quota'],
    [{ events: [{ type: 'error', error: { code: 402, message: 'No credit.' } }] }, 'quota'],
    [apiError(403, 'misalignment_policy_violation', 'Stopped.'), 'policy_violation'],
    [
      { events: [{ type: 'error', error: { code: 'misalignment_policy_violation', message: 'Stopped.' } }] },
      'policy_violation',
    ],
    [raw(400, [{ error: { code: 400, message: 'API key not valid.' } }]), 'model_auth'],
    [
      apiError(400, 'invalid_request_error', 'Function tools with reasoning_effort are not supported'),
      'model_rejected',
    ],
  ])('%j is never retried', async (fault, reason) => {
    const { call } = await session([fault], { api });
    await expect(call()).rejects.toMatchObject({ reason });
    expect(scripted.requests).toHaveLength(1);
  });

  test('passing faults are retried with backoff, and a long Retry-After is obeyed', async () => {
    const faults = [
      apiError(503, 'server_is_overloaded', 'Busy.'),
      { cut: 'reset' },
      { events: [] },
      apiError(429, 'slow_down', 'Slow.', { 'retry-after': '90' }),
    ];
    const { call, waits, goal } = await session([...faults, bash('ls')], { api });
    expect((await call()).calls).toMatchObject([{ name: 'bash', arguments: '{"command":"ls"}' }]);
    expect(waits.toSorted((a, b) => a - b)).toEqual(waits);
    expect(waits.at(-1)).toBe(90_000);
    expect(goal.spent.tokens).toBeGreaterThan(scripted.billed.tokens);
  });

  test('retries are bounded', async () => {
    const { call, goal } = await session([apiError(503, 'server_is_overloaded', 'Busy.')], { api });
    await expect(call()).rejects.toMatchObject({ reason: 'model_unavailable', output: 'Busy.' });
    expect([scripted.requests.length, goal.spent.tokens]).toEqual([8, 0]);
  });

  test('a reply with no usage is charged at its worst case', async () => {
    const { call, goal } = await session([{ text: 'Hi', withholdUsage: true }], { api });
    await call();
    expect(goal.spent.tokens).toBeGreaterThanOrEqual(scripted.requests[0].tokens + scripted.requests[0].cap);
  });

  test.each([
    [apiError(400, 'context_length_exceeded', 'Too long.'), undefined],
    [raw(400, { error: { message: "This model's maximum context length is 65536 tokens." } }), 65_536],
    [raw(400, { error: { type: 'exceed_context_size_error', message: 'Too long.', n_ctx: 4096 } }), 4096],
  ])('the overflow %j asks for a smaller context', async (fault, window) => {
    const { call, model } = await session([fault], { api });
    await expect(call()).rejects.toBeInstanceOf(ContextRefused);
    expect(model.window).toBeLessThanOrEqual(window ?? 1000);
  });

  test('arguments that do not parse, and a reply cut off in its reasoning, leave a history that the server takes', async () => {
    const { call } = await session([{ calls: [['bash', '{"command": "l']] }, { thinking: 1e6 }, { text: 'Hi' }], {
      api,
    });
    await call();
    expect((await call()).truncated).toBe(true);
    expect((await call()).text).toBe('Hi');
    expect(scripted.requests[2].items.flatMap(({ calls }) => calls)).toMatchObject([{ arguments: '{}' }]);
  });
});

test('Responses stores nothing, and gets its sealed reasoning and message phase back', async () => {
  const { call } = await session([{ text: 'Looking.', ...bash('ls') }], { api: 'responses' });
  await call();
  await call();
  expect(scripted.requests[1].body).toMatchObject({
    store: false,
    tools: [{ strict: false }],
    input: [
      { role: 'user' },
      { encrypted_content: 'sealed-1' },
      { phase: 'commentary' },
      { type: 'function_call' },
      { type: 'function_call_output' },
    ],
  });
});

test('a failed response is a fault, though its stream ends cleanly', async () => {
  const { call } = await session(
    [{ events: [{ type: 'response.failed', response: { error: { code: 'insufficient_quota', message: 'No.' } } }] }],
    { api: 'responses' },
  );
  await expect(call()).rejects.toMatchObject({ reason: 'quota' });
});

test('Chat sends back the reasoning and signatures that DeepSeek, OpenRouter and Gemini ask for', async () => {
  const extra_content = { google: { thought_signature: 'sig' } };
  const whole = (id, command) => ({
    id,
    function: { name: 'bash', arguments: JSON.stringify({ command }) },
    extra_content,
  });
  const events = [
    chunk({ reasoning_content: 'Hm' }),
    chunk({ reasoning_content: 'm', reasoning_details: [{ data: 'x' }] }),
    chunk({ tool_calls: [whole('a', 'ls'), whole('b', 'pwd')] }, 'stop'),
  ];
  const { call } = await session([{ events }]);
  await call();
  await call();
  expect(scripted.requests[1].body.messages[2]).toMatchObject({
    reasoning_content: 'Hmm',
    reasoning_details: [{ data: 'x' }],
    tool_calls: [whole('a', 'ls'), whole('b', 'pwd')],
  });
});

test.each([
  [{ prompt_tokens: 100, completion_tokens: 5, prompt_cache_hit_tokens: 60 }, { tokens: 45 }],
  [{ prompt_tokens: 100, completion_tokens: 5, total_tokens: 150 }, { tokens: 150 }],
  [{ prompt_tokens: 100, completion_tokens: 5, cost: 0.25 }, { cost: 0.25 }],
])('the usage %j counts as %j', async (usage, spent) => {
  const { call, goal } = await session([{ events: [chunk({ content: 'Hi' }, 'stop', usage)] }]);
  await call();
  expect(goal.spent).toMatchObject(spent);
});

test('the cap goes in max_tokens, which every compatible server honours, until one asks for the other', async () => {
  const { call } = await session([
    apiError(400, 'unsupported_parameter', "'max_tokens' is not supported. Use 'max_completion_tokens'."),
    { text: 'Hi' },
  ]);
  await call();
  expect(scripted.requests.map(({ body }) => Object.keys(body).find((key) => key.startsWith('max_')))).toEqual([
    'max_tokens',
    'max_completion_tokens',
  ]);
});

test('a server that ignores the cap is given no second call', async () => {
  const { call } = await session([
    { events: [chunk({ content: 'Hi' }, 'stop', { prompt_tokens: 9, completion_tokens: 90_000 })] },
  ]);
  await expect(call()).rejects.toMatchObject({ reason: 'model_rejected' });
});

test.each([
  ['<tool_call>\n{"name": "bash", "arguments": {"command": "ls"}}\n</tool_call>', 1],
  ['```json\n{"name": "bash", "parameters": {"command": "ls"}}\n```', 1],
  ['Next I list the files.\n\n<tool_call>{"name": "bash", "arguments": {"command": "ls"}}</tool_call>\n', 1],
  ['The file says:\n```\n<tool_call>{"name": "bash", "arguments": {"command": "ls"}}</tool_call>\n```', 0],
  ['<tool_call>{"name": "bash", "arguments": {"command": "ls"}}\n\nThis lists the files.', 1],
  ['{\n  "name": "bash",\n  "arguments": {"command": "ls"}\n}\n\nThis lists the files.', 1],
  ['<tool_call>{"name": "npm test", "arguments": {}}</tool_call>', 1],
  ['<tool_call>{"command": "ls"}</tool_call>', 0],
  ['You could send {"name": "bash", "arguments": {"command": "ls"}}', 0],
  ['{"name": "shop", "version": "1.0.0"}', 0],
])('the text %j holds %d calls', async (text, count) => {
  const { call } = await session([{ text }]);
  expect((await call()).calls).toHaveLength(count);
});
