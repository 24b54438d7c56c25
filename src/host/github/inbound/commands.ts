import { parseCommand } from '../../../goal/contract/command.ts';
import { findCommand } from '../../../goal/contract/find-command.ts';
import { type Goal, isUnfinished, wasUnfinishedAt } from '../../../goal/state/goal.ts';
import { firstGoal, ordersIn } from '../../../goal/state/orders.ts';
import { InputError } from '../../../lib/errors/errors.ts';
import { drive, NOTHING, type Outcome } from '../../../loop/drive.ts';
import type { Runtime } from '../../../loop/run.ts';
import { answerComment, helpComment, statusComment } from '../../../report/markdown/comments.ts';
import type { Issue } from '../api/threads.ts';
import { hasLostRunner } from '../automation/sweep.ts';
import type { Bot } from '../context.ts';
import { GitHubHost } from '../github-host.ts';
import { presentable } from '../outbound/publisher.ts';
import type { CommandEvent } from './admit.ts';
import { withBackground } from './background.ts';
import { checkPullRequest } from './check.ts';
import type { InboxEntry } from './entry.ts';
import { Inbox } from './inbox.ts';
import { isQuery, NO_GOAL, orderFor, type Query } from './interpret.ts';
import { goalOfThread } from './ownership.ts';
import { remarkEntry } from './remarks/remark-entry.ts';
import { reportSpend } from './spend.ts';
import { threadOf } from './trigger.ts';

export async function handleRequest(bot: Bot, runtime: Runtime, request: CommandEvent): Promise<Outcome> {
  const { remark, issue, key, reply } = request;
  const say = (text: string): Promise<unknown> => reply(answerComment(bot.secrets.mask(text), bot.site));
  const { id, goal } = await goalOfThread(bot, runtime.store, threadOf(issue));
  const inbox = new Inbox(bot, runtime.repository, entryFor(bot, id, request));
  const query = queryIn(bot, request, goal);
  if (query?.kind === 'doctor') return examine(bot, runtime, request);
  if (query) {
    await reply(await answerQuery(bot, runtime, query, issue, goal));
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
    { ...runtime, host: new GitHubHost(bot, inbox) },
    {
      id,
      create,
      awaits: (now) => !now.inbox.handled.includes(key) && !inbox.isTriggerStale(now),
    },
  );
}

/** The report is also the job's summary, since what it finds may be that the token cannot comment. */
async function examine(bot: Bot, runtime: Runtime, { remark, issue, reply }: CommandEvent): Promise<Outcome> {
  const { doctor } = await import('../doctor/doctor.ts');
  const target = remark?.comment === undefined ? { issue: issue.number } : { comment: remark.comment };
  const report = await doctor(bot, runtime, () => bot.github.threads.react(target, 'eyes'));
  await bot.writeSummary(report);
  await reply(report);
  return NOTHING;
}

function entryFor(bot: Bot, id: string, { remark, issue, key, at, author }: CommandEvent): InboxEntry {
  if (remark) return remarkEntry(bot, id, remark, { asTriggered: issue });
  const order: InboxEntry['order'] = async (goal) => {
    const start = await orderFor(bot, { kind: 'start', text: '' }, { id, goal, issue: async () => issue });
    return withBackground(bot, start, { goal, thread: issue, at });
  };
  return { key, at, rank: 1, thread: issue.number, author, order };
}

function queryIn({ settings }: Bot, { remark, key, at }: CommandEvent, goal: Goal | undefined): Query | undefined {
  const found = remark && findCommand(remark.body, settings.command);
  // What comes before a query may have been recorded as steering, and the query is still this job's to answer.
  if (!found || 'doubt' in found || (found.preamble === '' && goal?.inbox.handled.includes(key))) return undefined;
  try {
    const command = parseCommand(found.words, wasUnfinishedAt(goal, at));
    return isQuery(command) ? command : undefined;
  } catch (error) {
    // The inbox meets the same fault, and answers it in its turn.
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

async function answerQuery(
  bot: Bot,
  runtime: Runtime,
  { kind }: Query,
  issue: Issue,
  goal: Goal | undefined,
): Promise<string> {
  const { site } = bot;
  if (kind === 'help') return helpComment(site);
  if (kind === 'spend') return reportSpend(bot, runtime);
  if (kind === 'status')
    return goal
      ? statusComment(presentable(goal, bot), site, goal.status === 'active' && (await hasLostRunner(bot, goal)))
      : answerComment(NO_GOAL, site);
  const number = issue.pull_request ? issue.number : goal?.display.pullRequest?.number;
  if (number === undefined) return answerComment('`/goal check` proves a pull request, and there is none here.', site);
  return checkPullRequest(bot, runtime, number, goal).catch((error: unknown) => {
    if (error instanceof InputError) return answerComment(error.message, site);
    throw error;
  });
}
