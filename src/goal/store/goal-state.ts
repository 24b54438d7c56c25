import type { Clock } from '../../lib/clock.ts';
import { applyEvent, type EventRules, type GoalEvent } from '../state/events.ts';
import type { Goal } from '../state/goal.ts';
import type { Task } from '../state/task.ts';

type Observer = (goal: Goal, before: Goal | undefined) => void;

/** The pure part of a mode, which is all that the state needs of it. */
export interface ModeRules extends EventRules {
  /** A goal's mode is the first in the list that applies. */
  applies(goal: Goal): boolean;
  /** How the turn at hand differs from one that is for the whole contract. */
  task?(goal: Goal): Partial<Task>;
}

export function taskUnder(modes: readonly ModeRules[], goal: Goal): Task {
  return { text: goal.contract.text, ...modes.find((mode) => mode.applies(goal))?.task?.(goal) };
}

/** The goal as the run that holds its lease knows it. It changes only by events. */
export class GoalState {
  observer: Observer = () => {};
  readonly #clock: Clock;
  readonly #modes: readonly ModeRules[];
  #goal: Goal;
  #countedUntil: number;

  constructor(goal: Goal, clock: Clock, modes: readonly ModeRules[] = []) {
    this.#modes = modes;
    this.#goal = goal;
    this.#clock = clock;
    this.#countedUntil = clock.now();
  }

  get goal(): Goal {
    return this.#goal;
  }

  get task(): Task {
    return taskUnder(this.#modes, this.#goal);
  }

  /** What `goal` would be after `event`. */
  preview(goal: Goal, event: GoalEvent): Goal {
    return applyEvent(goal, event, this.#modes);
  }

  /** A change that only the goal's mode knows of. */
  update(change: (goal: Goal) => Goal): void {
    this.apply({ type: 'mode_changed', change });
  }

  /** The time until now is counted first, since the event may start or stop the goal's minutes. */
  apply(event: GoalEvent): void {
    this.countTime();
    this.#change(event);
  }

  /** Adds the time since the last count to the minutes spent, if the goal is active. */
  countTime(): void {
    const now = this.#clock.now();
    const minutes = Math.max(0, now - this.#countedUntil) / 60_000;
    this.#countedUntil = now;
    if (this.#goal.status === 'active') this.#change({ type: 'time_passed', minutes });
  }

  #change(event: GoalEvent): void {
    const before = this.#goal;
    this.#goal = this.preview(before, event);
    this.observer(this.#goal, before);
  }
}
