import type { Repository } from '../../../git/repository.ts';
import type { Goal, Person } from '../../../goal/state/goal.ts';
import { type InboxMessage, NO_ONE, type Order } from '../../../goal/state/message.ts';
import { AS_WORK } from '../../../goal/state/reading.ts';
import { InputError } from '../../../lib/errors/errors.ts';
import type { ProseMessage } from '../../../loop/host.ts';
import { isGone } from '../api/client.ts';
import type { HostContext } from '../context.ts';
import { withImages } from './background.ts';
import type { EntryOrder, InboxEntry } from './entry.ts';
import { ThreadReader } from './thread-reader.ts';

/** The goal's issue and pull request, read as one queue of messages from the event that set the goal. */
export class Inbox {
  readonly #reader: ThreadReader;
  readonly #toMessage: (entry: InboxEntry, goal: Goal | undefined) => Promise<InboxMessage | ProseMessage | undefined>;
  readonly #own: InboxEntry | undefined;
  readonly #meaningless = new Set<string>();

  /** `own` is what this job was started for. */
  constructor(context: HostContext, repository: Repository, own?: InboxEntry) {
    this.#toMessage = (entry, goal) => toMessage(context, repository, entry, goal);
    this.#reader = new ThreadReader(context);
    this.#own = own;
  }

  /** The job's own entry as a message, for a thread that has no goal yet. Its words are read once a goal can pay. */
  async first(): Promise<InboxMessage | undefined> {
    const message = this.#own && (await this.#toMessage(this.#own, undefined));
    return message && 'prose' in message ? message.read(AS_WORK) : message;
  }

  async next(goal: Goal): Promise<InboxMessage | ProseMessage | undefined> {
    const threads = [...new Set([goal.thread, goal.display.pullRequest?.number])].filter(
      (thread) => thread !== undefined,
    );
    const found = (await Promise.all(threads.map((thread) => this.#reader.read(thread, goal)))).flat();
    const own = this.#own;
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

  /** Whether the job's own entry came before the event that set the goal, and so was not meant for it. */
  isTriggerStale(goal: Goal): boolean {
    return this.#own !== undefined && predates(this.#own, goal);
  }
}

async function toMessage(
  context: HostContext,
  repository: Repository,
  entry: InboxEntry,
  goal: Goal | undefined,
): Promise<InboxMessage | ProseMessage | undefined> {
  const author: Person = { login: entry.author?.login ?? NO_ONE, id: entry.author?.id ?? 0 };
  const { key, at, thread, reviewThread, comment } = entry;
  const messageWith = async (order: EntryOrder = { kind: 'several', orders: [] }): Promise<InboxMessage> => ({
    key,
    at,
    thread,
    reviewThread,
    comment,
    author,
    ...(await withImages(context, repository, entry, order)),
  });
  const given = await entry.order(goal).catch(answerTo);
  if (!given || !('prose' in given)) return given && messageWith(given);
  // Words that ask for nothing are a message too, so that they are read and paid for only once.
  return {
    key,
    prose: given.prose,
    read: async (reading) => messageWith(await given.orderFor(reading).catch(answerTo)),
  };
}

function answerTo(error: unknown): Order {
  if (error instanceof InputError) return { kind: 'answer', text: `${error.message} Nothing changed.` };
  // The entry would fail for ever, and hold up every command after it.
  if (isGone(error)) return { kind: 'answer', text: 'That needs an issue that is gone, so nothing changed.' };
  throw error;
}

/** Times have whole seconds, so within the second that set the goal the comments' ids decide. */
function predates({ at, rank }: InboxEntry, { inbox: { since, firstComment = 1 } }: Goal): boolean {
  const gap = Date.parse(at) - Date.parse(since);
  return gap < 0 || (gap === 0 && rank < firstComment);
}
