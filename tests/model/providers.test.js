import { ContextRefused } from '../../src/model/model.ts';
import { apiFor } from '../../src/model/providers.ts';
import { meteredSession } from '../support/metered.js';
import * as standIns from '../support/model/providers.js';
import { bash, inOrder } from '../support/model/script.js';
import { apiError, ScriptedModel } from '../support/model/server.js';

const OFF_PEAK = Date.parse('2026-12-28T12:00:00Z');
const LONG = 'Some ordinary words. '.repeat(500);
const start = (replies, provider) => ScriptedModel.start(inOrder(replies), provider);
const http = (status, body) => ({ error: { status, body } });

describe.each(Object.entries(standIns))('the stand-in for %s', (name, provider) => {
  const { overflow, quota, policy, busy } = provider.errors;

  test('gets its reasoning back, caches, and bills what the meter says', async () => {
    using scripted = await start([{ ...bash('ls'), thinking: 700 }], provider);
    const { call, goal, model } = await meteredSession(scripted, { opening: LONG, now: () => OFF_PEAK });
    for (let calls = 0; calls < 3; calls++)
      expect((await call()).calls).toMatchObject([{ arguments: '{"command":"ls"}' }]);

    expect([scripted.violations, scripted.requests.map(({ path }) => path)]).toEqual([
      [],
      Array(3).fill(provider.path),
    ]);
    expect(scripted.requests[0].cap).toBeGreaterThanOrEqual(25_000);
    expect(goal.spent).toMatchObject({ tokens: scripted.billed.tokens, cost: expect.closeTo(scripted.billed.cost, 8) });
    const isWindowUnknown = ['Gemini', 'Ollama'].includes(name);
    expect(model.window).toBe(provider.window ?? (isWindowUnknown ? 128_000 : 272_000));
    const isCached = scripted.billed.tokens < scripted.requests[0].tokens * 3;
    expect(isCached || scripted.billed.cost === 0).toBe(true);
  });

  test('has its overflow answered with a smaller context', async () => {
    using scripted = await start([overflow], provider);
    const { call, goal, model } = await meteredSession(scripted);
    await expect(call()).rejects.toBeInstanceOf(ContextRefused);
    const named = /65536|32768/.exec(JSON.stringify(overflow));
    expect(model.window < 1000 ? 'shrunk' : `${model.window}`).toBe(named?.[0] ?? 'shrunk');
    expect(goal.spent.tokens).toBe(0);
  });

  for (const [reason, error] of Object.entries({ quota, policy_violation: policy }).filter(([, given]) => given))
    test(`stops the goal as ${reason} after one request`, async () => {
      using scripted = await start([error], provider);
      const { call } = await meteredSession(scripted);
      await expect(call()).rejects.toMatchObject({ reason });
      expect(scripted.requests).toHaveLength(1);
    });

  test('has its wait obeyed, for free', async () => {
    using scripted = await start([busy, bash('ls')], provider);
    const { call, goal, waits } = await meteredSession(scripted);
    await call();
    expect([waits, goal.spent.tokens]).toEqual([[20_000], scripted.billed.tokens]);
  });
});

test.each([
  ['https://eu.api.openai.com/v1', 'gpt-6.2-sol', 'responses'],
  ['https://api.openai.com.example.com/v1', 'gpt-6.2-sol', 'chat'],
  ['https://example.com/api.anthropic.com/v1', 'claude-sonnet-5-5', 'chat'],
  ['https://api.anthropic.com', 'claude-sonnet-5-5', 'messages'],
  ['https://team.services.ai.azure.com/anthropic', 'claude-sonnet-5-5', 'messages'],
  ['https://bedrock-mantle.us-east-1.api.aws/anthropic/v1', 'anthropic.claude-sonnet-5-5', 'messages'],
  ['https://bedrock-runtime.us-east-1.amazonaws.com/openai/v1', 'openai.gpt-oss-120b-1:0', 'chat'],
])('at %s, auto asks for %s through %s', (url, model, api) => {
  expect(apiFor(url, model)).toBe(api);
});

test.each([
  ["The input (70000 tokens) is longer than the model's context length (65536 tokens).", 65_536],
  ['Input validation error: `inputs` tokens + `max_new_tokens` must be <= 32769. Given: 900 and 32000', 32_769],
  ['input length and `max_tokens` exceed context limit: 188240 + 21333 > 100000', 100_000],
  ["'max_tokens' is too large: 32000. This model's maximum context length is 32,768 tokens.", 32_768],
])('the overflow "%s" names the window', async (message, window) => {
  using scripted = await start([http(400, { error: { message } })]);
  const { call, model } = await meteredSession(scripted);
  await expect(call()).rejects.toBeInstanceOf(ContextRefused);
  expect(model.window).toBe(window);
});

test.each([
  ['responses', 'bio_policy', { events: [{ type: 'error', code: 'bio_policy', message: 'No.' }] }],
  [
    'responses',
    'cyber_policy',
    { events: [{ type: 'response.failed', response: { error: { code: 'cyber_policy' } } }] },
  ],
  ['chat', 'cyber_policy', apiError(400, 'cyber_policy', 'No.')],
  [
    'chat',
    'content_filter',
    { events: [{ choices: [{ delta: { content: 'So' }, finish_reason: 'content_filter' }] }] },
  ],
  ['responses', 'content_filter', standIns.Bedrock.errors.policy],
  ['messages', 'refusal', standIns.Anthropic.errors.policy],
  [
    'messages',
    'enforced_spend_limit_reached',
    http(429, {
      error: { type: 'rate_limit_error', message: 'No.', details: { error_code: 'enforced_spend_limit_reached' } },
    }),
  ],
])('through %s, %s is reported by its name, once', async (api, name, error) => {
  using scripted = await start([error]);
  const { call } = await meteredSession(scripted, { api });
  await expect(call()).rejects.toMatchObject({
    reason: name.includes('spend') ? 'quota' : 'policy_violation',
    message: expect.stringContaining(`\`${name}\``),
  });
  expect(scripted.requests).toHaveLength(1);
});

test.each([
  [
    'responses',
    http(400, { error: { code: null, message: 'The encrypted content for item rs_1 could not be verified.' } }),
  ],
  [
    'responses',
    http(404, { error: { code: null, message: "Item with id 'rs_1' not found. Items are not persisted." } }),
  ],
  ['messages', apiError(400, 'invalid_request_error', 'messages.1.content.0: Invalid `signature` in `thinking` block')],
])('through %s, reasoning that is refused with %j has the context rebuilt', async (api, error) => {
  using scripted = await start([error]);
  const { call, model } = await meteredSession(scripted, { api });
  await expect(call()).rejects.toBeInstanceOf(ContextRefused);
  expect(model.window).toBe(272_000);
});

test('reasoning that never comes sealed is not sent back, and neither are the ids that lead to it', async () => {
  const unseal = (item) => ({ id: 'fc_1', ...item, encrypted_content: null });
  const rewrite = (events) => events.map((event) => (event.item ? { ...event, item: unseal(event.item) } : event));
  using scripted = await start([{ ...bash('ls'), rewrite }]);
  const { call } = await meteredSession(scripted, { api: 'responses' });
  await call();
  await call();
  expect(scripted.requests[1].body.input.map(({ type, id }) => [type, id])).toEqual([
    [undefined, undefined],
    ['function_call', undefined],
    ['function_call_output', undefined],
  ]);
});

test.each([
  ['chat', 'service_tier', 'Unrecognized request argument supplied: service_tier'],
  ['responses', 'include', 'Encrypted content is not supported with this model.'],
  ['messages', 'cache_control', 'cache_control: Extra inputs are not permitted'],
])('through %s, a server that refuses %s is not sent it again', async (api, field, message) => {
  using scripted = await ScriptedModel.start(({ body }) => (body[field] ? apiError(400, 'bad', message) : bash('ls')));
  const { call } = await meteredSession(scripted, { api });
  await call();
  await call();
  expect(scripted.requests.map(({ body }) => field in body)).toEqual([true, false, false]);
});

test.each([
  ['max_tokens is too large: 32000. This model supports at most 16384 completion tokens.', [32_000, 16_384, 16_384]],
  ['Invalid max_tokens value, the valid range of max_tokens is [1, 8192]', [32_000, 8192, 8192]],
  ['max_tokens exceeds what this model allows.', [32_000, 16_000, 16_000]],
])('after "%s" the cap is lowered', async (message, caps) => {
  using scripted = await start([apiError(400, 'bad', message), bash('ls')]);
  const { call } = await meteredSession(scripted);
  await call();
  await call();
  expect(scripted.requests.map(({ cap }) => cap)).toEqual(caps);
});

test.each([
  [undefined, 32_000],
  [32_768, 32_000],
  [16_000, expect.closeTo(15_000, -3.5)],
])('a model in no list, with a window of %s, gets native tools and a cap that fits', async (window, cap) => {
  using scripted = await start([bash('ls')]);
  const { call, model } = await meteredSession(scripted, { name: 'house-model', window });
  await call();
  expect([model.needsToolsAsText, scripted.requests[0].tools.length, scripted.requests[0].cap]).toEqual([
    false,
    1,
    cap,
  ]);
});

test("xAI's reasoning, which its cap leaves out, is reserved for", async () => {
  using scripted = await start([{ ...bash('ls'), thinking: 30_000 }], standIns.xAI);
  const { call, goal } = await meteredSession(scripted, { limits: { tokens: 100_000 }, role: 'verifier' });
  await expect(
    (async () => {
      for (;;) await call();
    })(),
  ).rejects.toMatchObject({ reason: 'max_tokens' });
  expect([scripted.requests.length, goal.spent.tokens]).toEqual([2, scripted.billed.tokens]);
});
