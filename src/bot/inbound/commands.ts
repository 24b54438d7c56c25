import { parseCommand } from '../../contract/command.ts';
import { afterPrefix } from '../../contract/invocation.ts';
import { InputError } from '../../errors/errors.ts';
import type { Issue } from '../../github/threads.ts';
import { type Goal, isUnfinished, wasUnfinishedAt } from '../../goal/goal.ts';
import { firstGoal } from '../../goal/orders.ts';
import { drive, type Outcome } from '../../loop/drive.ts';
import type { Runtime } from '../../loop/run.ts';
import { answerComment, helpComment, statusComment } from '../../report/markdown/comments.ts';
import { visibleComment } from '../../text/markdown.ts';
import { hasLostRunner } from '../automation/sweep.ts';
import type { Bot } from '../context.ts';
import { GitHubHost } from '../github-host.ts';
import { presentable } from '../outbound/publisher.ts';
import { withBackground } from './background.ts';
import { checkPullRequest } from './check.ts';
import { commentKey, type InboxEntry, labelKey } from './entry.ts';
import { Inbox } from './inbox.ts';
import { isQuery, NO_GOAL, orderFor, type Query } from './interpret.ts';
import { goalOfThread } from './ownership.ts';
import { commentEntry } from './thread-reader.ts';
import { isSameLabel, type Trigger, threadOf } from './trigger.ts';

/** A command or a label that is meant for Goalkeeper. */
export interface CommandEvent {
  trigger: Extract<Trigger, { kind: 'comment' | 'label' }>;
  issue: Issue;
  key: string;
  /** Answers in the thread, once however often the job is run. */
  reply: (body: string, kind?: string) => Promise<unknown>;
}

/** Reacts to a writer's command or label, and turns anyone else's away. */
export async function admit(bot: Bot, trigger: CommandEvent['trigger']): Promise<CommandEvent | undefined> {
  const { github, settings, writers, poster, site } = bot;
  const { issue } = trigger;
  const isComment = trigger.kind === 'comment';
  const isForUs = isComment
    ? afterPrefix(trigger.comment.body ?? '', settings.command) !== undefined
    : isSameLabel(trigger.label, settings.label);
  if (!isForUs) return undefined;

  const [author, since, key] = isComment
    ? [trigger.comment.user, trigger.comment.created_at, commentKey(trigger.comment)]
    : [trigger.sender, trigger.at, labelKey(trigger.at)];
  const reply: CommandEvent['reply'] = (body, kind = 'reply') =>
    poster.postOnce({ thread: issue.number, since }, `${key}/${kind}`, body);
  const isWriter = await writers.includes(author);
  await github.threads
    .react(isComment ? { comment: trigger.comment.id } : { issue: issue.number }, isWriter ? 'eyes' : 'confused')
    .catch(() => {});
  if (isWriter) return { trigger, issue, key, reply };
  // Answering a bot could start a conversation with no end.
  if (author?.type !== 'Bot')
    await reply(answerComment('Only people with write access can give Goalkeeper orders, so nothing changed.', site));
  return undefined;
}

export async function handleRequest(bot: Bot, runtime: Runtime, request: CommandEvent): Promise<Outcome> {
  const { trigger, issue, key, reply } = request;
  const say = (text: string): Promise<unknown> => reply(answerComment(bot.secrets.mask(text), bot.site));
  const { id, goal } = await goalOfThread(bot, runtime.store, threadOf(issue));
  const inbox = new Inbox(bot, runtime.repository, entryFor(bot, id, request));
  const query = queryIn(bot, trigger, goal);
  if (query) {
    await reply(await answerQuery(bot, runtime, query, issue, goal));
    return { goal, worked: false };
  }
  // The lease holder cannot see a label's event, so waiting for it to be recorded would never end.
  const isSecondLabel = trigger.kind === 'label' && isUnfinished(goal) && !goal.inbox.handled.includes(key);
  if (goal && (isSecondLabel || inbox.isTriggerStale(goal))) {
    await say(
      'This thread already has a goal that was set by another event, so nothing changed. `/goal status` reports on it.',
    );
    return { goal, worked: false };
  }

  const create = async (): Promise<Goal | undefined> => {
    const message = await inbox.first();
    const created = firstGoal(message);
    if (!created) await say(message?.order.kind === 'answer' ? message.order.text : NO_GOAL);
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

function entryFor(bot: Bot, id: string, { trigger, issue, key }: CommandEvent): InboxEntry {
  if (trigger.kind === 'comment') return commentEntry(bot, id, issue.number, trigger.comment, { asTriggered: issue });
  const order: InboxEntry['order'] = async (goal) => {
    const start = await orderFor(bot, { kind: 'start', text: '' }, { id, goal, issue: async () => issue });
    return withBackground(bot, start, { goal, thread: issue, at: trigger.at });
  };
  return { key, at: trigger.at, rank: 1, thread: issue.number, author: trigger.sender, order };
}

function queryIn({ settings }: Bot, trigger: CommandEvent['trigger'], goal: Goal | undefined): Query | undefined {
  if (trigger.kind !== 'comment' || goal?.inbox.handled.includes(commentKey(trigger.comment))) return undefined;
  try {
    const command = parseCommand(
      visibleComment(afterPrefix(trigger.comment.body ?? '', settings.command) ?? ''),
      wasUnfinishedAt(goal, trigger.comment.created_at),
    );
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
