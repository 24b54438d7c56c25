import type { Turn } from './goal.ts';

/** What a run tells its host as it goes. */
export type Progress =
  | { type: 'step'; text: string }
  | { type: 'tool'; by: 'worker' | 'verifier'; name: string; arguments: string }
  | { type: 'turn'; turn: Turn }
  | { type: 'warning'; text: string };
