import type { Goal } from '../../../goal/state/goal.ts';
import { REVIEW_PREFIX } from '../../../goal/state/review.ts';
import { InputError } from '../../../lib/errors/errors.ts';
import { NOTHING, type Outcome } from '../../../loop/drive.ts';
import { reviewOrder } from '../../../loop/modes/review/index.ts';
import type { Runtime } from '../../../loop/run.ts';
import { answerComment } from '../../../report/markdown/comments.ts';
import type { Account } from '../api/threads.ts';
import type { HostContext } from '../context.ts';
import { withBackground } from '../inbound/background.ts';
import { driveGoal } from '../inbound/drive-goal.ts';
import type { EntryOrder } from '../inbound/entry.ts';
import { pinFork } from '../inbound/pin.ts';
import { isUnderWay, reviewOf } from './stored.ts';

export interface ReviewRequest {
  pull: number;
  /** The commit to review, if that is not whatever the head is by now. */
  commit?: string;
  /** What to look at, and any limits. */
  words: string;
  author: Account;
  /** A key gets one review, however often it is asked for. */
  key: string;
  at: string;
  /** Where a refusal is answered, if not on the pull request. */
  thread?: number;
}

/** Reviews a pull request, after any review of it that is under way. The caller has checked who may ask. */
export async function startReview(context: HostContext, runtime: Runtime, request: ReviewRequest): Promise<Outcome> {
  const { poster, secrets, site } = context;
  const { pull, key, at, author, thread = pull } = request;
  const id = REVIEW_PREFIX + pull;
  const stored = await reviewOf(context, pull);
  if (stored?.inbox.handled.includes(key)) return driveGoal(context, runtime, id);
  let order: EntryOrder;
  try {
    order = await orderFor(context, request);
  } catch (error) {
    if (!(error instanceof InputError)) throw error;
    await poster.answerOnce({ thread, since: at }, `${key}/reply`, answerComment(secrets.mask(error.message), site));
    return NOTHING;
  }
  const rank = Number.MAX_SAFE_INTEGER;
  return driveGoal(context, runtime, id, { key, at, rank, thread: pull, author, order: async () => order });
}

async function orderFor(context: HostContext, { pull, commit, words, at }: ReviewRequest): Promise<EntryOrder> {
  const found = await context.github.pulls.get(pull);
  const { base, branch, head, isOpen } = found;
  if (!isOpen) throw new InputError('This pull request is closed, so it was not reviewed.');
  // Only an event names a commit, and no writer need have seen that one.
  const fork = await pinFork(context, found, commit ? undefined : { at });
  const order = reviewOrder(
    context.settings,
    { name: `${pull}`, title: `Review of #${pull}`, base, branch: fork ? `pull/${pull}` : branch, fork },
    { pull, commit: fork?.commit ?? commit ?? head, text: words },
  );
  return withBackground(context, order, { goal: undefined, thread: pull, at });
}

/** Starts the review that triage found a goal's thread to ask for, unless that has been done. */
export async function startAskedReview(context: HostContext, runtime: Runtime, goal?: Goal): Promise<Outcome> {
  const pull = goal?.display.pullRequest?.number;
  if (!goal?.askedReview || !pull || runtime.cancelled.aborted) return NOTHING;
  const { text: words, ...asked } = goal.askedReview;
  const stored = await reviewOf(context, pull);
  if (stored?.inbox.handled.includes(asked.key)) return NOTHING;
  return startReview(context, runtime, { ...asked, pull, words });
}

/** Waits until a pull request's review has read the command that has this key. Returns whether that stopped it. */
export async function stopReview(context: HostContext, runtime: Runtime, pull: number, key: string): Promise<boolean> {
  const stored = await reviewOf(context, pull);
  const goal = stored && isUnderWay(stored) ? (await driveGoal(context, runtime, stored.id)).goal : stored;
  return goal?.stop?.reason === 'cleared' && goal.inbox.handled.at(-1) === key;
}
