import type { Goal } from '../goal/state/goal.ts';
import { type Round, roundsOf } from '../goal/state/rounds.ts';

export const ROUND_OUTCOMES: Record<Round['outcome'], string> = {
  proven: '✅ Proven',
  checked: '☑️ Checked',
  approved: '✅ Approved',
  held: '✋ Held for approval',
};

export function shownRounds(goal: Goal): Round[] {
  return roundsOf(goal).filter(({ title }) => title !== undefined);
}
