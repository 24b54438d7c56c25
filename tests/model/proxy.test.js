import { Secrets } from '../../src/lib/text/secrets.ts';
import { InputBound } from '../../src/model/proxy/input-bound.ts';
import { ModelProxy } from '../../src/model/proxy/proxy.ts';
import { meteredModel } from '../support/metered.js';
import { inOrder } from '../support/model/script.js';
import { apiError, refusalInStream, ScriptedModel, withUsage } from '../support/model/server.js';

const long = 'Some ordinary words. '.repeat(1500);
const requests = {
  '/v1/chat/completions': { messages: [{ role: 'user', content: long }], max_completion_tokens: 1e6 },
  '/v1/responses': { input: [{ role: 'user', content: long }] },
  '/v1/messages?beta=true': {
    messages: [{ role: 'user', content: long }],
    max_tokens: 64_000,
    thinking: { type: 'enabled', budget_tokens: 60_000 },
  },
};

async function open(reply, limits) {
  const scripted = await ScriptedModel.start(inOrder([reply].flat()));
  const { model, goal, waits } = await meteredModel(scripted, { limits });
  const halts = [];
  const proxy = new ModelProxy({
    model,
    bound: new InputBound(),
    secrets: new Secrets([scripted.key]),
    mayCall: () => true,
    onHalt: (halt) => halts.push(halt.reason),
  });
  const origin = await proxy.open();
  const post = async (path, body, key = proxy.key, headers = {}) => {
    const answer = await fetch(origin + path, {
      method: 'POST',
      headers: { 'x-api-key': key, ...headers },
      body: JSON.stringify({ model: 'other', stream: true, ...body }),
    }).catch(() => undefined);
    return { status: answer?.status, text: await answer?.text().catch(() => 'broken') };
  };
  const close = async () => {
    await proxy.close();
    scripted.server.close();
  };
  return { scripted, goal, halts, waits, post, [Symbol.asyncDispose]: close };
}

describe.each(Object.entries(requests))('%s', (path, body) => {
  test('is capped, relayed, and charged what the server billed, cache and all', async () => {
    await using rig = await open({ text: 'Hello.' });
    for (let call = 0; call < 2; call++)
      expect(await rig.post(path, body)).toMatchObject({ status: 200, text: expect.stringContaining('lo.') });
    expect(rig.goal.spent).toMatchObject({
      tokens: rig.scripted.billed.tokens,
      cost: expect.closeTo(rig.scripted.billed.cost, 8),
    });
    expect(rig.scripted.requests[0].cap).toBeLessThan(500_000);
  });

  test('is charged at its worst case when the answer breaks off', async () => {
    await using rig = await open({ text: 'Hello.', cut: () => new Promise((resolve) => setTimeout(resolve, 50)) });
    await rig.post(path, body);
    expect(rig.goal.spent.tokens).toBeGreaterThan(long.length);
  });

  test('is cut off when the answer never ends', async () => {
    await using rig = await open({ endless: 'plain words '.repeat(100) }, { tokens: 100_000 });
    await rig.post(path, body);
    expect(rig.halts).toEqual(['model_rejected']);
    expect(rig.scripted.billed.tokens).toBeLessThanOrEqual(rig.goal.spent.tokens);
    expect(rig.goal.spent.tokens).toBeLessThanOrEqual(100_000);
  });

  test('is charged its tokens, whatever cost is reported', async () => {
    await using rig = await open({ text: 'Hello.', rewrite: withUsage((usage) => ({ ...usage, cost: 0 })) });
    await rig.post(path, body);
    expect(rig.goal.spent.cost).toBeCloseTo(rig.scripted.billed.cost, 8);
  });

  test('is free when it is refused inside a 200, and the next call waits', async () => {
    const refusal = (request) =>
      refusalInStream(request, 'rate_limit_exceeded', `Try again in 30s, ${rig.scripted.key}.`);
    await using rig = await open([refusal, { text: 'Hello.' }]);
    expect((await rig.post(path, body)).text).toContain('Try again in 30s, ***.');
    expect(rig.goal.spent.tokens).toBe(0);
    await rig.post(path, body);
    expect([rig.waits, rig.goal.spent.tokens]).toEqual([[30_000], rig.scripted.billed.tokens]);
  });

  test('has its tier pinned, and loses every field whose cost is not known', async () => {
    await using rig = await open({ text: 'Hello.' });
    const dear = { service_tier: 'priority', speed: 'fast', n: 8, turbo_boost: true, provider: { sort: 'throughput' } };
    await rig.post(path, { ...body, ...dear, reasoning: { effort: 'high', mode: 'pro' } }, undefined, {
      'anthropic-beta': 'context-1m-2025-08-07, effort-2025-11-24,fast-mode-2026-02-01',
    });
    const [{ body: sent, headers }] = rig.scripted.requests;
    expect(Object.keys(dear).filter((name) => name in sent)).toEqual(['service_tier']);
    expect([sent.service_tier, sent.reasoning?.mode, headers['anthropic-beta']]).toEqual([
      path.includes('messages') ? 'standard_only' : 'default',
      undefined,
      'effort-2025-11-24',
    ]);
  });

  test('is sent again with a lower cap if the server asks for one', async () => {
    await using rig = await open([apiError(400, 'bad', 'max_tokens must be at most 8192'), { text: 'Hello.' }]);
    expect((await rig.post(path, body)).status).toBe(200);
    expect(rig.scripted.requests[1].cap).toBe(8192);
  });

  test('is refused before it could cross the budget', async () => {
    await using rig = await open({ text: 'Hello.' }, { tokens: 5000 });
    expect([(await rig.post(path, body)).status, rig.halts, rig.scripted.requests]).toEqual([402, ['max_tokens'], []]);
  });
});

test("the server's own count lets through a request whose bytes alone would not fit, with its thinking inside the cap", async () => {
  await using rig = await open({ text: 'Hello.' }, { tokens: 25_000 });
  expect((await rig.post(...Object.entries(requests)[2])).status).toBe(200);
  const [{ cap, body }] = rig.scripted.requests;
  expect(body.thinking.budget_tokens).toBeLessThan(cap);
});

test("only model routes are served, only with this turn's key, and nothing that cannot be metered", async () => {
  await using rig = await open({ text: 'Hello.' });
  const body = { input: [{ role: 'user', content: 'Hi' }] };
  const refused = [
    await rig.post('/v1/responses', body, 'another-key'),
    ...(await Promise.all(
      ['/v1/files', '/v1/responses/../files', '/v1/responses/resp_1', '/v1/constructor'].map((path) =>
        rig.post(path, body),
      ),
    )),
    await rig.post('/v1/responses', { ...body, previous_response_id: 'resp_1' }),
    await rig.post('/v1/responses', {
      input: [{ role: 'user', content: [{ type: 'input_file', file_id: 'file-1' }] }],
    }),
  ];
  expect([refused.map(({ status }) => status), rig.scripted.requests]).toEqual([
    [401, 404, 404, 404, 404, 400, 400],
    [],
  ]);

  await rig.post('/v1/responses', {
    ...body,
    service_tier: 'priority',
    tools: [{ type: 'web_search' }, { type: 'function', name: 'run' }],
  });
  expect(rig.scripted.requests[0].body).toEqual({
    ...body,
    model: 'gpt-6.2-sol',
    stream: true,
    max_output_tokens: 32_000,
    service_tier: 'default',
    tools: [{ type: 'function', name: 'run' }],
  });
});

test('an error that quotes the real key reaches the engine masked, and failures in a row end the turn', async () => {
  await using rig = await open();
  rig.scripted.script = () => apiError(503, 'server_is_overloaded', `Too busy for ${rig.scripted.key}`);
  const answers = [];
  while (rig.halts.length === 0) answers.push(await rig.post(...Object.entries(requests)[0]));
  expect([answers.length, answers[0], rig.halts]).toEqual([
    8,
    { status: 503, text: expect.stringContaining('Too busy for ***') },
    ['model_unavailable'],
  ]);
});

const showing = (field, ...parts) => ({ [field]: [{ role: 'user', content: parts }] });
/** Without words, the scripted model would spend seconds on counting the image as text. */
const CAPTION = { type: 'input_text', text: 'Look.' };

test.each([
  [
    '/v1/chat/completions',
    (data) => showing('messages', { type: 'image_url', image_url: { url: `data:image/png;base64,${data}` } }),
  ],
  [
    '/v1/responses',
    (data) =>
      showing('input', CAPTION, {
        type: 'input_image',
        image_url: `data:image/png;base64,${data}`,
        detail: 'original',
      }),
  ],
  ['/v1/messages', (data) => showing('messages', { type: 'image', source: { type: 'base64', data } })],
])('%s counts an inline image by its tokens, whatever its bytes', async (path, withImage) => {
  await using small = await open({ text: 'Seen.' }, { tokens: 6000 });
  expect([(await small.post(path, withImage('AAAA'))).status, small.scripted.requests]).toEqual([402, []]);

  await using large = await open({ text: 'Seen.' }, { tokens: 20_000 });
  expect((await large.post(path, withImage('A'.repeat(1e6)))).status).toBe(200);
  expect(JSON.stringify(large.scripted.requests[0].body).match(/"detail":"\w+"/g)).toEqual(
    path === '/v1/messages' ? null : ['"detail":"high"'],
  );
});

test.each([
  [
    '/v1/chat/completions',
    showing('messages', { image_url: { detail: 'low', url: 'HTTP://a.example/' }, type: 'image_url' }),
  ],
  ['/v1/chat/completions', showing('messages', { type: 'input_audio', input_audio: { data: 'AAAA' } })],
  [
    '/v1/chat/completions',
    showing('messages', { type: 'video_url', video_url: { url: 'data:video/mp4;base64,AAAA' } }),
  ],
  ['/v1/responses', { input: [{ id: 'msg_1' }] }],
  ['/v1/responses', showing('input', { type: 'input_image', file_id: 'file-1' })],
  ['/v1/messages', showing('messages', { type: 'tool_result', content: [{ type: 'document', source: {} }] })],
  ['/v1/messages', showing('messages', { type: 'image', source: { url: 'https://a.example/', type: 'url' } })],
])('%s refuses %j', async (path, body) => {
  await using rig = await open({ text: 'Seen.' });
  expect([await rig.post(path, body), rig.scripted.requests]).toEqual([
    { status: 400, text: expect.stringContaining('cannot be priced in advance') },
    [],
  ]);
});
