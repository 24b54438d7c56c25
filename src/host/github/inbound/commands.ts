import { type Goal, isUnfinished } from '../../../goal/state/goal.ts';
import { firstGoal, ordersIn } from '../../../goal/state/orders.ts';
import { drive, NOTHING, type Outcome } from '../../../loop/drive.ts';
import type { Runtime } from '../../../loop/run.ts';
import { answerComment } from '../../../report/markdown/comments.ts';
import type { HostContext } from '../context.ts';
import { GitHubHost } from '../github-host.ts';
import type { CommandEvent } from './admit.ts';
import { withBackground } from './background.ts';
import type { InboxEntry } from './entry.ts';
import { Inbox } from './inbox.ts';
import { NO_GOAL, orderFor } from './interpret.ts';
import { goalOfThread } from './ownership.ts';
import { answerQuery, queryIn } from './queries.ts';
import { remarkEntry } from './remarks/remark-entry.ts';
import { threadOf } from './trigger.ts';

export async function handleRequest(context: HostContext, runtime: Runtime, request: CommandEvent): Promise<Outcome> {
  const { remark, issue, key, reply } = request;
  const say = (text: string): Promise<unknown> => reply(answerComment(context.secrets.mask(text), context.site));
  const { id, goal } = await goalOfThread(context, runtime.store, threadOf(issue));
  const inbox = new Inbox(context, runtime.repository, entryFor(context, id, request));
  const query = queryIn(context, request, goal);
  if (query?.kind === 'doctor') {
    const { doctor } = await import('../doctor/doctor.ts');
    await doctor(context, runtime, request, query.fix);
    return NOTHING;
  }
  if (query) {
    await reply(await answerQuery(context, runtime, query, issue, goal));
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
