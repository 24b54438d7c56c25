import type { Review } from '../github/pulls.ts';
import { awaitsApproval, type Goal } from '../goal/goal.ts';
import type { Order } from '../goal/orders.ts';
import type { Bot } from './context.ts';
import { approval } from './interpret.ts';

/** What a review on the goal's pull request asks for, if anything. */
export async function orderForReview(bot: Bot, review: Review, goal: Goal | undefined): Promise<Order | undefined> {
  if (!goal || !(await bot.writers.includes(review.user))) return undefined;
  // An approval from before the exception was shown is no approval of it.
  const hasSeenIt = review.commit_id === goal.head && Date.parse(review.submitted_at ?? '') + 1000 > (goal.stop?.at ?? 0);
  return review.state === 'APPROVED' && review.user?.type !== 'Bot' && hasSeenIt && awaitsApproval(goal) ? approval(bot, goal) : undefined;
}
