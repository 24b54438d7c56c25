import type { Goal } from '../../../goal/state/goal.ts';
import { failingIn, reproducedIn, type VerifierFinding } from '../../../goal/state/proof/findings.ts';
import { REVIEW_PREFIX } from '../../../goal/state/review.ts';
import { count } from '../../../lib/text/clip.ts';
import { proofStatus } from '../../../report/commit-status.ts';
import { markerOf } from '../api/marker.ts';
import type { LineComment } from '../api/reviews.ts';
import type { HostContext } from '../context.ts';

/** The review is running, or the schedule will start it again. */
export function isUnderWay({ status, stop }: Goal): boolean {
  return status === 'active' || stop?.reason === 'repository_budget';
}

export async function reviewOf({ store }: HostContext, pull: number | undefined): Promise<Goal | undefined> {
  return pull ? (await store?.load(REVIEW_PREFIX + pull))?.goal : undefined;
}

/** Whether a review has reproduced a fault on this commit, so that `goal/proof` must not succeed there. */
export async function isRefuted(context: HostContext, pull: number | undefined, commit: string): Promise<boolean> {
  return (await reviewOf(context, pull))?.review?.history?.refuted.includes(commit) ?? false;
}

/** What the pull request's reviews have reproduced, and not yet seen fixed. */
export async function reviewFindings(context: HostContext, pull: number): Promise<VerifierFinding[]> {
  return failingIn((await reviewOf(context, pull))?.findings);
}

/** What a goal's proven commit may be called, given the pull request's reviews. A refuted commit keeps its status. */
export async function statusAfterReviews(
  context: HostContext,
  goal: Goal,
  commit: string,
): Promise<{ state: 'success' | 'pending'; description: string } | undefined> {
  const stored = await reviewOf(context, goal.display.pullRequest?.number);
  if (stored?.review?.history?.refuted.includes(commit)) return undefined;
  const tried = reproducedIn(goal.findings).map(({ reproduction }) => reproduction.command);
  const untried = failingIn(stored?.findings).filter(({ reproduction }) => !tried.includes(reproduction.command));
  if (untried.length === 0) return { state: 'success', description: proofStatus(goal) };
  const description = `The goal is done, but ${count(untried.length, 'finding')} of a review may remain. Ask for a check or a review.`;
  return { state: 'pending', description };
}

/** Whether the goal's own status stands on this commit. It says more than that of a check or a review. */
export function hasOwnStatus(goal: Goal | undefined, commit: string): boolean {
  return goal?.display.provenCommit === commit && !goal.display.isStatusPending;
}

/** The marker of a finding's line comment. */
export function findingKey(pull: number, label: string): string {
  return `${REVIEW_PREFIX}${pull}/${label}`;
}

/** The finding that a thread's first comment reports, while it is not fixed. */
export async function findingIn(
  context: HostContext,
  pull: number,
  { body, user }: LineComment,
): Promise<VerifierFinding | undefined> {
  const marker = markerOf(body);
  if (!marker?.startsWith(REVIEW_PREFIX) || !(await context.poster.isOurs(user))) return undefined;
  return (await reviewFindings(context, pull)).find(({ label }) => findingKey(pull, label) === marker);
}
