import { setTimeout as sleep } from 'node:timers/promises';

/** Polls that came more often than this would crowd out the job's own work. */
const SHORTEST_INTERVAL_MS = 400;

/** A clock that runs `speed` times as fast as real time from `epoch`. Silent servers get `timeoutSpeed` instead. */
export function fastClock({ speed, epoch, timeoutSpeed = 1 }) {
  return {
    now: () => epoch + (Date.now() - epoch) * speed,
    sleep: (ms, signal) => sleep(ms / speed, undefined, { signal }),
    every: (ms, run) => setInterval(run, Math.max(ms / speed, Math.min(ms, SHORTEST_INTERVAL_MS))),
    realPause: (ms) => ms / speed,
    realTimeout: (ms) => ms / timeoutSpeed,
  };
}
