import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

/** Polls that came more often than this would crowd out the job's own work. */
const SHORTEST_INTERVAL_MS = 1000;

/** The settings of a `fastClock` whose `skipped` is kept in `file`, so that a jump reaches the jobs that are running. */
export function sharedTime({ speed, epoch, file }) {
  return {
    speed,
    epoch,
    file,
    get skipped() {
      return Number(readFileSync(file, 'utf8'));
    },
    set skipped(ms) {
      writeFileSync(`${file}.new`, `${ms}`);
      renameSync(`${file}.new`, file);
    },
  };
}

/**
 * A clock that runs `speed` times as fast as real time from `epoch`, and jumps when `time.skipped` is raised.
 * Silent servers get `timeoutSpeed` instead.
 */
export function fastClock(time, timeoutSpeed = 1) {
  const { speed, epoch } = time;
  return {
    now: () => epoch + (Date.now() - epoch) * speed + time.skipped,
    sleep: (ms, signal) => sleep(ms / speed, undefined, { signal }),
    every: (ms, run) => setInterval(() => run(), Math.max(ms / speed, Math.min(ms, SHORTEST_INTERVAL_MS))),
    realPause: (ms) => ms / speed,
    realTimeout: (ms) => ms / timeoutSpeed,
  };
}
