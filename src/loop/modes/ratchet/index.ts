import { checkLabel, isOpenEnded } from '../../../goal/contract/check.ts';
import type { Contract } from '../../../goal/contract/contract.ts';
import type { Goal } from '../../../goal/state/goal.ts';
import { branchOf } from '../../../goal/state/work.ts';
import { clip } from '../../../lib/text/clip.ts';
import type { Mode } from '../mode.ts';
import { dropUntriedWork, judgeAttempt } from './attempts.ts';
import { hasUntriedWork, hasWorkToProve, MOST_MISSES, minutesKeptBack, ratchetCheck, withRatchet } from './rules.ts';

/** For a `lowest` or `highest` metric, each turn's change is measured, and is kept only if it is a gain. */
export const ratchetMode: Mode = {
  applies,
  task: () => ({ defersCompletion: true }),
  afterTurn: judgeAttempt,
  reserve: minutesKeptBack,
  hasWorkToProve,
  isUnsettled: hasUntriedWork,
  settle: dropUntriedWork,
  prompt: (goal) => [{ text: (limit) => ratchetText(goal, limit) }],

  afterEvent(goal, before, event) {
    // A model that takes over gets as many tries as the first one had.
    if (goal.ratchet && goal.takeovers !== before.takeovers) return withRatchet(goal, () => ({ misses: 0 }));
    if (event.type === 'mail_delivered' && event.requests.length > 0 && applies(goal))
      return withRatchet(goal, () => ({ isAsked: true }));
    if (event.type !== 'work_pushed' || !event.changes || !applies(goal)) return goal;
    const { head: parent, merging } = branchOf(before);
    // To drop a merge would be to drop the other side.
    return withRatchet(goal, ({ untried }) => ({
      untried: merging ? [] : [...untried, { parent, commit: event.head }],
    }));
  },

  afterOrder(goal, before, order) {
    if (!goal.ratchet) return goal;
    const isNewMetric =
      order.kind === 'edit'
        ? metricOf(goal.contract) !== metricOf(before.contract)
        : order.kind === 'extend' && before.status === 'complete' && metricOf(order.contract) !== undefined;
    if (isNewMetric) return { ...goal, ratchet: undefined };
    return before.status !== 'active' && goal.status === 'active' ? withRatchet(goal, () => ({ misses: 0 })) : goal;
  },
};

/** The ratchet must not drop a goal's steps. */
function applies(goal: Goal): boolean {
  return ratchetCheck(goal) !== undefined && !goal.contract.stories && !goal.contract.parallel;
}

function metricOf({ checks }: Contract): string | undefined {
  const check = checks.findLast(isOpenEnded);
  return check && checkLabel(check);
}

/** How a ratchet works, and what it has tried, for a context that starts empty. */
function ratchetText(goal: Goal, limit: number): string {
  const check = ratchetCheck(goal);
  if (!check) return '';
  const tried = goal.journal.flatMap(({ number, attempt }) =>
    attempt ? [`${number}. ${attempt.summary} (${attempt.outcome}) ${attempt.note}`] : [],
  );
  return [
    `# One change a turn\nAfter each turn, Goalkeeper measures ${check.metric.label} with and without your change, by the original benchmark. It keeps the change only if the checks pass and the gain is beyond the noise, and reverts it otherwise. So try one idea, end the turn with continue, and give a commit message, and a title and a description of all that is kept. Whatever else the goal asks for must go with a gain. The work ends with the budget, after ${MOST_MISSES} turns in a row with no gain, or when you claim complete in a turn that changes nothing.`,
    tried.length > 0 && `Tried so far, the latest first:\n${clip(tried.toReversed().join('\n'), limit)}`,
  ]
    .filter(Boolean)
    .join('\n');
}
