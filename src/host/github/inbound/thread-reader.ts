import { type Goal, isUnfinished } from '../../../goal/state/goal.ts';
import type { Order } from '../../../goal/state/message.ts';
import { openRequests } from '../../../goal/state/requests.ts';
import { keptWork } from '../../../report/kept-work.ts';
import { isGone, statusOf } from '../api/client.ts';
import type { Feed } from '../api/feed.ts';
import { markerOf } from '../api/marker.ts';
import type { ThreadEvent } from '../api/threads.ts';
import type { HostContext } from '../context.ts';
import { type InboxEntry, ownEntry, wasFinishedAt } from './entry.ts';
import { commentRemark, type Remark, react, reviewRemarks } from './remarks/remark.ts';
import { remarkEntry } from './remarks/remark-entry.ts';
import { resolvedByPeople, reviewEntry } from './remarks/reviews.ts';
import { isSameLabel } from './trigger.ts';

const SELDOM_MS = 30_000;

/** Finds the comments, reviews and closings of a goal's threads. */
export class ThreadReader {
  readonly #context: HostContext;
  readonly #events = new Map<number, Feed<ThreadEvent>>();
  readonly #acknowledged = new Set<string>();
  readonly #missing = new Map<number, { at: number; isSure: boolean }>();
  #resolved = { at: 0, threads: [] as number[] };

  constructor(context: HostContext) {
    this.#context = context;
  }

  /** A thread that is gone has nothing to say, and must not keep the other from being heard. */
  async read(thread: number, goal: Goal): Promise<InboxEntry[]> {
    const { clock } = this.#context;
    const missed = this.#missing.get(thread);
    if (!missed || clock.now() - missed.at >= SELDOM_MS) {
      try {
        const entries = await this.#read(thread, goal);
        this.#missing.delete(thread);
        return entries;
      } catch (error) {
        if (!isGone(error)) throw error;
        // A thread that was just opened may not be found at first.
        this.#missing.set(thread, { at: clock.now(), isSure: missed !== undefined || statusOf(error) === 410 });
      }
    }
    if (!this.#missing.get(thread)?.isSure || goal.display.pullRequest || goal.status !== 'active') return [];
    return [ownEntry(clock, `${goal.origin}/thread-gone`, async () => ({ kind: 'stop', reason: 'thread_gone' }))];
  }

  async #read(thread: number, goal: Goal): Promise<InboxEntry[]> {
    const context = this.#context;
    const { poster } = context;
    const eventFeed = this.#events.get(thread) ?? context.github.threads.events(thread);
    this.#events.set(thread, eventFeed);
    const isPull = thread === (goal.review?.pull ?? goal.display.pullRequest?.number);
    // A run that only waits has nothing else to read, and its own event must not be missed.
    const age = goal.status === 'active' ? SELDOM_MS : 0;
    const [comments, reviews, events, withdrawals] = await Promise.all([
      poster.feed(thread, goal.inbox.since).read(),
      isPull ? poster.reviewFeed(thread).read() : [],
      eventFeed.readUnlessNewerThan(age, context.clock.now()),
      isPull ? this.#withdrawals(thread, goal) : [],
    ]);
    const lines = await poster.lineComments(thread, ...reviews);
    const acknowledge = (remark: Remark): void => {
      if (!this.#acknowledged.has(remark.key)) void react(context, remark, 'eyes');
      this.#acknowledged.add(remark.key);
    };
    // A command that its own job turned away is not obeyed later, when its author may have become a writer.
    const replies = new Set<string | undefined>();
    for (const { body, user } of [...comments, ...lines])
      if (markerOf(body)?.endsWith('/reply') && (await poster.isOurs(user))) replies.add(markerOf(body));
    const remarks = [
      ...comments
        .filter(({ body }) => markerOf(body) === undefined)
        .map((comment) => commentRemark(context, thread, comment)),
      ...reviews.flatMap((review) => reviewRemarks(context, thread, review, lines)),
    ];
    return [
      ...remarks
        .filter(({ key }) => !replies.has(`${key}/reply`))
        .map((remark) => remarkEntry(context, goal.id, remark, { acknowledge })),
      ...reviews.flatMap((review) => reviewEntry(context, thread, review) ?? []),
      ...events.flatMap((event) => endingEntry(context, thread, event) ?? []),
      ...withdrawals,
    ];
  }

  /** Resolving a thread starts no run and shows in no feed, so it is asked about while a request is open. */
  async #withdrawals(pull: number, goal: Goal): Promise<InboxEntry[]> {
    const { clock } = this.#context;
    const open = openRequests(goal).flatMap(({ label, place }) => (place ? [{ label, root: place.comment }] : []));
    if (open.length === 0) return [];
    if (clock.now() - this.#resolved.at >= SELDOM_MS)
      this.#resolved = { at: clock.now(), threads: await resolvedByPeople(this.#context, goal, pull) };
    return open
      .filter(({ root }) => this.#resolved.threads.includes(root))
      .map(({ label, root }) =>
        ownEntry(clock, `${goal.origin}/${label}/resolved`, async () => ({ kind: 'withdraw', threads: [root] })),
      );
  }
}

function endingEntry(
  { settings, github, site }: HostContext,
  thread: number,
  { id, event, actor, label, created_at: at }: ThreadEvent,
): InboxEntry | undefined {
  if (event !== 'closed' && !(event === 'unlabeled' && isSameLabel(label?.name ?? '', settings.label)))
    return undefined;
  const stop: Order = { kind: 'stop', reason: event === 'closed' ? 'closed' : 'label_removed' };
  const order: InboxEntry['order'] = async (goal) => {
    if (!goal || wasFinishedAt(goal, at) || (goal.review && event !== 'closed')) return undefined;
    if (isUnfinished(goal)) return stop;
    // A bot closes its pull request when it opens a newer one, which may need the same work.
    const isDropped = event === 'closed' && actor?.type === 'Bot' && goal.status === 'complete';
    const text = isDropped && keptWork(goal, site.stateRefs);
    return text && (await github.pulls.get(thread)).rejectedAt ? { kind: 'answer', text } : undefined;
  };
  return { key: `event-${id}`, at, rank: 0, thread, author: actor, order };
}
