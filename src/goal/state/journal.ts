import type { Goal } from './goal.ts';
import type { Notice } from './notice.ts';
import { pendingTurn, type SavedTurn, type Turn } from './turn.ts';

export function withFeedback(goal: Goal, texts: readonly string[]): Goal {
  return { ...goal, feedback: [...new Set([...goal.feedback, ...texts])] };
}

export function withPendingTurn(goal: Goal, change: (turn: SavedTurn) => Turn): Goal {
  const turn = pendingTurn(goal);
  return turn ? { ...goal, journal: goal.journal.with(-1, change(turn)) } : goal;
}

/** Notes belong to the turn whose checkpoint is under way. Between turns they go straight to the worker. */
export function withNotes(goal: Goal, notes: string[]): Goal {
  if (notes.length === 0) return goal;
  if (!pendingTurn(goal)) return withFeedback(goal, notes);
  return withPendingTurn(goal, (turn) => ({ ...turn, notes: [...turn.notes, ...notes] }));
}

/** Closes the pending turn, and queues its report. */
export function withTurnClosed(goal: Goal, close: (turn: SavedTurn) => Turn): Goal {
  const number = pendingTurn(goal)?.number;
  if (number === undefined) return goal;
  const notice: Notice = { key: `${goal.origin}/turn-${number}`, kind: 'turn', turn: number };
  return { ...withPendingTurn(goal, close), outbox: [...goal.outbox, notice] };
}

export function withDelivered(goal: Goal, keys: readonly string[]): Goal {
  const steering = goal.steering.map((entry) => (keys.includes(entry.key) ? { ...entry, delivered: true } : entry));
  return { ...goal, steering };
}
