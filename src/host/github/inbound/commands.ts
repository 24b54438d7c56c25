import { tryParseCommand } from '../../../goal/contract/command.ts';
import { findCommand } from '../../../goal/contract/find-command.ts';
import { type Goal, isUnfinished, wasUnfinishedAt } from '../../../goal/state/goal.ts';
import { ordersIn } from '../../../goal/state/message.ts';
import { firstGoal } from '../../../goal/state/orders.ts';
import { drive, NOTHING, type Outcome } from '../../../loop/drive.ts';
import type { Runtime } from '../../../loop/run.ts';
import { answerComment } from '../../../report/markdown/comments.ts';
import type { HostContext } from '../context.ts';
import { GitHubHost } from '../github-host.ts';
import { approveReview } from '../review/approve.ts';
import { startReview, stopReview } from '../review/start.ts';
import type { CommandEvent } from './admit.ts';
import { withBackground } from './background.ts';
import type { InboxEntry } from './entry.ts';
import { Inbox } from './inbox.ts';
import { NO_GOAL, orderFor } from './interpret.ts';
import { goalOfThread } from './ownership.ts';
import { answerQuery, queryIn } from './queries.ts';
import { isStop, remarkEntry } from './remarks/remark-entry.ts';
import { threadOf } from './trigger.ts';

const ONLY_REVIEWS =
  'This workflow only reviews, so nothing changed. It takes `/goal review`, `/goal status`, `/goal stop`, and `/goal approve` with no other words.';

export async function handleRequest(context: HostContext, runtime: Runtime, request: CommandEvent): Promise<Outcome> {
  const { remark, issue, key, reply } = request;
  const say = (text: string): Promise<unknown> => reply(answerComment(context.secrets.mask(text), context.site));
  const { id, goal } = await goalOfThread(context, runtime.store, threadOf(issue));
  const inbox = new Inbox(context, runtime.repository, entryFor(context, id, request));
  const query = queryIn(context, request, goal);
  const { 'review-only': onlyReviews } = context.settings;
  if (query?.kind === 'doctor' && !onlyReviews) {
    const { doctor } = await import('../doctor/doctor.ts');
    await doctor(context, runtime, request, query.fix);
    return NOTHING;
  }
  if (query?.kind === 'review') {
    const { at, author } = request;
    const pull = issue.pull_request ? issue.number : goal?.display.pullRequest?.number;
    if (pull) return startReview(context, runtime, { pull, words: query.text, author, key, at, thread: issue.number });
    await say(
      '`/goal review` reviews a pull request, and there is none here. To have code looked at, say which: `/goal review the parser`.',
    );
    return { goal, worked: false };
  }
  const found = remark && issue.pull_request && findCommand(remark.body, context.settings.command);
  const command = found && 'words' in found ? tryParseCommand(found.words, true, true) : undefined;
  const mayStop = isStop(command) || command?.kind === 'objective';
  const hasGoal = isUnfinished(goal) && !onlyReviews;
  if (mayStop && (await stopReview(context, runtime, issue.number, key))) {
    // A command that has a `reply` is not read by the pull request's goal.
    await reply(answerComment('The review is stopped.', context.site), hasGoal ? 'review' : 'reply');
    if (!hasGoal) return NOTHING;
  }
  // While a goal is unfinished, an approval is of what that goal has put to the writer.
  const isForReview = command?.kind === 'approve' && (onlyReviews || !wasUnfinishedAt(goal, request.at));
  const ruling = isForReview && (await approveReview(context, runtime, request));
  if (ruling) {
    await say(ruling);
    return NOTHING;
  }
  if (onlyReviews && (!query || query.kind === 'doctor' || query.kind === 'help')) {
    await say(isForReview || isStop(command) ? 'No review waits for that, so nothing changed.' : ONLY_REVIEWS);
    return NOTHING;
  }
  if (query) {
    await reply(await answerQuery(context, runtime, query, request, goal));
    return { goal, worked: false };
  }
  // The lease holder cannot see a label's event, so waiting for it to be recorded would never end.
  const isSecondLabel = !remark && isUnfinished(goal) && !goal.inbox.handled.includes(key);
  if (goal && (isSecondLabel || inbox.isTriggerStale(goal))) {
    await say(
      'This thread already has a goal that was set by another event, so nothing changed. `/goal status` reports on it.',
    );
    return { goal, worked: false };
  }

  const create = async (): Promise<Goal | undefined> => {
    const message = await inbox.first();
    const created = firstGoal(message);
    const [order] = message ? ordersIn(message.order) : [];
    if (!created) await say(order?.kind === 'answer' ? order.text : NO_GOAL);
    return created;
  };
  return drive(
    { ...runtime, host: new GitHubHost(context, inbox) },
    {
      id,
      create,
      awaits: (now) => !now.inbox.handled.includes(key) && !inbox.isTriggerStale(now),
    },
  );
}

function entryFor(context: HostContext, id: string, { remark, issue, key, at, author }: CommandEvent): InboxEntry {
  if (remark) return remarkEntry(context, id, remark, { asTriggered: issue });
  const order: InboxEntry['order'] = async (goal) => {
    const start = await orderFor(context, { kind: 'start', text: '' }, { id, goal, issue: async () => issue });
    return withBackground(context, start, { goal, thread: issue, at });
  };
  return { key, at, rank: 1, thread: issue.number, author, order };
}
