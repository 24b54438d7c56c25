import { parseContract } from '../../../src/goal/contract/contract.ts';
import { applyMessage } from '../../../src/goal/state/orders.ts';
import { transition } from '../../../src/goal/state/transition.ts';
import { modes } from '../../../src/loop/modes/index.ts';
import { aGoal, aProof, LIMITS, message, workAt } from '../../support/goals.js';

const contract = (text) => parseContract({ text, trusted: true });
const apply = (goal, ...orders) =>
  orders.reduce((now, order) => applyMessage(now, message(`m-${now.inbox.handled.length}`, order), modes), goal);
const set = (text, placement, more) => ({
  kind: 'set',
  contract: contract(text),
  placement: { id: '1', limits: LIMITS, ...placement },
  ...more,
});
const request = (cause) => ({ kind: 'reopen', cause, why: 'a reason', requests: [{ text: 'More.' }] });
const head = aProof().commit;
const held = (at) =>
  aGoal({
    status: 'blocked',
    stop: { reason: 'needs_approval', at },
    work: workAt(head),
    proof: aProof({ tests: 'held' }),
  });

test("a stated budget holds when the spend is kept, and is the size of an edited goal's next grant", () => {
  expect(apply(aGoal(), set('Fix it. Budget: $1', {}, { keepSpend: true })).limits.cost).toBe(1);
  const edited = apply(aGoal(), { kind: 'edit', contract: contract('Fix it. Budget: $1') });
  const spent = transition(edited, { type: 'stop', stop: { reason: 'max_cost' } });
  expect(apply(spent, { kind: 'resume', grant: {}, hint: '' }).limits.cost).toBe(2);
});

test("on a person's pull request, only proven commits become the next goal's baseline", () => {
  const adoptedAfter = (status) =>
    apply(aGoal({ status, adopted: 'theirs' }), set('Again', { adopt: { head: 'ours' } })).adopted;
  expect(['blocked', 'cleared', 'complete'].map(adoptedAfter)).toEqual(['theirs', 'theirs', 'ours']);
});

test('an approval counts only after the exception was shown, and with no review unread', () => {
  const approve = { kind: 'approve' };
  const goals = [
    apply(held(0), approve),
    apply(held(Date.parse('2026-01-01T00:00:05Z')), approve),
    apply(held(0), request('bot'), approve),
  ];
  expect(goals.map(({ status }) => status)).toEqual(['complete', 'blocked', 'blocked']);
});

test('a review that nobody has read keeps a proof from completing the goal', () => {
  const reviewed = apply(aGoal({ work: workAt(head), proof: aProof() }), request('person'));
  expect(transition(reviewed, { type: 'stop', stop: { reason: 'proven' } }).status).toBe('active');
});

test('only CI that reopens a goal counts as a repair', () => {
  expect(
    ['active', 'complete'].map((status) => apply(aGoal({ status, proof: aProof() }), request('ci')).repairs),
  ).toEqual([0, 1]);
});

test('a comment made after the draft reaches the worker', () => {
  const drafted = aGoal({
    status: 'blocked',
    stop: { reason: 'draft_ready' },
    draft: {},
    steering: [{ text: 'Read.', delivered: true }],
  });
  expect(apply(drafted, { kind: 'steer', text: 'Keep the API.' }, { kind: 'approve' })).toMatchObject({
    status: 'active',
    steering: [{ text: 'Keep the API.' }],
  });
});
