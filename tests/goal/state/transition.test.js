import * as fc from 'fast-check';
import { applyMessage } from '../../../src/goal/state/orders.ts';
import { transition } from '../../../src/goal/state/transition.ts';
import { reasons } from '../../../src/lib/errors/reasons.ts';
import { aGoal, aProof, LIMITS, message, workAt } from '../../support/goals.js';
import { forAll } from '../../support/property.js';

const work = workAt(aProof().commit);
const stop = (goal, reason) => transition(goal, { type: 'stop', stop: { reason, detail: '' } });
const approve = (goal) => transition(goal, { type: 'approve', by: 'reviewer', at: 0 });

test('only an accepted proof of the very head completes a goal', () => {
  const statusWith = (proof) => stop(aGoal({ work, proof }), 'proven').status;
  expect(statusWith(aProof())).toBe('complete');
  const lacking = [
    undefined,
    aProof({ tests: 'held' }),
    aProof({ checks: 'failed' }),
    aProof({}, { commit: 'b' }),
    aProof({}, { verdict: undefined }),
  ];
  expect(lacking.map(statusWith)).toEqual(Array(5).fill('active'));
});

test('approval completes a goal that is held, on that commit only', () => {
  const held = stop(aGoal({ work, proof: aProof({ tests: 'held' }) }), 'needs_approval');
  expect(approve(held)).toMatchObject({
    status: 'complete',
    stop: { reason: 'approved' },
    proof: { approvedBy: 'reviewer' },
  });
  expect(approve({ ...held, work: workAt('b') }).status).toBe('blocked');
  expect(approve({ ...held, proof: aProof({ tests: 'held', clean_room: 'failed' }) }).status).toBe('blocked');
});

test('a bare resume raises only what ran out, and a grant only what it names', () => {
  const spent = stop(aGoal({ spent: { turns: 3, tokens: 1_990_000, minutes: 5, cost: 1 } }), 'max_tokens');
  expect(transition(spent, { type: 'resume', grant: {} }).limits).toEqual({ ...LIMITS, tokens: 4_000_000 });
  expect(transition(spent, { type: 'resume', grant: { cost: 3 } }).limits).toEqual({ ...LIMITS, cost: 4 });
  expect(transition(spent, { type: 'resume', grant: 'nothing' }).limits).toEqual(LIMITS);
  expect(transition(stop(aGoal(), 'requested'), { type: 'resume', grant: {} }).limits).toEqual(LIMITS);
});

test('no run of orders completes an unproven goal, lowers its spend, or counts twice', () => {
  const order = fc.constantFrom(
    { kind: 'stop', reason: 'requested' },
    { kind: 'stop', reason: 'cleared' },
    { kind: 'resume', grant: { turns: 1 }, hint: 'Try again.' },
    { kind: 'approve' },
    { kind: 'steer', text: 'Use a Map.' },
    { kind: 'edit', contract: aGoal().contract },
  );
  const spent = { turns: 2, tokens: 5, minutes: 1, cost: 1 };
  return forAll([fc.array(fc.oneof(order, fc.constantFrom(...Object.keys(reasons))))], (steps) => {
    let goal = aGoal({ spent, work });
    for (const [index, step] of steps.entries()) {
      const apply = (state) =>
        typeof step === 'string' ? stop(state, step) : applyMessage(state, message(`m${index}`, step));
      goal = apply(goal);
      expect(apply(goal)).toBe(goal);
    }
    expect(goal.status).not.toBe('complete');
    expect(goal.spent).toEqual(spent);
    expect(goal.stop === undefined).toBe(goal.status === 'active');
  });
});
