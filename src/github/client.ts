import { retry } from '@octokit/plugin-retry';
import { throttling } from '@octokit/plugin-throttling';
import { Octokit } from '@octokit/rest';
import Bottleneck from 'bottleneck/light.js';
import { fetchWithin } from '../net/fetch.ts';
import type { Clock } from '../time/clock.ts';

const SILENCE_MS = 30_000;
const RETRIES = 5;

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
  // Writes stay a second apart. The plugin's further three seconds between comments would outlast a cancelled job.
  const second = clock.realPause(1000);
  const write = new Bottleneck.Group({ maxConcurrent: 1, minTime: second });
  const throttle = {
    write,
    retryAfterBaseValue: second,
    onRateLimit: onLimit,
    onSecondaryRateLimit: onLimit,
    triggersNotification: () => false,
  };
  return new (Octokit.plugin(throttling, retry))({
    auth: token,
    baseUrl: apiUrl,
    userAgent: 'goalkeeper',
    log: { debug: ignore, info: ignore, warn: ignore, error: ignore },
    retry: { retries: RETRIES, retryAfterBaseValue: second },
    throttle,
    request: { fetch: fetchWithin(clock.realTimeout(SILENCE_MS)) },
  });
}

export function statusOf(error: unknown): number | undefined {
  return (error as { status?: number } | undefined)?.status;
}

/** Turns the given statuses into `undefined`. */
export async function unless<T>(statuses: readonly number[], request: Promise<T>): Promise<T | undefined> {
  try {
    return await request;
  } catch (error) {
    if (statuses.includes(statusOf(error) ?? 0)) return undefined;
    throw error;
  }
}

/** GitHub's own words, without the link to its manual. */
export function gitHubMessage(error: unknown): string {
  return (error instanceof Error ? error.message : String(error)).replace(/ - https:\S+$/, '');
}
