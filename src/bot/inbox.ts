import type { Feed } from '../github/feed.ts';
import type { Review } from '../github/pulls.ts';
import type { Account, Comment, Issue, ThreadEvent } from '../github/threads.ts';
import { parseCommand } from '../goal/command.ts';
import { InputError } from '../goal/errors.ts';
import { type Goal, isUnfinished, type Person } from '../goal/goal.ts';
import { afterPrefix } from '../goal/invocation.ts';
import { visibleComment } from '../goal/markup.ts';
import type { Message, Order } from '../goal/orders.ts';
import type { Bot } from './context.ts';
import { isQuery, orderFor } from './interpret.ts';
import { markerOf } from './marker.ts';
import { orderForReview } from './reviews.ts';
import { isSameLabel, type Trigger } from './trigger.ts';

const SELDOM_MS = 30_000;
const EDITED = 'That command was edited before it was read, so it was not applied. Post it again as a new comment.';

/** Something that happened in a thread, not yet read for its meaning. */
interface Entry {
  key: string;
  at: string;
  rank: number;
  thread: number;
  author: Account;
  order: (goal: Goal | undefined) => Promise<Order | undefined>;
}

export function commentKey({ id }: Comment): string {
  return `comment-${id}`;
}

/** A label's event has no id in its payload. */
export function labelKey(at: string): string {
  return `label-${at}`;
}

/** The goal's issue and pull request, read as one queue of messages from the event that set the goal. */
export class Inbox {
  readonly #bot: Bot;
  readonly #id: string;
  readonly #trigger: Trigger;
  readonly #feeds = new Map<number, { events: Feed<ThreadEvent>; reviews: Feed<Review> }>();
  readonly #meaningless = new Set<string>();

  constructor(bot: Bot, id: string, trigger: Trigger) {
    this.#bot = bot;
    this.#id = id;
    this.#trigger = trigger;
  }

  /** The trigger as a message, for a thread that has no goal yet. */
  first(): Promise<Message | undefined> {
    const entry = this.#triggerEntry();
    return entry ? this.#toMessage(entry, undefined) : Promise.resolve(undefined);
  }

  async next(goal: Goal): Promise<Message | undefined> {
    const threads = [...new Set([goal.thread, goal.display.pullRequest?.number])].filter(
      (thread) => thread !== undefined,
    );
    const found = (await Promise.all(threads.map((thread) => this.#entriesOf(thread, goal)))).flat();
    const own = this.#triggerEntry();
    const handled = new Set(goal.inbox.handled);
    const waiting = [...found.filter(({ key }) => key !== own?.key), ...(own ? [own] : [])]
      .filter((entry) => !handled.has(entry.key) && !this.#meaningless.has(entry.key) && !predates(entry, goal))
      .sort((a, b) => Date.parse(a.at) - Date.parse(b.at) || a.rank - b.rank);
    for (const entry of waiting) {
      const message = await this.#toMessage(entry, goal);
      if (message) return message;
      this.#meaningless.add(entry.key);
    }
    return undefined;
  }

  /** The trigger came before the event that set the goal, so it was never meant for this goal. */
  isTriggerStale(goal: Goal): boolean {
    const entry = this.#triggerEntry();
    return entry !== undefined && predates(entry, goal);
  }

  async #toMessage(entry: Entry, goal: Goal | undefined): Promise<Message | undefined> {
    const order = await entry.order(goal).catch((error: unknown): Order => {
      if (error instanceof InputError) return { kind: 'answer', text: `${error.message} Nothing changed.` };
      throw error;
    });
    const author: Person = { login: entry.author?.login ?? 'ghost', id: entry.author?.id ?? 0 };
    return order && { key: entry.key, at: entry.at, thread: entry.thread, author, order };
  }

  async #entriesOf(thread: number, goal: Goal): Promise<Entry[]> {
    const { poster, github, settings } = this.#bot;
    const comments = await poster.feed(thread, goal.inbox.since).read();
    const isPull = thread === goal.display.pullRequest?.number;
    const feeds = this.#feeds.get(thread) ?? { events: github.threads.events(thread), reviews: github.pulls.reviews(thread) };
    this.#feeds.set(thread, feeds);
    // A run that only waits has nothing else to read, and its own event must not be missed.
    const age = goal.status === 'active' ? SELDOM_MS : 0;
    const reviews = isPull ? await feeds.reviews.readUnlessNewerThan(age) : [];
    const endings = (await feeds.events.readUnlessNewerThan(age)).filter(
      ({ event, label }) => event === 'closed' || (event === 'unlabeled' && isSameLabel(label?.name ?? '', settings.label)),
    );
    return [
      ...comments
        .filter(({ body }) => markerOf(body) === undefined)
        .map((comment) => this.#commentEntry(thread, comment)),
      ...reviews.flatMap((review): Entry[] => {
        const order: Entry['order'] = (now) => orderForReview(this.#bot, review, now);
        return review.submitted_at ? [{ key: `review-${review.id}`, at: review.submitted_at, rank: 0, thread, author: review.user, order }] : [];
      }),
      ...endings.map(({ id, event, actor, created_at }): Entry => {
        const order: Order = { kind: 'stop', reason: event === 'closed' ? 'closed' : 'label_removed' };
        return {
          key: `event-${id}`,
          at: created_at,
          rank: 0,
          thread,
          author: actor,
          order: async (now) => (isUnfinished(now) ? order : undefined),
        };
      }),
    ];
  }

  #triggerEntry(): Entry | undefined {
    const trigger = this.#trigger;
    if (trigger.kind === 'comment') return this.#commentEntry(trigger.issue.number, trigger.comment, trigger.issue);
    if (trigger.kind !== 'label') return undefined;
    const { issue, sender, at } = trigger;
    const order = (goal: Goal | undefined): Promise<Order> =>
      orderFor(this.#bot, { kind: 'start', text: '' }, { id: this.#id, goal, issue: async () => issue });
    return { key: labelKey(at), at, rank: 1, thread: issue.number, author: sender, order };
  }

  /** `asTriggered` is the issue from this job's own payload, where the comment cannot have been edited. */
  #commentEntry(thread: number, comment: Comment, asTriggered?: Issue): Entry {
    const { writers, settings, github } = this.#bot;
    const order = async (goal: Goal | undefined): Promise<Order | undefined> => {
      if (!(await writers.includes(comment.user))) return undefined;
      const body = comment.body ?? '';
      const words = afterPrefix(body, settings.command);
      if (words === undefined) {
        const text = visibleComment(body);
        return text === '' || !isUnfinished(goal) ? undefined : { kind: 'steer', text };
      }
      if (!asTriggered && comment.updated_at !== comment.created_at) return { kind: 'answer', text: EDITED };
      const command = parseCommand(visibleComment(words), isUnfinished(goal));
      if (isQuery(command)) return undefined;
      if (!asTriggered) void github.threads.react({ comment: comment.id }, 'eyes').catch(() => {});
      const home = goal?.thread ?? thread;
      const issue = async (): Promise<Issue> =>
        asTriggered?.number === home ? asTriggered : this.#uneditedIssue(home, comment.created_at);
      return orderFor(this.#bot, command, { id: this.#id, goal, issue });
    };
    return { key: commentKey(comment), at: comment.created_at, rank: comment.id, thread, author: comment.user, order };
  }

  async #uneditedIssue(thread: number, at: string): Promise<Issue> {
    const { threads } = this.#bot.github;
    const issue = await threads.issue(thread);
    if (Date.parse(await threads.editedAt(thread)) >= Date.parse(at))
      throw new InputError('The issue was edited after that command. Read it, and post the command again.');
    return issue;
  }
}

/** Times have whole seconds, so within the second that set the goal the comments' ids decide. */
function predates({ key, at, rank }: Entry, { inbox }: Goal): boolean {
  const [first = ''] = inbox.handled;
  const gap = Date.parse(at) - Date.parse(inbox.since);
  return key !== first && (gap < 0 || (gap === 0 && rank < (Number(first.replace('comment-', '')) || 1)));
}
