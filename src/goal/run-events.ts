import type { Goal, Turn } from './goal.ts';

/** What a run tells its host as it goes. */
export type RunEvent =
  | { type: 'step'; text: string }
  | { type: 'tool'; by: 'worker' | 'verifier' | 'draft' | 'side'; name: string; arguments: string }
  | { type: 'turn'; turn: Turn }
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
