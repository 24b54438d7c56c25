import { InputBound } from '../../src/model/proxy/input-bound.ts';
import { ModelProxy } from '../../src/model/proxy/proxy.ts';
import { Secrets } from '../../src/text/secrets.ts';
import { meteredModel } from '../support/metered.js';
import { apiError, ScriptedModel } from '../support/model/server.js';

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
  const scripted = await ScriptedModel.start(() => reply);
  const { model, goal } = await meteredModel(scripted, { limits });
  const halts = [];
  const proxy = new ModelProxy({
    model,
    bound: new InputBound(),
    secrets: new Secrets([scripted.key]),
    mayCall: () => true,
    onHalt: (halt) => halts.push(halt.reason),
  });
  const origin = await proxy.open();
  const post = async (path, body, key = proxy.key) => {
    const answer = await fetch(origin + path, {
      method: 'POST',
      headers: { 'x-api-key': key },
      body: JSON.stringify({ model: 'other', stream: true, ...body }),
    });
    return { status: answer.status, text: await answer.text().catch(() => 'broken') };
  };
  const close = async () => {
    await proxy.close();
    scripted.server.close();
  };
  return { scripted, goal, halts, post, [Symbol.asyncDispose]: close };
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
