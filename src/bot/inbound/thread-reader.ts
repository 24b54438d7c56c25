import { parseCommand } from '../../contract/command.ts';
import { afterPrefix } from '../../contract/invocation.ts';
import { InputError } from '../../errors/errors.ts';
import { attachmentsOf } from '../../github/attachments.ts';
import type { Feed } from '../../github/feed.ts';
import { markerOf } from '../../github/marker.ts';
import type { Review } from '../../github/pulls.ts';
import type { Comment, Issue, ThreadEvent } from '../../github/threads.ts';
import { type Goal, isUnfinished, wasUnfinishedAt } from '../../goal/goal.ts';
import type { Order } from '../../goal/orders.ts';
import { visibleComment } from '../../text/markdown.ts';
import type { Bot } from '../context.ts';
import { withBackground } from './background.ts';
import { commentKey, type InboxEntry, wasFinishedAt } from './entry.ts';
import { isQuery, orderFor } from './interpret.ts';
import { reviewEntry } from './reviews.ts';
import { isSameLabel } from './trigger.ts';

const SELDOM_MS = 30_000;
const EDITED = 'That command was edited before it was read, so it was not applied. Post it again as a new comment.';

/** Finds the comments, reviews and closings of a goal's threads. */
export class ThreadReader {
  readonly #bot: Bot;
  readonly #feeds = new Map<number, { events: Feed<ThreadEvent>; reviews: Feed<Review> }>();
  readonly #greeted = new Set<number>();

  constructor(bot: Bot) {
    this.#bot = bot;
  }

  async read(thread: number, goal: Goal): Promise<InboxEntry[]> {
    const bot = this.#bot;
    const { threads, pulls } = bot.github;
    const feeds = this.#feeds.get(thread) ?? { events: threads.events(thread), reviews: pulls.reviews(thread) };
    this.#feeds.set(thread, feeds);
    // A run that only waits has nothing else to read, and its own event must not be missed.
    const age = goal.status === 'active' ? SELDOM_MS : 0;
    const [comments, reviews, events] = await Promise.all([
      bot.poster.feed(thread, goal.inbox.since).read(),
      thread === goal.display.pullRequest?.number ? feeds.reviews.readUnlessNewerThan(age, bot.clock.now()) : [],
      feeds.events.readUnlessNewerThan(age, bot.clock.now()),
    ]);
    const greet = ({ id }: Comment): void => {
      if (!this.#greeted.has(id)) void threads.react({ comment: id }, 'eyes').catch(() => {});
      this.#greeted.add(id);
    };
    // A command that its own job turned away is not obeyed later, when its author may have become a writer.
    const replies = new Set<string | undefined>();
    for (const { body, user } of comments)
      if (markerOf(body)?.endsWith('/reply') && (await bot.poster.isOurs(user))) replies.add(markerOf(body));
    return [
      ...comments
        .filter((comment) => markerOf(comment.body) === undefined && !replies.has(`${commentKey(comment)}/reply`))
        .map((comment) => commentEntry(bot, goal.id, thread, comment, { greet })),
      ...reviews.flatMap((review) => reviewEntry(bot, thread, review) ?? []),
      ...events.flatMap((event) => endingEntry(bot, thread, event) ?? []),
    ];
  }
}

interface Reading {
  /** The issue from this job's own payload, where the comment cannot have been edited. */
  asTriggered?: Issue;
  greet?: (comment: Comment) => void;
}

export function commentEntry(
  bot: Bot,
  id: string,
  thread: number,
  comment: Comment,
  { asTriggered, greet }: Reading,
): InboxEntry {
  const at = comment.created_at;
  const order = async (goal: Goal | undefined): Promise<Order | undefined> => {
    if (!(await bot.writers.includes(comment.user))) return undefined;
    const body = comment.body ?? '';
    const words = afterPrefix(body, bot.settings.command);
    if (words === undefined) {
      const text = visibleComment(body);
      return text === '' || !isUnfinished(goal) || wasFinishedAt(goal, at) ? undefined : { kind: 'steer', text };
    }
    if (!asTriggered && comment.updated_at !== at) return { kind: 'answer', text: EDITED };

    const command = parseCommand(visibleComment(words), wasUnfinishedAt(goal, at));
    if (isQuery(command)) return undefined;
    greet?.(comment);
    const home = goal?.thread ?? thread;
    const issue = async (): Promise<Issue> =>
      asTriggered?.number === home ? asTriggered : uneditedIssue(bot, home, at);
    const occasion = { goal, thread: asTriggered ?? thread, at, comment: comment.id };
    return withBackground(bot, await orderFor(bot, command, { id, goal, issue }), occasion);
  };
  const attachments: InboxEntry['attachments'] = async () =>
    attachmentsOf({ kind: 'comment', id: comment.id, thread }, comment);
  return {
    key: commentKey(comment),
    at,
    rank: comment.id,
    comment: comment.id,
    thread,
    author: comment.user,
    order,
    attachments,
  };
}

async function uneditedIssue({ github: { threads } }: Bot, thread: number, at: string): Promise<Issue> {
  const issue = await threads.issue(thread);
  if (Date.parse(await threads.editedAt(issue)) >= Date.parse(at))
    throw new InputError('The issue was edited after that command. Read it, and post the command again.');
  return issue;
}

function endingEntry(
  { settings }: Bot,
  thread: number,
  { id, event, actor, label, created_at: at }: ThreadEvent,
): InboxEntry | undefined {
  if (event !== 'closed' && !(event === 'unlabeled' && isSameLabel(label?.name ?? '', settings.label)))
    return undefined;
  const stop: Order = { kind: 'stop', reason: event === 'closed' ? 'closed' : 'label_removed' };
  const order: InboxEntry['order'] = async (goal) =>
    isUnfinished(goal) && !wasFinishedAt(goal, at) ? stop : undefined;
  return { key: `event-${id}`, at, rank: 0, thread, author: actor, order };
}
