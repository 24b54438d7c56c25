import { checkLabel, isRelative } from '../../goal/contract/check.ts';
import type { Goal } from '../../goal/state/goal.ts';
import { targetFrom } from '../../goal/state/metric/gain.ts';
import { MOST_MISSES, ratchetCheck } from '../../goal/state/metric/ratchet.ts';
import { lastRound } from '../../goal/state/rounds.ts';
import { clip } from '../../lib/text/clip.ts';

/** How a ratchet works, and what it has tried, for a context that starts empty. */
export function ratchetText(goal: Goal, limit: number): string {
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

/** The number that each target in percent comes to. The worker cannot tell from the check, which passes with any value. */
export function targetTexts(goal: Goal): string[] {
  return (goal.work.baseline?.checks ?? []).filter(isRelative).flatMap((result) => {
    const { metric, value } = result;
    if (lastRound(goal)?.metrics?.includes(checkLabel(result)))
      return `${metric.label} has met its target, and must not get worse.`;
    if (value === undefined || metric.percent === undefined) return [];
    return `${metric.label} was ${value} at the baseline, so it has to reach about ${targetFrom(value, metric)}. The proof measures both again, by the original benchmark.`;
  });
}
