import { type Goal, isAnswered } from './goal.ts';
import type { Notice } from './notice.ts';
import type { Claim } from './turn.ts';

/** The answer that a goal ended with, if it did. */
export function answerOf(goal: Goal): string | undefined {
  return isAnswered(goal) ? goal.journal.at(-1)?.summary : undefined;
}

/** No branch or pull request belongs to the goal, even if it was set on a person's. */
export function offersNoWork(goal: Goal): boolean {
  return goal.isQuestion === true || goal.review !== undefined || isAnswered(goal);
}

/** The one post of an answer, and then the verifier's `agreement` if there is one. A question on some lines is answered there. */
export function answerNotice({ origin, askedIn, isQuestion }: Goal, { summary }: Claim, agreement: string): Notice {
  const text = [summary, agreement].filter(Boolean).join('\n\n');
  return { key: `${origin}/answer`, ...(isQuestion && askedIn), kind: 'aside', text };
}
