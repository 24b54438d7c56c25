import { type DailyCosts, isRecent } from '../../budget/caps.ts';
import { addAmounts, hasLentBudget, reservedIn } from '../../budget/limits.ts';
import { offersNoWork } from '../answer.ts';
import type { Goal } from '../goal.ts';
import { type SpendRecord, withCharge } from './spending.ts';

export const UNKNOWN_MODEL = 'unknown';

/** The thread's earlier goals, and then this one. A step's spend is in the record of its parent. */
export function recordsOf(goal: Goal): SpendRecord[] {
  if (goal.parent) return [];
  const { id, contract, requester, stop, display, work, spent } = goal;
  const hasWork = !offersNoWork(goal);
  const record = {
    id,
    title: contract.title,
    requester: requester.login,
    reason: stop?.reason,
    pull: hasWork ? display.pullRequest?.number : undefined,
    head: hasWork && work.pushed ? work.head : undefined,
    cost: spent.cost,
    charges: goal.charges,
  };
  return [...(goal.earlier ?? []), record];
}

/** What a new goal keeps of the one that it replaces. */
export function recordsLeftBy(goal: Goal, at: number): SpendRecord[] {
  return recordsOf(goal)
    .filter(({ charges }) => charges.some(({ day }) => isRecent(day, at)))
    .map((record) => ({ ...record, reason: record.reason ?? 'cleared' }));
}

export function dailyCostsOf(records: readonly SpendRecord[]): DailyCosts {
  const costs: Record<string, number> = {};
  for (const { day, cost } of records.flatMap(({ charges }) => charges)) costs[day] = (costs[day] ?? 0) + cost;
  return costs;
}

/** Charges what the steps reserved, when they are dropped. A step that was not stopped in time may spend all of it. */
export function withReservedSpent(goal: Goal, at: number): Goal {
  if (!hasLentBudget(goal)) return goal;
  const reserved = reservedIn(goal);
  const charges = withCharge(goal.charges, reserved, goal.conditions?.model ?? UNKNOWN_MODEL, at);
  return { ...goal, spent: addAmounts(goal.spent, reserved), charges };
}
