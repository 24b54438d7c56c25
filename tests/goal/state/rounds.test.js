import { availableTo, remaining } from '../../../src/goal/budget/limits.ts';
import { parseContract } from '../../../src/goal/contract/contract.ts';
import { limitIn } from '../../../src/goal/state/message.ts';
import { applyMessage } from '../../../src/goal/state/orders.ts';
import { modes } from '../../../src/loop/modes/index.ts';
import { pullRequestBody } from '../../../src/report/markdown/pull-request.ts';
import { aGoal, aProof, LIMITS, message, workAt } from '../../support/goals.js';

const site = {
  url: 'https://github.com/a/b',
  runUrl: 'https://github.com/a/b/1',
  command: '/goal',
  stateRefs: 'refs/goals/',
};
const spent = { turns: 2, tokens: 900_000, minutes: 5, cost: 6 };
const stopped = (status, reason, fields) =>
  aGoal({ status, stop: { reason, detail: '' }, spent, work: workAt(), ...fields });
const proven = (fields) => stopped('complete', 'proven', { proof: aProof(), ...fields });
const after = (goal, order) => applyMessage(goal, message(`comment-${goal.inbox.handled.length + 1}`, order), modes);
const followUp = (text) => ({ kind: 'extend', contract: parseContract({ text, trusted: true }) });
const reopening = (cause) => ({ kind: 'reopen', cause, why: 'a review by reviewer', requests: [] });

describe('an amount that a writer states is the most that is spent', () => {
  test.each([
    ['a follow-up', proven(), followUp('Add a README\nBudget: $0.50')],
    [
      'a follow-up with no limit before',
      proven({ limits: { ...LIMITS, cost: null } }),
      followUp('More\nBudget: $0.50'),
    ],
    ['a follow-up that comes too early', stopped('paused', 'requested'), followUp('More\nBudget: $0.50')],
    ['a resume with money left', stopped('paused', 'requested'), { kind: 'resume', grant: { cost: 0.5 }, hint: '' }],
    ['steering', aGoal({ spent }), { kind: 'limit', amounts: { cost: 0.5 } }],
  ])('in %s, and the worker gets most of it', (_, goal, order) => {
    const next = after(goal, order);
    expect(remaining(next).cost).toBeCloseTo(0.5);
    expect(availableTo('worker', next).cost).toBeCloseTo(0.35);
  });

  test("a setting of the writer's own program, in a plain comment, is none", () => {
    const amounts = (text) => limitIn(text, { isCommand: false })?.amounts;
    expect(['Send this:\nmax_tokens: 4096', 'Max turns: 3'].map(amounts)).toEqual([undefined, { turns: 3 }]);
  });

  test('steering raises no limit', () => {
    expect(after(aGoal({ spent }), { kind: 'limit', amounts: { cost: 50 } }).limits).toEqual(LIMITS);
  });

  test('a bare resume gives the stated amount again, and a later follow-up the first', () => {
    const { limits, granted } = after(proven(), followUp('More\nBudget: $0.50'));
    const used = { limits, granted, spent: { ...spent, cost: 6.5 } };
    const resumed = after(stopped('budget_limited', 'max_cost', used), { kind: 'resume', grant: {}, hint: '' });
    expect([resumed, after(proven(used), followUp('Yet more'))].map((goal) => remaining(goal).cost)).toEqual([0.5, 10]);
  });
});

test.each([
  ['a follow-up', followUp('Add a README'), { title: 'Fix the cart' }],
  ['a review', reopening('person'), { title: 'Fix the cart' }],
  ['failed CI', reopening('ci'), { title: 'Fix the cart' }],
  ['a conflict, whose round goes on', reopening('base'), { isPart: true }],
])('the proven commit is accepted before %s', (_, order, fields) => {
  expect(after(proven(), order).accepted).toMatchObject([{ commit: 'a'.repeat(40), outcome: 'proven', ...fields }]);
});

test('work that waits for approval is not accepted by a review', () => {
  const waiting = stopped('blocked', 'needs_approval', { proof: aProof({ tests: 'held' }) });
  expect(after(waiting, reopening('person'))).toMatchObject({ status: 'active', work: workAt() });
  expect(after(waiting, reopening('person')).accepted).toBeUndefined();
});

describe('the pull request', () => {
  const visible = (goal) => pullRequestBody(goal, site).replace(/<details>[^]*?<\/details>/g, '');

  test('shows an earlier round with its own evidence', () => {
    const { accepted, roundTitle } = after(proven(), followUp('Add a README'));
    const proof = aProof({ witness: 'skipped' }, { witnesses: [] });
    expect(visible(stopped('complete', 'checked', { accepted, roundTitle, proof }))).toMatch(
      /Complete[^]*What was proven before it stands[^]*Closes #1[^]*✅ Proven at .*Fix the cart<br>`adds every price` fails before/,
    );
  });

  test('says when the evidence is for an older base', () => {
    expect(visible(proven({ proof: aProof({}, { forkPoint: 'b'.repeat(40) }) }))).toContain('an older base');
    expect(visible(proven())).not.toContain('an older base');
  });

  test.each([
    ['+on: push\n', 'Apply that patch'],
    ['+# Fixes #7\n+```\n', 'only a view of the patch'],
  ])('names work that was left out, with the patch %j, and closes nothing', (diff, words) => {
    const journal = [{ phase: 'cut_short', number: 1, summary: '', notes: [], description: 'Fixes #1' }];
    const body = visible(proven({ journal, leftOut: [{ path: 'ci.yml', why: 'it is protected', diff }] }));
    expect(body).toMatch(/Part of #1[^]*`ci.yml` was left out[^]*```diff[^]*refs\/goals\/1 && git show/);
    expect(body).toContain(words);
    expect(body).not.toMatch(/(?:closes|fixes) #\d|found no gap/i);
  });
});
