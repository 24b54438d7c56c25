import type { CheckRun } from '../../../goal/state/checks.ts';
import type { Candidate } from '../../candidate.ts';
import type { Trial } from '../../trials/trials.ts';

interface Stopwatch {
  /** The milliseconds up to `since`, which is when a run last started or ended. */
  spent: number;
  since: number;
  running: number;
}

/** How much of `mutation-minutes` each proof has used. Time in which several runs go on counts once. */
const stopwatches = new WeakMap<Candidate, Stopwatch>();

function advance(candidate: Candidate, moreRuns: number): number {
  const now = performance.now();
  const { spent = 0, since = now, running = 0 } = stopwatches.get(candidate) ?? {};
  const total = spent + (running > 0 ? now - since : 0);
  stopwatches.set(candidate, { spent: total, since: now, running: running + moreRuns });
  return Math.round(total) / 1000;
}

export function secondsLeft(candidate: Candidate): number {
  return (candidate.options.mutationSeconds ?? 0) - advance(candidate, 0);
}

export function timedRun(candidate: Candidate, trial: Trial, trials = candidate.trials): Promise<CheckRun> {
  advance(candidate, 1);
  return trials.run(trial).finally(() => advance(candidate, -1));
}
