import { readFileSync } from 'node:fs';
import { factsAbout } from '../../src/model/prices/facts.ts';
import { findListed, readListing } from '../../src/model/prices/listing.ts';
import { meteredSession } from '../support/metered.js';
import { DeepSeek, OpenRouter } from '../support/model/providers.js';
import { bash } from '../support/model/script.js';
import { ScriptedModel } from '../support/model/server.js';

const OPENAI = 'https://api.openai.com/v1';
const LOCAL = 'http://localhost:11434/v1';
const at = (time) => Date.parse(`2026-12-28T${time}:00Z`);
const listed = (entry) => findListed(readListing({ data: [null, { id: 7 }, { id: 'm', ...entry }] }), 'm');
const rates = async (...given) => (await factsAbout(...given)).ratesAt?.(1, at('12:00'));

test('built-in prices are tiered, looked up or unknown', async () => {
  expect((await factsAbout('gpt-6.2-sol', OPENAI)).ratesAt(300_000)).toMatchObject({
    input: 4,
    cached: 0.2,
    'cache-write': 5,
    output: 15,
  });
  expect(await rates('gpt-4o-mini', OPENAI)).toMatchObject({ input: 0.15, output: 0.6 });
  expect(await rates('anthropic.claude-sonnet-5-5', 'https://bedrock-mantle.us-east-1.api.aws/v1')).toMatchObject({
    output: 11,
  });
  for (const name of ['house-model', 'constructor']) expect(await rates(name, LOCAL)).toBeUndefined();
});

test.each([
  ['claude-sonnet-5-6', 2, 10],
  ['anthropic/claude-sonnet-5.6', 2, 10],
  ['claude-sonnet-5-6-20261201', 2, 10],
  ['gpt-6.2-astra', 8, 40],
  ['openai/gpt-6.2-sol:nitro', 2, 10],
  ['gemini-4-carbon', 4, 20],
  ['google/gemini-4-neon', 3, 15],
  ['models/gemini-4-hydrogen', 1.5, 7.5],
])('%s has a price of its own', async (name, input, output) => {
  const { assumed, ratesAt } = await factsAbout(name, OPENAI);
  expect([assumed, ratesAt(1, at('12:00'))]).toMatchObject([undefined, { input, output }]);
});

test.each([
  ['claude-sonnet-9', 'claude-sonnet', 3, 15],
  ['us.anthropic.claude-haiku-9-20290101-v1:0', 'claude-haiku', 1, 5],
  ['claude-saga-9', 'claude', 15, 75],
  ['GPT-9-Sol', 'gpt-sol', 5, 30],
  ['gpt-9-luna-pro', 'gpt', 75, 180],
  ['gpt-oss:20b-q4_K_M', 'gpt-oss', 0.075, 0.3],
  ['gemini-9-xenon', 'gemini', 4, 20],
  ['gemini-2.5-pro-ultra', 'gemini', 4, 20],
  ['o9', 'o', 150, 600],
])('%s is priced as the dearest %s at any address', async (name, family, input, output) => {
  for (const url of [OPENAI, LOCAL]) {
    const { assumed, ratesAt } = await factsAbout(name, url);
    expect([assumed, ratesAt(1, at('12:00'))]).toMatchObject([{ family }, { input, output }]);
  }
});

test.each([
  [OPENAI, 600],
  ['http://10.0.0.5:4000/v1', 600],
  ['http://gateway:4000/v1', 600],
  ['https://localhost.example.com/v1', 600],
  ['https://127.0.0.1.example.com/v1', 600],
  [LOCAL, undefined],
  ['http://127.0.0.2:8000/v1', undefined],
  ['http://[::1]:8000/v1', undefined],
])('at %s, the output of a model of no known family costs %j', async (url, output) => {
  expect((await rates('house-model', url))?.output).toBe(output);
});

test('every model that an SDK lists has a price, and every general one has its own', async () => {
  const namesIn = (file, type) =>
    new RegExp(`export type ${type} =.*`)
      .exec(readFileSync(`node_modules/${file}`, 'utf8'))[0]
      .match(/(?<=')[\w.-]+(?=')/g);
  const general = [
    ...namesIn('openai/resources/shared.d.ts', 'ChatModel'),
    ...namesIn('@anthropic-ai/sdk/resources/messages/messages.d.ts', 'Model'),
  ];
  const assumed = [];
  for (const name of [...general, ...namesIn('openai/resources/shared.d.ts', 'AllModels')]) {
    const facts = await factsAbout(name, name.startsWith('claude') ? 'https://api.anthropic.com/v1' : OPENAI);
    expect([name, facts.ratesAt(1, at('12:00')).output > 0]).toEqual([name, true]);
    if (facts.assumed && general.includes(name)) assumed.push(name);
  }
  expect(general).toEqual(expect.arrayContaining(['gpt-6.2-sol', 'claude-sonnet-5-6']));
  // Goalkeeper knows of no list price for these.
  expect(assumed.filter((name) => !name.startsWith('claude-mythos-'))).toEqual([]);
});

test("the setting outranks the server's list, and that outranks the built-in price unless it is zero", async () => {
  const server = listed({ pricing: { prompt: '0.000007', completion: '0.000021' } });
  const free = listed({ pricing: { prompt: '0', completion: '0' } });
  const stated = { input: 1, output: 2 };
  expect([
    await rates('gpt-6.2-sol', OPENAI, { listed: server, stated }),
    await rates('gpt-6.2-sol', OPENAI, { listed: server }),
    await rates('gpt-6.2-sol', OPENAI, { listed: free }),
    await rates('house-model', OPENAI, { listed: free }),
    await rates('house-model', LOCAL, { listed: free }),
    await rates('house-model:free', OpenRouter.url, { listed: free }),
  ]).toMatchObject([2, 21, 10, 600, 0, 0].map((output) => ({ output })));
});

test.each([
  { prompt: '-1', completion: '-1' },
  { prompt: '3', completion: '15' },
  { prompt: '', completion: '' },
  { prompt: '0.000003' },
  { input: 0.000003, output: 0.000015 },
  'free',
])('the listed price %j is no price', (pricing) => {
  expect(listed({ pricing, context_length: 8192 })).toMatchObject({ ratesAt: undefined, window: 8192 });
});

test('limits are read from a list where they make sense', () => {
  expect([
    listed({ max_model_len: 4096 }),
    listed({ context_window: 131_072, max_completion_tokens: 8192 }),
    listed({ context_length: -1, max_tokens: 'many', architecture: { input_modalities: ['text'] } }),
  ]).toMatchObject([
    { window: 4096 },
    { window: 131_072, mostOutput: 8192 },
    { window: undefined, mostOutput: undefined, takesImages: false },
  ]);
  expect(readListing([{ id: 'm', pricing: { input: 0.3, output: 0.9 } }])[0].ratesAt()).toEqual({
    input: 0.3,
    output: 0.9,
  });
});

test('a listed price follows the size of the input and the time of day', () => {
  const overrides = [
    { min_prompt_tokens: 200_000, prompt: '0.000002' },
    { utc_start: 2200, utc_end: 400, utc_days: ['monday'], completion: '0.00001' },
  ];
  const { ratesAt } = listed({ pricing: { prompt: '0.000001', completion: '0.000005', overrides } });
  expect([ratesAt(1, at('12:00')), ratesAt(200_001, at('03:59')), ratesAt(1, at('03:59') + 86_400_000)]).toMatchObject([
    { input: 1, output: 5 },
    { input: 2, output: 10 },
    { input: 1, output: 5 },
  ]);
});

test("each call is charged at its own hour's price", async () => {
  let time = at('00:50');
  using scripted = await ScriptedModel.start(() => bash('ls'), DeepSeek);
  const { call, goal } = await meteredSession(scripted, { now: () => time });
  await call();
  const offPeak = scripted.billed.cost;
  time = at('01:10');
  await call();
  expect(goal.spent.cost).toBeCloseTo(offPeak + 2 * (scripted.billed.cost - offPeak), 10);
});

test('OpenRouter is held to the price that is reserved', async () => {
  using scripted = await ScriptedModel.start(() => ({ ...bash('ls'), thinking: 1e6, markup: 2 }), OpenRouter);
  const { call } = await meteredSession(scripted, { limits: { cost: 0.05 }, role: 'verifier' });
  await call();
  expect(scripted.requests[0].body.provider).toEqual({ max_price: { prompt: '6', completion: '30' } });
  expect(scripted.billed.cost).toBeLessThanOrEqual(0.05);
});
