import type { Mailbox } from '../agent/agent.ts';
import type { Halt } from '../goal/errors.ts';
import type { Goal, Turn } from '../goal/goal.ts';

export interface Assignment {
  /** The goal as it stands, which changes while the turn runs. */
  goal: () => Goal;
  /** Start from an empty context. */
  fresh: boolean;
  mailbox: Mailbox;
  signal: AbortSignal;
}

export interface TurnResult extends Pick<Turn, 'proposal' | 'summary' | 'changedTests'> {
  /** Why the turn was cut short, for the worker and the report. */
  note?: string;
  /** Words from the worker's reads and commands that may name files. */
  mentioned: string[];
  /** At least one model call was answered. */
  worked: boolean;
  /** The worker could not go on. What it did until then still counts. */
  halt?: Halt;
}

/** Does the work of one turn in the goal's checkout. It can only propose an ending. */
export interface Worker {
  takeTurn(assignment: Assignment): Promise<TurnResult>;
}
