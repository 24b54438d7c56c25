import type { Goal } from '../goal/state/goal.ts';
import { isCostUnknown } from './spending/figures.ts';

export type Summary = Record<string, string | number | undefined>;

/** A goal for a program to read: the action's outputs, and the command line's JSON. */
export function summaryOf(goal: Goal): Summary {
  const { status, stop, id, branch, work, display, spent } = goal;
  return {
    status,
    reason: stop?.reason,
    goal: id,
    branch: work.pushed ? branch : undefined,
    commit: work.head,
    'pull-request': display.pullRequest?.number,
    'pull-request-url': display.pullRequest?.url,
    turns: spent.turns,
    tokens: spent.tokens,
    cost: isCostUnknown(goal) ? undefined : Number(spent.cost.toFixed(4)),
  };
}
