import { remaining } from '../../budget/limits.ts';
import { isOpenEnded, type RelativeCheck } from '../../contract/check.ts';
import { resultFor } from '../checks.ts';
import type { Goal } from '../goal.ts';
import type { Stop } from '../notice.ts';
import { remedyFor } from '../stall.ts';
import type { SavedTurn } from '../turn.ts';
import type { Attempt, Ratchet } from './attempt.ts';
import { MOST_RUNS } from './gain.ts';

export const MOST_MISSES = 5;
const VERIFIER_MINUTES = 3;

/** The metric by which turns are being kept or dropped. Stories and steps are not the ratchet's to drop. */
export function ratchetCheck({ contract, ratchet }: Goal): RelativeCheck | undefined {
  return ratchet?.isOver || contract.stories || contract.parallel ? undefined : contract.checks.findLast(isOpenEnded);
}

export function ratchetOf({ ratchet }: Goal): Ratchet {
  return ratchet ?? { untried: [], kept: [], misses: 0 };
}

export function withRatchet(goal: Goal, change: (ratchet: Ratchet) => Partial<Ratchet>): Goal {
  return ratchetCheck(goal) ? { ...goal, ratchet: { ...ratchetOf(goal), ...change(ratchetOf(goal)) } } : goal;
}

/** The ratchet once a turn's change, if it made one, has been kept or dropped. */
export function afterAttempt(goal: Goal, turn: number, attempt: Attempt | undefined, tree: string | undefined): Goal {
  return withRatchet(goal, ({ kept, misses }) => ({
    untried: [],
    isAsked: undefined,
    ...(attempt?.outcome === 'kept' ? { tree, kept: [...kept, turn], misses: 0 } : { misses: misses + 1 }),
  }));
}

/** Whether a limit that ends the work should first let the best tree be proven. */
export function hasWorkToProve(goal: Goal): boolean {
  const { kept, untried } = ratchetOf(goal);
  return ratchetCheck(goal) !== undefined && (kept.length + untried.length > 0 || goal.work.patch !== undefined);
}

/** The minutes that the worker must leave, to try its last change and to prove the best tree. */
function minutesKeptBack(goal: Goal): number {
  const check = ratchetCheck(goal);
  if (!check) return 0;
  const checks = goal.work.baseline?.checks ?? [];
  const suite = checks.reduce((sum, { seconds }) => sum + seconds, 0);
  const comparison = 2 * MOST_RUNS * (resultFor(checks, check)?.seconds ?? 0);
  const needed = (2 * (comparison + 3 * suite)) / 60 + VERIFIER_MINUTES;
  const limit = goal.initialLimits.minutes;
  return Math.min(limit / 2, Math.max(limit / 10, needed));
}

export function isOutOfWorkingTime(goal: Goal): boolean {
  return ratchetCheck(goal) !== undefined && remaining(goal).minutes <= minutesKeptBack(goal);
}

/** The goal's own limit that leaves no room for another turn. `halt` is what stopped the latest one. */
export function spentLimit(goal: Goal, halt: Stop | undefined): Stop['reason'] | undefined {
  if (halt?.reason.startsWith('max_')) return halt.reason;
  if (remaining(goal).turns <= 0) return 'max_turns';
  return isOutOfWorkingTime(goal) ? 'max_minutes' : undefined;
}

/** A claim of complete counts only from a worker that had nothing left to try. */
export function hasProgressStopped(goal: Goal, { proposal, attempt }: SavedTurn): boolean {
  const hasGivenUp = proposal === 'complete' && !attempt;
  return hasGivenUp || ratchetOf(goal).misses >= MOST_MISSES || remedyFor(goal.stall) === 'pause';
}

/** What the best tree holds, in the worker's words. */
export function keptSummary(goal: Goal): string {
  const kept = goal.journal.filter(({ number }) => ratchetOf(goal).kept.includes(number));
  return kept.map(({ number, summary }) => `Kept from turn ${number}: ${summary}`).join('\n\n');
}
