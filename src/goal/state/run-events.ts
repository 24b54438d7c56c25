import type { Image } from '../../model/images.ts';
import type { Goal } from './goal.ts';
import type { JudgedTurn } from './turn.ts';

/** Text, which images may follow. `isError` means that the call could not be made, and `hasFailed` that its command failed. */
export type CallResult = { text: string; images?: readonly Image[]; isError?: boolean; hasFailed?: boolean };

/** What an agent does, in the order in which it happens. */
export type AgentEvent =
  | { type: 'reply'; text: string }
  | { type: 'call'; id: string; name: string; arguments: string }
  | ({ type: 'result'; id: string; name: string } & CallResult);

export type AgentSink = (event: AgentEvent) => void;

export type AgentName = 'worker' | 'verifier' | 'draft' | 'planner' | 'side' | 'repair' | 'triage';

/** What a run tells its host as it goes. */
export type RunEvent =
  /** A line of progress. One that `opens` a section, such as a turn, has a place in the transcript's outline. */
  | { type: 'step'; text: string; opens?: boolean; startsTurn?: boolean }
  | { type: 'diff'; text: string }
  | { type: 'agent'; by: AgentName; event: AgentEvent }
  | { type: 'turn'; turn: JudgedTurn }
  | { type: 'warning'; text: string }
  | GoalChange;

/** Any change to the goal, down to a tick of its clock. A goal that was just created has no `before`. */
export interface GoalChange {
  type: 'goal';
  goal: Goal;
  before: Goal | undefined;
}

export function isTransition({ goal, before }: GoalChange): boolean {
  return goal.status !== before?.status || goal.origin !== before.origin;
}
