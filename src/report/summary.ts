import { answerOf, offersNoWork } from '../goal/state/answer.ts';
import type { Goal } from '../goal/state/goal.ts';
import { isCostUnknown } from './spending/figures.ts';

export type Summary = Record<string, string | number | undefined>;

/** A goal for a program to read: the action's outputs, and the command line's JSON. */
export function summaryOf(goal: Goal): Summary {
  const { status, stop, id, branch, work, display, spent } = goal;
  const hasWork = !offersNoWork(goal);
  const pull = hasWork ? display.pullRequest : undefined;
  return {
    status,
    reason: stop?.reason,
    goal: id,
    branch: hasWork && work.pushed ? branch : undefined,
    commit: goal.review?.commit ?? work.head,
    'pull-request': pull?.number ?? goal.review?.pull,
    'pull-request-url': pull?.url,
    answer: answerOf(goal),
    turns: spent.turns,
    tokens: spent.tokens,
    cost: isCostUnknown(goal) ? undefined : Number(spent.cost.toFixed(4)),
  };
}
