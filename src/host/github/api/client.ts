import { retry } from '@octokit/plugin-retry';
import { throttling } from '@octokit/plugin-throttling';
import { Octokit } from '@octokit/rest';
import Bottleneck from 'bottleneck/light.js';
import pRetry from 'p-retry';
import type { Clock } from '../../../lib/clock.ts';
import { messageOf } from '../../../lib/errors/errors.ts';
import { fetchWithin } from '../../../lib/net/fetch.ts';

const SILENCE_MS = 30_000;
/** GitHub asks for spacing between large numbers of writes. The few that open a goal, or deliver it, need not wait. */
const BURST = 5;
const RETRIES = 5;
const RETRIES_WITH_UNKNOWN_TOKEN = 3;

export interface Connection {
  apiUrl: string;
  graphqlUrl: string;
  token: string;
  owner: string;
  repo: string;
  clock: Clock;
}

export function createOctokit({ apiUrl, token, clock }: Connection, warn: (text: string) => void): Octokit {
  const onLimit = (seconds: number, _request: unknown, _octokit: unknown, retries: number): boolean => {
    warn(`GitHub's rate limit asks for a wait of ${seconds} s.`);
    return retries < RETRIES;
  };
  const ignore = (): void => {};
  // After a burst, writes stay a second apart. The plugin's further three seconds between comments would outlast a cancelled job.
  const second = clock.realPause(1000);
  const write = new Bottleneck.Group({ maxConcurrent: 1 });
  write.on('created', (limiter) => {
    let writes = 0;
    let lastAt = 0;
    limiter.on('done', () => void (lastAt = performance.now()));
    limiter.on('received', () => {
      const wasQuiet = performance.now() - lastAt > BURST * second;
      writes = wasQuiet ? 1 : writes + 1;
      lastAt = performance.now();
      void limiter.updateSettings({ minTime: writes < BURST ? 0 : second });
    });
  });
  const throttle = {
    write,
    retryAfterBaseValue: second,
    onRateLimit: onLimit,
    onSecondaryRateLimit: onLimit,
    triggersNotification: () => false,
  };
  const octokit = new (Octokit.plugin(throttling, retry))({
    auth: token,
    baseUrl: apiUrl,
    userAgent: 'goalkeeper',
    log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    retry: { retries: RETRIES, retryAfterBaseValue: second },
    throttle,
    request: { fetch: fetchWithin(clock.realTimeout(SILENCE_MS)) },
  });
  // An App's new token is unknown for a few seconds. A request that got a 401 had no effect, so any can be repeated.
  octokit.hook.wrap('request', (request, options) =>
    pRetry(() => request(options), {
      retries: RETRIES_WITH_UNKNOWN_TOKEN,
      minTimeout: second,
      shouldRetry: ({ error }) => statusOf(error) === 401,
    }),
  );
  return octokit;
}

export function statusOf(error: unknown): number | undefined {
  return (error as { status?: number } | undefined)?.status;
}

/** An issue was deleted, or moved to where the token cannot follow. */
export function isGone(error: unknown): boolean {
  return statusOf(error) === 404 || statusOf(error) === 410;
}

/** Turns the given statuses into `undefined`. */
export async function ignoreStatuses<T>(statuses: readonly number[], request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (statuses.includes(statusOf(error) ?? 0)) return undefined;
    throw error;
  }
}

/** GitHub's own words, without the link to its manual. */
export function gitHubMessage(error: unknown): string {
  return messageOf(error).replace(/ - https:\S+$/, '');
}

/** One part of the API, for one repository. */
export abstract class ApiSection {
  protected readonly octokit: Octokit;
  protected readonly repo: { owner: string; repo: string };
  readonly #graphqlUrl: string;

  constructor(octokit: Octokit, { owner, repo, graphqlUrl }: Connection) {
    this.octokit = octokit;
    this.repo = { owner, repo };
    this.#graphqlUrl = graphqlUrl;
  }

  /** Octokit adds `/graphql` to the base that it is given. */
  protected graphql<Answer>(query: string, variables: object): Promise<Answer> {
    return this.octokit.graphql<Answer>(query, { ...variables, baseUrl: this.#graphqlUrl.replace(/\/graphql$/, '') });
  }
}
