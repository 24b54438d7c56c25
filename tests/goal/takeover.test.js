import { availableTo } from '../../src/goal/budget/limits.ts';
import { applyEvent } from '../../src/goal/state/events.ts';
import { KNOWN_FAILURES } from '../../src/goal/state/proof/evidence.ts';
import { presentTakeover } from '../../src/goal/state/takeover.ts';
import { applyStepEvent } from '../../src/loop/modes/steps/events.ts';
import { modelsTable } from '../../src/report/markdown/spend.ts';
import { modelsOf, takeoverSentences } from '../../src/report/models.ts';
import { aGoal, aProof, aTurn, LIMITS, workAt } from '../support/goals.js';

const PAIR = { model: 'small', stronger: 'large', verifier: 'large' };
const rejected = { proof: aProof({ verifier: 'failed' }, { verdict: { decision: 'reject', reason: 'No.' } }) };
const failed = { proof: aProof({ checks: 'failed' }, { verdict: undefined }) };
const knownFailures = { ...failed, sentBack: [KNOWN_FAILURES] };
const held = { proof: aProof({ tests: 'held' }), sentBack: ['tests'] };
const started = (goal) => applyEvent(goal, { type: 'turn_started' });

/** The goal at the start of the turn after these. */
function after(turns, goal = aGoal({ work: workAt(), conditions: PAIR })) {
  return turns.reduce((before, { proposal = 'complete', ...judged }) => {
    const journal = [...before.journal, aTurn({ number: before.spent.turns, proposal })];
    const event = { type: 'turn_judged', gates: [], feedback: [], sentBack: [], answered: [], replies: [], ...judged };
    return started(applyEvent({ ...before, journal }, event));
  }, started(goal));
}

test.each([
  ['one refusal', [failed], undefined],
  ['two refusals, with work between them', [failed, { proposal: 'continue' }, rejected], 4],
  ['a third refusal', [failed, failed, failed], 3],
  ['a refusal and work that a person may approve', [failed, held, held], undefined],
  ['a refusal and the question about old failures', [failed, knownFailures], undefined],
  ['old failures that go back again for want of a witness', [knownFailures, knownFailures, knownFailures], 4],
  ['a refusal and a rejected blocked', [failed, { ...rejected, proposal: 'blocked' }], 3],
  [
    'a refusal and an accepted blocked',
    [failed, { proof: aProof({ checks: 'failed' }), proposal: 'blocked' }],
    undefined,
  ],
])('the takeover after %s', (_, turns, turn) => {
  expect(after(turns).takeovers).toEqual(turn && [{ round: 0, turn, model: 'large', reason: 'refused' }]);
});

test('with one model nothing takes over, until a stronger one is named', () => {
  const alone = after([failed, failed], aGoal({ work: workAt(), conditions: { model: 'small' } }));
  expect([alone.takeovers, modelsTable(alone), JSON.stringify(modelsOf(alone))]).toEqual([undefined, false, '{}']);
  expect(presentTakeover(started({ ...alone, conditions: PAIR }))).toMatchObject({ turn: 4 });
});

test('a stall is taken over before it stops the goal, and only once', () => {
  const idle = (goal, turns) => started({ ...goal, stall: { ...goal.stall, turns } });
  expect(idle(after([]), 1).takeovers).toBeUndefined();
  const taken = idle(after([]), 2);
  expect([taken.stall.turns, taken.takeovers]).toMatchObject([0, [{ reason: 'stalled' }]]);
  expect(idle(taken, 2)).toMatchObject({ stall: { turns: 2 }, takeovers: taken.takeovers });
});

test('a new round or story goes back to the first model, with no refusal against it', () => {
  const next = { ...after([failed, failed]), accepted: [{ kind: 'round', isPart: true }] };
  expect(presentTakeover(after([failed], next))).toBeUndefined();
  expect(presentTakeover(after([failed, failed], next))).toMatchObject({ round: 1 });
});

test("a parallel step's takeover is shown once by its goal, whose own turns it does not take", () => {
  const seen = { type: 'step_seen', id: 'S1', own: after([failed, failed]) };
  const parent = aGoal({ conditions: PAIR, steps: { list: [{ id: 'S1', state: 'running' }] } });
  const goal = [seen, seen].reduce(applyStepEvent, parent);
  expect(takeoverSentences(goal)).toEqual(['`large` took over step S1 at turn 3, after two claims were refused.']);
  expect(presentTakeover(goal)).toBeUndefined();
});

test.each([
  [undefined, 0.7],
  [0.1, 0.7],
  [0.4, 0.5],
  [9, 0.4],
])('of $1, a review that may cost %s leaves the worker %s', (reviewCost, left) => {
  const goal = aGoal({ limits: { ...LIMITS, cost: 1 }, conditions: { reviewCost } });
  expect(availableTo('worker', goal).cost).toBeCloseTo(left);
  expect(availableTo('verifier', goal).cost).toBe(1);
});
