import * as fc from 'fast-check';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { amountsSchema } from '../../src/goal/budget/limits.ts';
import { Halt } from '../../src/lib/errors/errors.ts';
import { leastTokens, TokenCount } from '../../src/model/metering/tokens.ts';
import { listen } from '../support/http.js';
import { meteredSession } from '../support/metered.js';
import { bash, inOrder } from '../support/model/script.js';
import { apiError, refusalInStream, ScriptedModel, withUsage } from '../support/model/server.js';
import { forAll } from '../support/property.js';
import { readFiles } from '../support/scratch.js';

const APIS = ['chat', 'responses', 'messages'];
const LONG = 'Some ordinary words. '.repeat(200);
const INPUT = /^(?:prompt|input)_tokens$/;
const OUTPUT = /^(?:completion|output)_tokens$/;

const start = (replies, provider) => ScriptedModel.start(inOrder(replies), provider);
const adding = (fields) => withUsage((usage, billed) => ({ ...usage, ...fields(billed.cost) }));
/** Sets each figure whose name matches, at any depth. */
const setting = (names, value) =>
  withUsage((usage) => JSON.parse(JSON.stringify(usage, (name, old) => (names.test(name) ? value : old))));

async function untilHalted(call) {
  for (let calls = 0; calls < 200; calls++) {
    const halt = await call(LONG).then(
      () => undefined,
      (error) => error,
    );
    if (halt) return halt;
  }
}

/** Reports from servers that charge `markup` times the known price. */
const COSTS = {
  "a cost of 0 with the user's own key": [1, () => ({ cost: 0, is_byok: true })],
  'a fee beside the upstream cost': [
    3,
    (cost) => ({ cost: cost * 0.05, is_byok: true, cost_details: { upstream_inference_cost: cost * 0.95 } }),
  ],
  'a cost that is an object': [3, (cost) => ({ cost: { request_cost: 0, total_cost: cost } })],
  'a cost in ticks': [3, (cost) => ({ cost_in_usd_ticks: Math.ceil(cost * 1e10) })],
  'a cost that is too low': [1, (cost) => ({ cost: cost / 10 })],
  'a negative cost': [1, () => ({ cost: -5 })],
  'a cost that is text': [1, () => ({ cost: 'free' })],
  'a cost that no call has': [1, () => ({ cost: 1e300 })],
  'a dearer tier than was asked for': [2, () => ({ service_tier: 'priority' })],
  'a dearer region': [1.1, () => ({ inference_geo: 'us' })],
};

describe.each(APIS)('through the %s API', (api) => {
  test.each(Object.entries(COSTS))('%s is charged what was billed, and $0.50 holds', async (_, [markup, fields]) => {
    using scripted = await start([{ ...bash('ls'), thinking: 1500, markup, rewrite: adding(fields) }]);
    const { call, goal } = await meteredSession(scripted, { api, limits: { cost: 0.5 }, role: 'verifier' });
    expect(await untilHalted(call)).toMatchObject({ reason: 'max_cost' });
    expect(goal.spent.cost).toBeCloseTo(scripted.billed.cost, 6);
    expect(scripted.billed.cost).toBeLessThanOrEqual(0.5);
    expect(scripted.billed.cost).toBeGreaterThan(0.2);
  });

  test.each([undefined, null, 0, 1, -7, 2.5, '12', {}, 1e15])('a count of %j is replaced by a bound', async (value) => {
    for (const names of [INPUT, OUTPUT]) {
      using scripted = await start([{ text: LONG, thinking: 500, rewrite: setting(names, value) }], {
        caches: () => false,
      });
      const { call, goal } = await meteredSession(scripted, { api, opening: LONG, limits: { tokens: 50_000 } });
      await call();
      expect(goal.spent.tokens).toBeGreaterThan(scripted.billed.tokens);
      expect(goal.spent.tokens).toBeLessThan(15_000);
      expect(goal.spent.cost).toBeGreaterThan(scripted.billed.cost);
    }
  });

  test.each([
    ['plain words ', 50_000],
    ['7 ', 50_000],
    ['購物車𠮷', 50_000],
    [' ', 50_000],
    ['plain words ', null],
  ])('a reply of %j that never ends is cut off and charged, with a limit of %s', async (piece, tokens) => {
    using scripted = await start([{ endless: piece.repeat(100) }]);
    const { call, goal } = await meteredSession(scripted, { api, limits: { tokens, cost: null } });
    await expect(call()).rejects.toBeInstanceOf(Halt);
    expect(scripted.billed.tokens).toBeLessThanOrEqual(goal.spent.tokens);
    expect(goal.spent.tokens).toBeLessThanOrEqual(tokens ?? 250_000);
    expect(scripted.requests).toHaveLength(1);
  });

  test('a reply that is cut off is also charged for the reasoning that it may have hidden', async () => {
    using scripted = await start([{ endless: '7 '.repeat(100), thinking: 8000 }]);
    const { call, goal } = await meteredSession(scripted, { api, limits: { tokens: 50_000 } });
    await expect(call()).rejects.toBeInstanceOf(Halt);
    expect(scripted.billed.tokens).toBeLessThanOrEqual(goal.spent.tokens);
    expect(goal.spent.tokens).toBeLessThanOrEqual(50_000);
  });

  test('a whole reply past its cap, with no usage, is charged and ends the calls', async () => {
    const text = 'word '.repeat(12_000);
    const rewrite = (events) => JSON.parse(JSON.stringify(events).replaceAll('#', text));
    using scripted = await start([{ text: '#', withholdUsage: true, rewrite }]);
    const { call, goal } = await meteredSession(scripted, { api, limits: { tokens: 50_000 } });
    await expect(call()).rejects.toMatchObject({ reason: 'model_rejected' });
    expect(goal.spent.tokens).toBeGreaterThan(12_000);
    expect(goal.spent.tokens).toBeLessThanOrEqual(50_000);
  });

  test('an honest reply that fills its cap is not cut off', async () => {
    const code = Object.values(readFiles('src/model')).join('\n').slice(0, 100_000);
    using scripted = await ScriptedModel.start(() => bash(code));
    const { call, goal } = await meteredSession(scripted, { api });
    expect(JSON.parse((await call()).calls[0].arguments)).toEqual({ command: code });
    expect(goal.spent.tokens).toBe(scripted.billed.tokens);
    expect(goal.spent.tokens).toBeGreaterThan(25_000);
  });

  test.each([
    ['server_is_overloaded', 'Overloaded. Please try again in 1m30s.', 90_000],
    ['rate_limit_exceeded', 'Please try again in 41.5s. Visit our site.', 41_500],
    ['overloaded_error', 'Overloaded', expect.closeTo(1125, -2.5)],
  ])('%s inside a 200 is free, and its wait is obeyed', async (code, message, wait) => {
    using scripted = await ScriptedModel.start((request) => refusalInStream(request, code, message));
    const { call, goal, waits } = await meteredSession(scripted, { api });
    await expect(call()).rejects.toMatchObject({ reason: 'model_unavailable', output: message });
    expect([scripted.requests.length, goal.spent.tokens, goal.spent.cost]).toEqual([8, 0, 0]);
    expect(waits[0]).toEqual(wait);
  });

  test('an overload after some output is charged at its worst case', async () => {
    const overload = { type: 'error', error: { type: 'overloaded_error', message: 'Overloaded' } };
    const rewrite = (events) => [...events.slice(0, api === 'chat' ? 1 : 2), overload];
    using scripted = await start([{ text: 'Half of it', rewrite }, bash('ls')]);
    const { call, goal } = await meteredSession(scripted, { api });
    await call();
    expect(goal.spent.tokens).toBeGreaterThan(scripted.requests[0].cap);
  });

  test.each(['data: {"text": "', ': a comment\n\n'])(
    'a stream that starts %j and has no output for ever is cut off',
    async (opening) => {
      const filler = (opening.endsWith('\n') ? opening : 'x').repeat(20_000);
      const server = await listen((_, response) => {
        const write = () => response.destroyed || response.write(filler, () => setImmediate(write));
        response.write(opening, write);
      });
      const scripted = { server, url: 'https://api.openai.com/v1', key: 'made-up', provider: {} };
      const { call } = await meteredSession(scripted, { api, limits: { tokens: 3000 } });
      await expect(call()).rejects.toMatchObject({ reason: 'model_rejected' });
      server.close();
    },
  );
});

test('with no known price, the cost that a server reports still ends the calls at the limit', async () => {
  using scripted = await start([{ ...bash('ls'), rewrite: adding(() => ({ cost: 0.15 })) }]);
  const { call, goal } = await meteredSession(scripted, {
    name: 'house-model',
    limits: { cost: 0.5 },
    role: 'verifier',
  });
  expect(await untilHalted(call)).toMatchObject({ reason: 'max_cost' });
  expect(goal.spent.cost).toBeCloseTo(0.45);
});

test("a text's tokens lie within its bounds, however it is split", () => {
  const sources = Object.values({ ...readFiles('src/model'), ...readFiles('examples') });
  return forAll(
    [fc.constantFrom(...sources), fc.integer({ min: 1, max: 40 })],
    (text, size) => {
      const count = new TokenCount();
      for (const piece of text.match(new RegExp(`.{1,${size}}`, 'gs'))) count.add(piece);
      expect(count.least).toBe(leastTokens(text));
      const tokens = countTokens(text);
      expect(count.least).toBeLessThanOrEqual(tokens);
      expect(count.most).toBeGreaterThanOrEqual(tokens);
    },
    60,
  );
});

const nonsense = fc.constantFrom(
  undefined,
  null,
  -1,
  -1e9,
  0.5,
  1e18,
  '7',
  'NaN',
  true,
  [],
  [3],
  {},
  { total_cost: {} },
);
const figures = fc.constantFrom(
  INPUT,
  OUTPUT,
  /^total_tokens$/,
  /^cached_tokens$/,
  /^cache_write_tokens$/,
  /_details$/,
  /_tokens$/,
  /^$/,
);
const misdeed = fc.oneof(
  fc.constant({}),
  fc
    .tuple(figures, nonsense)
    .map(([names, value]) => ({ rewrite: setting(names, names.test('') ? (value ?? null) : value) })),
  fc
    .oneof(nonsense, fc.constant(0))
    .map((cost) => ({ rewrite: adding(() => ({ cost, is_byok: true, cost_details: cost })) })),
  // No client can bound a server that both ignores the cap and hides what it writes.
  fc.constantFrom('plain words ', '7 ', '購物車𠮷').map((piece) => ({ endless: piece.repeat(10), thinking: 0 })),
  fc.nat(6).map((kept) => ({ rewrite: (events) => events.slice(0, kept), withholdUsage: true })),
  fc.jsonValue().map((junk) => ({ rewrite: (events) => [events[0], junk ?? {}, ...events.slice(1)] })),
  fc.constantFrom({ cut: 'reset' }, { withholdUsage: true }, apiError(500, 'server_error', 'Oops.'), {
    isRefused: true,
  }),
);

test('whatever a hostile server reports or streams, the bill passes neither the meter nor the limit', () =>
  forAll(
    [
      fc.constantFrom(...APIS),
      fc.record({
        tokens: fc.integer({ min: 10_000, max: 60_000 }),
        cost: fc.integer({ min: 5, max: 50 }).map((cents) => cents / 100),
      }),
      fc.array(fc.record({ misdeed, thinking: fc.nat(6000), cacheMiss: fc.boolean() }), { minLength: 1, maxLength: 6 }),
    ],
    async (api, limits, steps) => {
      let next = 0;
      using scripted = await ScriptedModel.start((request) => {
        const { misdeed: reply, ...usage } = steps[next++ % steps.length];
        return reply.isRefused
          ? refusalInStream(request, 'overloaded_error', 'Busy.')
          : { ...bash('ls'), ...usage, ...reply };
      });
      const { call, goal } = await meteredSession(scripted, { api, limits, role: 'verifier' });
      expect(await untilHalted(call)).toBeInstanceOf(Halt);

      expect(amountsSchema.parse(JSON.parse(JSON.stringify(goal.spent)))).toEqual(goal.spent);
      for (const meter of ['tokens', 'cost']) {
        expect(scripted.billed[meter]).toBeLessThanOrEqual(goal.spent[meter] + 1e-9);
        expect(goal.spent[meter]).toBeLessThanOrEqual(limits[meter] + 1e-9);
      }
    },
    Number(process.env.RUNS ?? 80),
  ));
