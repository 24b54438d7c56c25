import { parseContract } from '../../src/contract/contract.ts';
import { newGoal } from '../../src/goal/new-goal.ts';

export const LIMITS = { turns: 20, tokens: 2_000_000, minutes: 120, cost: 10 };

export function message(key, order) {
  return { key, at: '2026-01-01T00:00:00Z', author: { login: 'maintainer', id: 101 }, thread: 1, order };
}

export function aGoal({ text = 'Fix the cart', trusted = true, ...fields } = {}) {
  const placement = { id: '1', base: 'main', branch: 'goal/1-fix-the-cart', limits: LIMITS };
  const order = { kind: 'set', contract: parseContract({ text, trusted }), placement, reuseBranch: false };
  return { ...newGoal(message('comment-1', order), order), ...fields };
}

export function aProof(outcomes = {}, fields = {}) {
  const gates = ['checks', 'protected', 'clean_room', 'machinery', 'tests', 'verifier'].map((gate) => ({
    gate,
    outcome: outcomes[gate] ?? 'passed',
    note: 'A note.',
  }));
  return {
    commit: 'a'.repeat(40),
    gates,
    checks: [],
    witnesses: [{ kind: 'test', name: 'adds every price' }],
    fixed: [],
    granted: [],
    verdict: { decision: 'accept', reason: 'Sound.' },
    ...fields,
  };
}
