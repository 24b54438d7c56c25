import type { Clock } from '../../../lib/clock.ts';
import { statusOf } from '../api/client.ts';
import type { Feed } from '../api/feed.ts';
import type { GitHub } from '../api/github.ts';
import { marked, markerOf } from '../api/marker.ts';
import type { LineComment, NewReview, Review } from '../api/reviews.ts';
import type { Account, Comment, Issue } from '../api/threads.ts';
import type { Writers } from '../api/writers.ts';

const ATTEMPTS = 5;

/** Awaited before each write. Throws if this run has lost the right to write. */
export type Confirm = () => Promise<void>;

/** Reads threads, and posts to them without ever saying the same thing twice. */
export class Poster {
  readonly #github: GitHub;
  readonly #writers: Writers;
  readonly #clock: Clock;
  readonly #feeds = new Map<string, Feed<Comment>>();
  readonly #lineFeeds = new Map<number, Feed<LineComment>>();
  readonly #reviewFeeds = new Map<number, Feed<Review>>();
  readonly #lines = new Map<number, { reviews: Set<number>; comments: LineComment[] }>();

  constructor(github: GitHub, writers: Writers, clock: Clock) {
    this.#clock = clock;
    this.#github = github;
    this.#writers = writers;
  }

  feed(thread: number, since: string): Feed<Comment> {
    return cached(this.#feeds, `${thread} ${since}`, () => this.#github.threads.comments(thread, since));
  }

  reviewFeed(pull: number): Feed<Review> {
    return cached(this.#reviewFeeds, pull, () => this.#github.reviews.list(pull));
  }

  /**
   * All line comments, including those of `reviews`. Line comments arrive only with a review, so only a new review
   * costs a request.
   */
  async lineComments(pull: number, ...reviews: Review[]): Promise<LineComment[]> {
    const known = this.#lines.get(pull) ?? { reviews: new Set(), comments: [] };
    const submitted = new Set(reviews.filter(({ submitted_at }) => submitted_at).map(({ id }) => id));
    if (submitted.isSubsetOf(known.reviews)) return known.comments;
    const comments = await this.#lineFeed(pull).read();
    this.#lines.set(pull, { reviews: known.reviews.union(submitted), comments });
    return comments;
  }

  #lineFeed(pull: number): Feed<LineComment> {
    return cached(this.#lineFeeds, pull, () => this.#github.reviews.lineComments(pull));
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

  replyOnce(pull: number, comment: number, key: string, body: string, confirm?: Confirm): Promise<Comment | undefined> {
    const reply = (): Promise<Comment | undefined> => this.#github.reviews.reply(pull, comment, marked(key, body));
    return this.#once(key, () => this.#lineFeed(pull).read(), reply, confirm);
  }

  reviewOnce(pull: number, key: string, review: NewReview, confirm: Confirm): Promise<unknown> {
    const submit = (): Promise<void> =>
      this.#github.reviews.submit(pull, { ...review, body: marked(key, review.body) });
    return this.#once(key, () => this.reviewFeed(pull).read(), submit, confirm);
  }

  /** Answers in the review thread if there is one, and it still exists. */
  async answerOnce(
    { reviewThread, ...place }: { thread: number; since: string; reviewThread?: number },
    key: string,
    body: string,
    confirm?: Confirm,
  ): Promise<void> {
    const reply = reviewThread && (await this.replyOnce(place.thread, reviewThread, key, body, confirm));
    if (!reply) await this.postOnce(place, key, body, confirm);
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

function cached<Key, Value>(cache: Map<Key, Value>, key: Key, create: () => Value): Value {
  const value = cache.get(key) ?? create();
  cache.set(key, value);
  return value;
}
