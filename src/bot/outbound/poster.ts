import { statusOf } from '../../github/client.ts';
import type { Feed } from '../../github/feed.ts';
import type { GitHub } from '../../github/github.ts';
import { marked, markerOf } from '../../github/marker.ts';
import type { LineComment } from '../../github/pulls.ts';
import type { Account, Comment, Issue } from '../../github/threads.ts';
import type { Writers } from '../../github/writers.ts';
import type { Clock } from '../../time/clock.ts';

const ATTEMPTS = 5;

/** Awaited before each write. It throws if this run may no longer write. */
export type Confirm = () => Promise<void>;

/** Reads threads, and posts to them without ever saying the same thing twice. */
export class Poster {
  readonly #github: GitHub;
  readonly #writers: Writers;
  readonly #clock: Clock;
  readonly #feeds = new Map<string, Feed<Comment>>();
  readonly #lineFeeds = new Map<number, Feed<LineComment>>();

  constructor(github: GitHub, writers: Writers, clock: Clock) {
    this.#clock = clock;
    this.#github = github;
    this.#writers = writers;
  }

  feed(thread: number, since: string): Feed<Comment> {
    const key = `${thread} ${since}`;
    const feed = this.#feeds.get(key) ?? this.#github.threads.comments(thread, since);
    this.#feeds.set(key, feed);
    return feed;
  }

  lineFeed(pull: number): Feed<LineComment> {
    const feed = this.#lineFeeds.get(pull) ?? this.#github.pulls.lineComments(pull);
    this.#lineFeeds.set(pull, feed);
    return feed;
  }

  /** Returns the comment that carries `key`, posting it only if it is not there. `gone` lists comments known to be deleted. */
  postOnce(
    { thread, since, gone = [] }: { thread: number; since: string; gone?: readonly number[] },
    key: string,
    body: string,
    confirm?: Confirm,
  ): Promise<Comment> {
    const look = async (): Promise<Comment[]> =>
      (await this.feed(thread, since).read()).filter(({ id }) => !gone.includes(id));
    return this.#once(key, look, () => this.#github.threads.post(thread, marked(key, body)), confirm);
  }

  replyOnce(pull: number, comment: number, key: string, body: string, confirm: Confirm): Promise<Comment | undefined> {
    const reply = (): Promise<Comment | undefined> => this.#github.pulls.reply(pull, comment, marked(key, body));
    return this.#once(key, () => this.lineFeed(pull).read(), reply, confirm);
  }

  openOnce(since: string, key: string, title: string, body: string, confirm: Confirm): Promise<Issue> {
    const { threads } = this.#github;
    return this.#once(
      key,
      () => threads.openSince(since),
      () => threads.open(title, marked(key, body)),
      confirm,
    );
  }

  /** A stranger could type a marker to keep a report from being posted. */
  async isOurs(author: Account): Promise<boolean> {
    return author?.type === 'Bot' || this.#writers.includes(author);
  }

  async #once<Post extends Pick<Comment, 'body' | 'user'>, Made>(
    key: string,
    look: () => Promise<Post[]>,
    make: () => Promise<Made>,
    confirm?: Confirm,
  ): Promise<Post | Made> {
    for (let attempt = 1; ; attempt++) {
      for (const post of await look()) {
        if (markerOf(post.body) === key && (await this.isOurs(post.user))) return post;
      }
      await confirm?.();
      try {
        return await make();
      } catch (error) {
        if ((statusOf(error) ?? 500) < 500 || attempt === ATTEMPTS) throw error;
        await this.#clock.sleep(1000 * attempt);
      }
    }
  }
}
