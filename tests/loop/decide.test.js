import { answerNotice } from '../../src/goal/state/answer.ts';
import { applyEvent } from '../../src/goal/state/events.ts';
import { budgetStop, decide } from '../../src/loop/checkpoint/decide.ts';
import { measure } from '../../src/loop/checkpoint/measure.ts';
import { modes, taskOf } from '../../src/loop/modes/index.ts';
import { aGoal, aProof, aTurn, LIMITS, workAt } from '../support/goals.js';

const REJECTED = aProof({ verifier: 'failed' }, { verdict: { decision: 'reject', reason: 'No.' } });
const QUOTA = { reason: 'quota', detail: '' };
const lastTurn = { spent: { turns: LIMITS.turns, tokens: 0, minutes: 0, cost: 0 } };
const stalledFor = (turns) => ({ stall: { turns, trees: [], files: [] } });
const unread = { steering: [{ key: 'k', author: 'maintainer', text: 'Wait.', delivered: false }] };
const withStories = (...ids) => ({
  contract: { ...aGoal().contract, stories: ids.map((id) => ({ id, title: id, text: '', passes: false })) },
});

function decided(proposal, { goal, ...facts } = {}) {
  const given = aGoal({ work: workAt(), journal: [aTurn({ proposal })], ...goal });
  const whole = applyEvent(given, { type: 'lease_taken' }, modes);
  const rest = { now: 7, generated: [], sentBack: [], hasMoved: false, changedSinceReview: [] };
  return decide(structuredClone({ ...rest, goal: whole, task: taskOf(whole), ...facts }));
}

test.each([
  ['more to do', 'continue', {}, 'next turn'],
  ['an accepted claim with a witness', 'complete', { proof: aProof() }, 'proven'],
  ['an accepted claim with none', 'complete', { proof: aProof({}, { witnesses: [] }) }, 'checked'],
  ['an accepted claim that changed tests', 'complete', { proof: aProof({ tests: 'held' }) }, 'needs_approval'],
  ['a rejected claim', 'complete', { proof: REJECTED }, 'next turn'],
  ['an accepted claim that a later gate failed', 'complete', { proof: aProof({ tests: 'failed' }) }, 'next turn'],
  ['a claim that no verifier saw', 'complete', { proof: aProof({}, { verdict: undefined }) }, 'next turn'],
  ['an accepted blocked', 'blocked', { proof: aProof() }, 'worker_blocked'],
  ['a rejected blocked', 'blocked', { proof: REJECTED }, 'next turn'],
  ['a push during the proof', 'complete', { proof: aProof(), hasMoved: true }, 'again'],
  ['a push during a proof that failed', 'complete', { proof: REJECTED, hasMoved: true }, 'next turn'],
  ['a comment during the proof', 'complete', { proof: aProof(), goal: unread }, 'next turn'],
  ['a comment with no turn left', 'complete', { proof: aProof(), goal: { ...unread, ...lastTurn } }, 'proven'],
  [
    'a review with no turn left',
    'complete',
    { proof: aProof(), goal: { requests: [{ label: 'R1', text: 'More.', state: 'new' }], ...lastTurn } },
    'max_turns',
  ],
  ['a proof in the last turn', 'complete', { proof: aProof(), goal: lastTurn }, 'proven'],
  ['a rejection in the last turn', 'complete', { proof: REJECTED, goal: lastTurn }, 'max_turns'],
  ['a proof after the worker was stopped', 'complete', { proof: aProof(), halt: QUOTA }, 'proven'],
  ['a stopped worker in the last turn', 'continue', { halt: QUOTA, goal: lastTurn }, 'quota'],
  ['two turns with no progress', 'continue', { goal: stalledFor(2) }, 'next turn'],
  ['three turns with no progress', 'continue', { goal: { ...stalledFor(3), ...lastTurn } }, 'stalled'],
  ['an accepted story with another to come', 'complete', { proof: aProof(), goal: withStories('A', 'B') }, 'next turn'],
  ['the last story', 'complete', { proof: aProof(), goal: withStories('A') }, 'again'],
])('%s (%s)', (_, proposal, facts, expected) => {
  const { next } = decided(proposal, facts);
  expect(next === 'again' ? next : (next.stop?.reason ?? 'next turn')).toBe(expected);
});

test('only an accepted story is recorded, with whether it needs approval', () => {
  const accepted = (proof) => decided('complete', { proof, goal: withStories('A', 'B') }).accepted;
  expect([aProof(), aProof({ tests: 'held' }), REJECTED].map(accepted)).toMatchObject([
    { id: 'A', needsApproval: false },
    { id: 'A', needsApproval: true },
    undefined,
  ]);
});

test('requests are answered by an accepted claim alone', () => {
  const place = { pull: 2, comment: 9, path: 'a.js', commit: 'c' };
  const goal = { requests: [{ label: 'R1', text: 'Rename it.', state: 'delivered', place }] };
  expect(decided('complete', { goal, proof: aProof(), changedSinceReview: ['R1'] }).next).toMatchObject({
    answered: ['R1'],
    replies: [{ thread: 2, reply: { comment: 9, hasChanged: true } }],
  });
  expect(decided('complete', { goal, proof: REJECTED }).next).toMatchObject({ answered: [], replies: [] });
});

test('the worker is told of generated files, of the gate that refused, and of a stall', () => {
  expect(decided('complete', { proof: REJECTED, generated: ['out/'], goal: stalledFor(1) }).next.feedback).toEqual([
    expect.stringContaining('the checks generate `out/`'),
    'Your "complete" was rejected by the verifier: A note.',
    expect.stringContaining('Change your approach'),
  ]);
});

test('a checkpoint that is due is stopped only by the minutes', () => {
  const journal = [aTurn()];
  const outOfTime = { spent: { ...lastTurn.spent, minutes: LIMITS.minutes } };
  const goals = [lastTurn, { ...lastTurn, journal }, { ...outOfTime, journal }];
  expect(goals.map((fields) => budgetStop(aGoal(fields))?.reason)).toEqual(['max_turns', undefined, 'max_minutes']);
});

test("an answer is posted with the verifier's agreement after it", () => {
  const { detail } = decided('answered', { proof: aProof() }).next.stop;
  expect(answerNotice(aGoal(), { summary: 'It is fixed.' }, detail).text).toBe(
    'It is fixed.\n\nHaving checked the answer, the verifier agrees: Sound.',
  );
});

test('a worker that asks before it has changed anything does not wait for the checks to run again', async () => {
  const work = workAt();
  const goal = aGoal({ work: { ...work, head: work.baseline.commit }, journal: [aTurn({ proposal: 'blocked' })] });
  const { results } = await measure({ state: { goal, task: taskOf(goal) } });
  expect(results).toBe(goal.work.baseline.checks);
});
