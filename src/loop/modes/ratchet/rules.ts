import { remaining } from '../../../goal/budget/limits.ts';
import { isOpenEnded, type RelativeCheck } from '../../../goal/contract/check.ts';
import { resultFor } from '../../../goal/state/checks.ts';
import type { Goal } from '../../../goal/state/goal.ts';
import { withNotes, withPendingTurn, withTurnClosed } from '../../../goal/state/journal.ts';
import type { Attempt, Ratchet } from '../../../goal/state/metric/attempt.ts';
import { MOST_RUNS } from '../../../goal/state/metric/gain.ts';
import type { Stop } from '../../../goal/state/notice.ts';
import { KNOWN_FAILURES } from '../../../goal/state/proof/evidence.ts';
import { remedyFor } from '../../../goal/state/stall.ts';
import { type SavedTurn, turnAtCheckpoint } from '../../../goal/state/turn.ts';

export const MOST_MISSES = 5;
const VERIFIER_MINUTES = 3;

/** The metric by which turns are being kept or dropped. */
export function ratchetCheck({ contract, ratchet }: Goal): RelativeCheck | undefined {
  return ratchet?.isOver ? undefined : contract.checks.findLast(isOpenEnded);
}

export function ratchetOf({ ratchet }: Goal): Ratchet {
  return ratchet ?? { untried: [], kept: [], misses: 0 };
}

export function withRatchet(goal: Goal, change: (ratchet: Ratchet) => Partial<Ratchet>): Goal {
  return { ...goal, ratchet: { ...ratchetOf(goal), ...change(ratchetOf(goal)) } };
}

/** The ratchet once a turn's change, if it made one, has been kept or dropped. */
function withAttempt(goal: Goal, turn: number, attempt: Attempt | undefined, tree: string | undefined): Goal {
  return withRatchet(goal, ({ kept, misses }) => ({
    untried: [],
    isAsked: undefined,
    ...(attempt?.outcome === 'kept' ? { tree, kept: [...kept, turn], misses: 0 } : { misses: misses + 1 }),
  }));
}

/** Whether a limit that ends the work should first let the best tree be proven. */
export function hasWorkToProve(goal: Goal): boolean {
  const { kept, untried } = ratchetOf(goal);
  return kept.length + untried.length > 0 || goal.work.patch !== undefined;
}

/** The minutes that the worker must leave, to try its last change and to prove the best tree. */
export function minutesKeptBack(goal: Goal): number {
  const check = ratchetCheck(goal);
  if (!check) return 0;
  const checks = goal.work.baseline?.checks ?? [];
  const suite = checks.reduce((sum, { seconds }) => sum + seconds, 0);
  const comparison = 2 * MOST_RUNS * (resultFor(checks, check)?.seconds ?? 0);
  const needed = (2 * (comparison + 3 * suite)) / 60 + VERIFIER_MINUTES;
  const limit = goal.initialLimits.minutes;
  return Math.min(limit / 2, Math.max(limit / 10, needed));
}

/** The goal's own limit that leaves no room for another turn. `halt` is what stopped the latest one. */
export function spentLimit(goal: Goal, halt: Stop | undefined): Stop['reason'] | undefined {
  if (halt?.reason.startsWith('max_')) return halt.reason;
  if (remaining(goal).turns <= 0) return 'max_turns';
  return remaining(goal).minutes <= minutesKeptBack(goal) ? 'max_minutes' : undefined;
}

/** A claim of complete counts only from a worker that had nothing left to try. */
export function hasProgressStopped(goal: Goal, { proposal, attempt }: SavedTurn): boolean {
  const hasGivenUp = proposal === 'complete' && !attempt;
  return hasGivenUp || ratchetOf(goal).misses >= MOST_MISSES || remedyFor(goal.stall) === 'pause';
}

/** What the best tree holds, in the worker's words. */
function keptSummary(goal: Goal): string {
  const kept = goal.journal.filter(({ number }) => ratchetOf(goal).kept.includes(number));
  return kept.map(({ number, summary }) => `Kept from turn ${number}: ${summary}`).join('\n\n');
}

/** The branch holds, or is about to get, a change that the ratchet has not measured. */
export function hasUntriedWork(goal: Goal): boolean {
  return goal.work.kind === 'started' && (ratchetOf(goal).untried.length > 0 || goal.work.patch !== undefined);
}

/** `tree` is the turn's own, if its checks were run. */
export function withTurnTried(goal: Goal, attempt: Attempt | undefined, tree: string | undefined): Goal {
  const isDropped = attempt?.outcome === 'dropped';
  const marked = withPendingTurn(withAttempt(goal, turnAtCheckpoint(goal).number, attempt, tree), (turn) => ({
    ...turn,
    // The pull request must not describe what was taken out.
    ...(isDropped && { title: undefined, description: undefined }),
    isTried: true,
    attempt,
  }));
  return withNotes(marked, attempt ? [`${isDropped ? 'Dropped, and reverted' : 'Kept'}. ${attempt.note}`] : []);
}

export function withUntriedDropped(goal: Goal, note: string): Goal {
  const closed = withTurnClosed(goal, (turn) => ({ ...turn, phase: 'cut_short' }));
  // The pull request must not describe what was taken out.
  const journal = closed.journal.map((turn) =>
    turn.isTried ? turn : { ...turn, title: undefined, description: undefined },
  );
  return withNotes({ ...withRatchet(closed, () => ({ untried: [] })), journal }, [note]);
}

/** The best tree becomes the turn's claim of complete. */
export function withRatchetEnded(goal: Goal, why: string): Goal {
  const claimed = withPendingTurn(goal, (turn) => ({ ...turn, proposal: 'complete', summary: keptSummary(goal) }));
  // No turn may be left in which to ask about failures that the baseline has too.
  const ended = { ...withRatchet(claimed, () => ({ isOver: true })), sentBack: [...goal.sentBack, KNOWN_FAILURES] };
  return withNotes(ended, [`${why}, so the best tree goes to its proof.`]);
}
