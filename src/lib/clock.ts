import { setTimeout as sleep } from 'node:timers/promises';

/** The time that leases, minutes, polls and backoffs go by. Commands keep real time, since they do not run faster. */
export interface Clock {
  now(): number;
  /** Rejects if `signal` aborts first. */
  sleep(ms: number, signal?: AbortSignal): Promise<void>;
  /** Repeats until the result is disposed of. */
  every(ms: number, run: () => void): Disposable;
  /** For a library that keeps its own timers: the real length of a pause of our own choosing. */
  realPause(ms: number): number;
  /** The real length of the time that a silent server is given. */
  realTimeout(ms: number): number;
}

export const systemClock: Clock = {
  now: () => Date.now(),
  sleep: (ms, signal) => sleep(ms, undefined, { signal }),
  every: (ms, run) => setInterval(run, ms),
  realPause: (ms) => ms,
  realTimeout: (ms) => ms,
};

/** A signal that aborts `ms` of real time after `signal` does, for work that should finish and must not hang. */
export function afterGrace(signal: AbortSignal, ms: number): AbortSignal {
  const later = new AbortController();
  const start = (): void => void setTimeout(() => later.abort(signal.reason), ms).unref();
  if (signal.aborted) start();
  else signal.addEventListener('abort', start, { once: true });
  return later.signal;
}
