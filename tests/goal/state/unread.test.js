import * as fc from 'fast-check';
import { parseContract } from '../../../src/goal/contract/contract.ts';
import { applyMessage, firstGoal, interruptsTurn } from '../../../src/goal/state/orders.ts';
import { AS_WORK } from '../../../src/goal/state/reading.ts';
import { understoodSentences } from '../../../src/report/understood.ts';
import { aGoal, aProof, LIMITS, message, workAt } from '../../support/goals.js';
import { forAll } from '../../support/property.js';

const contractOf = (text, trusted = true) => parseContract({ text, trusted });
const placement = { id: '1', base: 'main', branch: 'goal/1', limits: LIMITS };
const set = (text, more) => firstGoal(message('set', { kind: 'set', contract: contractOf(text), placement, ...more }));
const reading = (given) => message('read', { kind: 'read', reading: { ...AS_WORK, ...given } });
const read = (goal, given) => applyMessage(goal, reading(given));
const spent = { turns: 2, tokens: 1000, minutes: 1, cost: 3 };

test("a limit in a goal's own words limits the whole, and later windows too", () => {
  const goal = read(set('Fix it. Keep it under $0.50.'), { amounts: { cost: 0.5 }, protect: ['db/'], isPartial: true });
  expect(goal).toMatchObject({ limits: { cost: 0.5 }, initialLimits: { cost: 0.5 }, contract: { protect: ['db/'] } });
  expect([goal.unread, goal.outbox]).toEqual([undefined, []]);
  expect(understoodSentences(goal)).toBe(
    'Spend at most $0.50. Leave `db/` unchanged. This is only a part of the issue, which stays open.',
  );
});

test('a sentence that asks for more raises nothing, and the card says what would', () => {
  const goal = read(set('Fix it. Spend up to $50.'), { amounts: { cost: 50 } });
  expect(goal.limits).toEqual(LIMITS);
  expect(understoodSentences(goal)).toMatch(/\$50 was not applied.*`Budget:`.*`\/goal resume <amount>`/);
});

test('no reading raises a limit, lifts a protection or closes an issue that was to stay open', () => {
  const amount = (most) => fc.integer({ min: 1, max: 2 * most });
  const anyAmounts = fc.record(Object.fromEntries(Object.entries(LIMITS).map(([name, most]) => [name, amount(most)])));
  return forAll([anyAmounts, fc.constantFrom(spent, undefined)], (amounts, since) => {
    const unread = [{ key: 'a', text: 'Words', since }];
    const goal = read(aGoal({ text: 'Fix it\nProtect: `db/`', spent, unread, isPartial: true }), { amounts });
    for (const name of Object.keys(LIMITS)) expect(goal.limits[name]).toBeLessThanOrEqual(LIMITS[name]);
    expect(goal).toMatchObject({ isPartial: true, contract: { protect: ['db/'] } });
  });
});

test('a goal for a part of its issue closes the issue once the rest is asked for', () => {
  const goal = aGoal({ unread: [{ key: 'a', text: 'Now do the rest', since: spent }], isPartial: true });
  expect(read(goal, { isWhole: true }).isPartial).toBeUndefined();
});

test("a limit in a resume's hint counts from the resume", () => {
  const paused = aGoal({ spent, status: 'paused', stop: { reason: 'requested', detail: '' } });
  const resumed = applyMessage(paused, message('resume', { kind: 'resume', grant: {}, hint: 'aber nur 1 $' }));
  const goal = read({ ...resumed, spent: { ...spent, cost: 3.01 } }, { intent: 'stop', amounts: { cost: 1 } });
  expect(goal).toMatchObject({ status: 'active', limits: { cost: 4 } });
});

test.each([
  ['a labelled line', 'Add a README\nBudget: $0.50', {}],
  ['a sentence', 'Add a README for half a dollar', { cost: 0.5 }],
])("a follow-up's amount in %s covers its own triage", (_, text, amounts) => {
  const stop = { reason: 'proven', detail: '' };
  const finished = aGoal({
    spent: { ...spent, cost: 3.25 },
    status: 'complete',
    stop,
    proof: aProof(),
    work: workAt(),
  });
  const followUp = message('more', { kind: 'extend', contract: contractOf(text) });
  const goal = applyMessage(finished, {
    ...followUp,
    reading: { ...AS_WORK, amounts },
    cost: { tokens: 9, cost: 0.25 },
  });
  expect([goal.limits.cost, goal.spent.cost, goal.unread]).toEqual([3.5, 3.25, undefined]);
});

test('a grant outranks a limit in earlier words that had not been read', () => {
  const paused = aGoal({ spent, status: 'paused', stop: { reason: 'requested', detail: '' } });
  const told = applyMessage(paused, message('comment', { kind: 'steer', text: 'Half a dollar and 1 turn, no more' }));
  const resumed = applyMessage(told, message('resume', { kind: 'resume', grant: { cost: 5 }, hint: '' }));
  expect(read(resumed, { amounts: { cost: 0.5, turns: 1 } }).limits).toMatchObject({ cost: 8, turns: 3 });
});

test.each([
  ['question', true],
  ['work', undefined],
])('a question whose edit is read as %s', (intent, isQuestion) => {
  const edit = message('edit', { kind: 'edit', contract: contractOf('Other words') });
  expect(read(applyMessage(aGoal({ isQuestion: true }), edit), { intent }).isQuestion).toBe(isQuestion);
});

test("only a writer's words wait to be read", () => {
  const contract = contractOf('Stop after 1 turn', false);
  expect(set('x', { contract }).unread).toBeUndefined();
  expect(set('x', { contract, words: 'Be brief' }).unread).toMatchObject([{ text: 'Be brief' }]);
});

test.each([
  ['Why is it slow?', {}, 'question', { status: 'active', isQuestion: true }],
  ['Review this', {}, 'review', { status: 'active', isQuestion: true }],
  ['Why is it red?\nCheck: `make`', {}, 'question', { status: 'active', isQuestion: undefined }],
  ['Thanks', { isObjective: true }, 'none', { status: 'cleared', isQuestion: undefined }],
  ['Abort', { isObjective: true }, 'stop', { status: 'cleared', isQuestion: undefined }],
  ['Thanks', {}, 'none', { status: 'active', isQuestion: undefined }],
])('%j with %j, read as %s', (text, more, intent, wanted) => {
  const { status, isQuestion } = read(set(text, more), { intent });
  expect({ status, isQuestion }).toEqual(wanted);
});

test('a protection ends the turn, and a limit does not', () => {
  expect(interruptsTurn(reading({ protect: ['db/'] }), aGoal())).toBe(true);
  expect(interruptsTurn(reading({ amounts: { cost: 1 } }), aGoal())).toBe(false);
});

describe('words that only point at the thread', () => {
  const background = { discussions: [{ title: 'The total is wrong' }] };
  const goal = set('mach das bitte', { background, placement: { ...placement, branch: 'bot/1-mach-das-bitte' } });

  test("give the goal and its branch the thread's title, in any language", () => {
    expect(read(goal, { isBare: true })).toMatchObject({
      branch: 'bot/1-the-total-is-wrong',
      contract: { title: 'The total is wrong', text: 'mach das bitte' },
    });
    expect(read(goal, {}).branch).toBe('bot/1-mach-das-bitte');
  });

  test('rename no branch that exists', () => {
    expect(read({ ...goal, work: workAt() }, { isBare: true }).branch).toBe('bot/1-mach-das-bitte');
  });
});

test('an amount in a resume of a complete goal limits the repairs that may follow, and raises nothing', () => {
  const complete = aGoal({ spent, status: 'complete', stop: { reason: 'proven', detail: '' }, proof: aProof() });
  const resume = (cost) => applyMessage(complete, message('resume', { kind: 'resume', grant: { cost }, hint: '' }));
  expect(resume(0.5)).toMatchObject({ status: 'complete', limits: { cost: 3.5 } });
  expect(resume(500).limits).toEqual(complete.limits);
});
