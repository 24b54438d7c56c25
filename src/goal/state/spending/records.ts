import { type DailyCosts, dayOf, isRecent } from '../../budget/caps.ts';
import type { Goal } from '../goal.ts';
import type { Charge, SpendRecord } from './spending.ts';

export const UNKNOWN_MODEL = 'unknown';

/** A goal of an earlier release has only its total, which counts for the day on which it last stopped or started. */
export function chargesOf({ charges, spent: { tokens, cost }, stop, inbox, conditions }: Goal): Charge[] {
  if (charges || tokens + cost === 0) return charges ?? [];
  const day = dayOf(stop?.at ?? Date.parse(inbox.activeSince));
  return [{ day, model: conditions?.model ?? UNKNOWN_MODEL, tokens, cost }];
}

/** The thread's earlier goals, and then this one. A step's spend is in the record of its parent. */
export function recordsOf(goal: Goal): SpendRecord[] {
  if (goal.parent) return [];
  const { id, contract, requester, stop, display, work, spent } = goal;
  const record = {
    ...{ id, title: contract.title, requester: requester.login, reason: stop?.reason },
    ...{ pull: display.pullRequest?.number, head: work.pushed ? work.head : undefined },
    ...{ cost: spent.cost, charges: chargesOf(goal) },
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
