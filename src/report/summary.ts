import type { Goal } from '../goal/state/goal.ts';

export type Summary = Record<string, string | number | undefined>;

/** A goal for a program to read: the action's outputs, and the command line's JSON. */
export function summaryOf({
  status,
  stop,
  id,
  branch,
  work: { pushed, head },
  display,
  spent,
  conditions,
}: Goal): Summary {
  return {
    status,
    reason: stop?.reason,
    goal: id,
    branch: pushed ? branch : undefined,
    commit: head,
    'pull-request': display.pullRequest?.number,
    'pull-request-url': display.pullRequest?.url,
    turns: spent.turns,
    tokens: spent.tokens,
    cost: conditions?.priced === false && spent.cost === 0 ? undefined : Number(spent.cost.toFixed(4)),
  };
}
