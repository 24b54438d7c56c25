import type { Goal } from '../../goal/state/goal.ts';
import type { Task } from '../../goal/state/task.ts';
import { taskUnder } from '../../goal/store/goal-state.ts';
import { draftMode } from './draft/index.ts';
import type { Mode, ModeCard } from './mode.ts';
import { plainMode } from './plain/index.ts';
import { questionMode } from './question/index.ts';
import { ratchetMode } from './ratchet/index.ts';
import { reviewMode } from './review/index.ts';
import { stepsMode } from './steps/index.ts';

/** A goal's mode is the first of these that applies. */
export const modes: readonly Mode[] = [reviewMode, draftMode, questionMode, stepsMode, ratchetMode, plainMode];

export function modeOf(goal: Goal): Mode {
  return modes.find((mode) => mode.applies(goal)) ?? plainMode;
}

export function taskOf(goal: Goal): Task {
  return taskUnder(modes, goal);
}

export function modeCard(goal: Goal): ModeCard {
  return modeOf(goal).card?.(goal) ?? {};
}
