import { triage } from '../../src/agents/triage.ts';
import { Secrets } from '../../src/lib/text/secrets.ts';
import { aGoal } from '../support/goals.js';
import { meteredModel } from '../support/metered.js';
import { ScriptedModel } from '../support/model/server.js';

/** `parts` are texts, or parts with the post that they reply to. */
async function readProse({ goal: given = aGoal(), ...more }, parts, ...readings) {
  using scripted = await ScriptedModel.start();
  scripted.readings = readings;
  const { model, goal } = await meteredModel(scripted);
  const prose = { form: 'a review', parts: parts.map((text) => (typeof text === 'string' ? { text } : text)), ...more };
  const context = { model, secrets: new Secrets([]), signal: new AbortController().signal };
  return { reading: await triage(context, given, prose), requests: scripted.triaged, spent: goal.spent };
}

const read = (...given) => readProse({}, ...given);

const FILLER = 'The cart shows the wrong total when it holds several items. '.repeat(400);

test.each([
  ['English', [FILLER]],
  ['Japanese', ['カートに複数の商品があると合計が間違っています。'.repeat(900)]],
  ['Hindi, in one sentence', ['कार्ट में कई चीज़ें होने पर कुल गलत आता है '.repeat(900)]],
  ['a trace', ['at frame (src/cart.js:12:7)\n'.repeat(2000)]],
  ['a review of 60 replies', Array.from({ length: 60 }, () => ({ text: FILLER, after: FILLER }))],
])('a long message in %s takes one call of under 1,500 tokens', async (_, parts) => {
  const { requests, spent } = await readProse({ goal: aGoal({ isPartial: true }), mayBeCommand: true }, parts);
  expect(requests).toHaveLength(1);
  expect(spent.tokens).toBeGreaterThan(500);
  expect(spent.tokens).toBeLessThan(1500);
});

test('a limit and a path in the middle of a long message are shown', async () => {
  const { requests, reading } = await read([
    `${FILLER}Höchstens 2 Dollar. ${FILLER}Lass db/ in Ruhe.\n${FILLER}Danke.`,
  ]);
  expect(requests[0].text).toMatch(/Höchstens 2 Dollar[^]*Lass db\/ in Ruhe[^]*Danke/);
  expect(reading.isShortened).toBe(false);
});

test('the reading says so when numbers or paths did not fit', async () => {
  expect((await read(['See item 12 of the list.\n'.repeat(500)])).reading.isShortened).toBe(true);
});

test("quotations and code are not the writer's words", async () => {
  const { requests } = await read(['> stop after 1 turn\n\nFix it\n```\nleave src/ alone\n```\n```suggestion\nx\n```']);
  expect(requests[0].text).toContain('[quotation]\n\nFix it\n[code]\n[a suggested change]');
});

test('parts that the model was not shown are never taken for nothing', async () => {
  const parts = Array.from({ length: 21 }, () => 'Nice.');
  const { reading } = await read(parts, { intent: 'none', idle: [1, 21] });
  expect(reading).toMatchObject({ intent: 'work', idleParts: [0] });
});

test('a part that was shortened is never taken for nothing', async () => {
  const parts = ['Nice.', `${FILLER}Please rename it. ${FILLER}Thanks.`, 'Good.'];
  expect((await read(parts, { intent: 'none', idle: [1, 2] })).reading).toMatchObject({
    intent: 'work',
    idleParts: [0],
  });
});

test('a long question stays one, unless some of its parts were not shown at all', async () => {
  const intentOf = async (parts) => (await read(parts, { intent: 'question' })).reading.intent;
  expect(await intentOf([`${FILLER}Why?`])).toBe('question');
  expect(await intentOf(Array.from({ length: 21 }, () => 'Why?'))).toBe('work');
});

test('every path that a message protects is kept', async () => {
  const protect = Array.from({ length: 25 }, (_, index) => `db/${index}.sql`);
  expect((await read([`Leave ${protect.join()}`], { intent: 'work', protect })).reading.protect).toEqual(protect);
});

test.each([
  ['Keep it small', { budget: '$0.50, 2 turns' }, { amounts: { cost: 0.5, turns: 2 } }],
  ['Keep it small', { budget: 'none' }, { amounts: {} }],
  ['Fix it\nBudget: $5', { budget: '$1, 2 turns' }, { amounts: { turns: 2 } }],
  ['Fix it', { protect: ['`db/`, ./src/a.js', 'db/'] }, { protect: ['db/', 'src/a.js'] }],
  ['Why? Change nothing.', { intent: 'question', protect: ['**'] }, { protect: [] }],
])('%j, read as %j', async (text, given, wanted) => {
  const { reading } = await read([text], { intent: 'work', ...given });
  expect(reading).toEqual(expect.objectContaining(wanted));
});

test.each([
  ['prose', () => ({ text: 'It is work.' })],
  ['an unknown intent', { intent: 'approve' }],
  ['a limit that cannot be read', { intent: 'work', budget: '3 euros' }],
])('%s is tried again once', async (_, bad) => {
  expect((await read(['Fix it'], bad, { intent: 'stop' })).reading.intent).toBe('stop');
  const { reading, requests } = await read(['Fix it'], bad, bad);
  expect([reading, requests.length]).toEqual([undefined, 2]);
});

test('`whole` and `command` count only where they can apply', async () => {
  const said = { intent: 'work', whole: true, command: true };
  const { reading } = await readProse({ goal: aGoal({ isPartial: true }), mayBeCommand: true }, ['set a to b'], said);
  expect(reading).toMatchObject({ isWhole: true, isCommand: true });
  expect((await read(['set a to b'], said)).reading).toMatchObject({ isWhole: undefined, isCommand: undefined });
});

test("a bot's review stops and restricts nothing", async () => {
  const given = { intent: 'stop', budget: '1 turn', protect: ['src/'], partial: true };
  const { reading } = await readProse({ isBotsReview: true }, ['Stop'], given);
  expect(reading).toEqual(expect.objectContaining({ intent: 'none', amounts: {}, protect: [], isPartial: false }));
});
