import { noAmounts } from '../../src/goal/budget/limits.ts';
import { parseContract } from '../../src/goal/contract/contract.ts';
import { newGoal } from '../../src/goal/state/new-goal.ts';
import { gates } from '../../src/proof/gates/index.ts';

export const LIMITS = { turns: 20, tokens: 2_000_000, minutes: 120, cost: 10 };

export function message(key, order) {
  return { key, at: '2026-01-01T00:00:00Z', author: { login: 'maintainer', id: 101 }, thread: 1, order };
}

export function aGoal({ text = 'Fix the cart', trusted = true, ...fields } = {}) {
  const placement = { id: '1', base: 'main', branch: 'goal/1-fix-the-cart', limits: LIMITS };
  const order = { kind: 'set', contract: parseContract({ text, trusted }), placement, reuseBranch: false };
  return { ...newGoal(message('comment-1', order), order), ...fields };
}

export const aRecipe = (parts) => ({ tools: [], env: [], setup: [], services: [], checks: [], leftToCi: [], ...parts });

/** A branch at `head`, whose baseline has been taken. */
export function workAt(head = 'a'.repeat(40), fields = {}) {
  const plan = { checks: [], detected: false, recipe: aRecipe(), protect: [], mayChange: [] };
  const baseline = { commit: 'b'.repeat(40), setup: '', notes: [], checks: [], rewritten: [] };
  return { kind: 'started', head, pushed: true, conflicts: [], plan, baseline, ...fields };
}

/** A turn whose checkpoint is due. */
export function aTurn(fields = {}) {
  return {
    phase: 'saved',
    number: 1,
    proposal: 'continue',
    summary: 'Worked.',
    notes: [],
    spent: noAmounts,
    ...fields,
  };
}

export function aProof(outcomes = {}, fields = {}) {
  return {
    commit: 'a'.repeat(40),
    gates: gates.map(({ id, title }) => ({ gate: id, title, outcome: outcomes[id] ?? 'passed', note: 'A note.' })),
    checks: [],
    witnesses: [{ kind: 'test', name: 'adds every price' }],
    verdict: { decision: 'accept', reason: 'Sound.' },
    ...fields,
  };
}

export const evidenceOf = (proof, id) => proof.gates.find(({ gate }) => gate === id)?.evidence;
