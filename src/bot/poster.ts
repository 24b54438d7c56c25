import { setTimeout as sleep } from 'node:timers/promises';
import { statusOf } from '../github/client.ts';
import type { Feed } from '../github/feed.ts';
import type { GitHub } from '../github/github.ts';
import type { Comment } from '../github/threads.ts';
import { marked, markerOf } from './marker.ts';
import type { Writers } from './writers.ts';

const ATTEMPTS = 5;

/** Reads threads, and posts to them without ever saying the same thing twice. */
export class Poster {
  readonly #github: GitHub;
  readonly #writers: Writers;
  readonly #feeds = new Map<string, Feed<Comment>>();

  constructor(github: GitHub, writers: Writers) {
    this.#github = github;
    this.#writers = writers;
  }

  feed(thread: number, since: string): Feed<Comment> {
    const key = `${thread} ${since}`;
    const feed = this.#feeds.get(key) ?? this.#github.threads.comments(thread, since);
    this.#feeds.set(key, feed);
    return feed;
  }

  /** Returns the comment that carries `key`, posting it only if it is not there. `gone` lists comments known to be deleted. */
  async postOnce(
    { thread, since, gone = [] }: { thread: number; since: string; gone?: readonly number[] },
    key: string,
    body: string,
    confirm?: () => Promise<void>,
  ): Promise<Comment> {
    for (let attempt = 1; ; attempt++) {
      for (const comment of await this.feed(thread, since).read()) {
        // A stranger could type the marker to keep a report from being posted.
        const isOurs =
          markerOf(comment.body) === key &&
          !gone.includes(comment.id) &&
          (comment.user?.type === 'Bot' || (await this.#writers.includes(comment.user)));
        if (isOurs) return comment;
      }
      await confirm?.();
      try {
        return await this.#github.threads.post(thread, marked(key, body));
      } catch (error) {
        if ((statusOf(error) ?? 500) < 500 || attempt === ATTEMPTS) throw error;
        await sleep(1000 * attempt);
      }
    }
  }
}
