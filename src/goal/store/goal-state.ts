import type { Clock } from '../../lib/clock.ts';
import { applyEvent, type GoalEvent } from '../state/events.ts';
import type { Goal } from '../state/goal.ts';

export type Observer = (goal: Goal, before: Goal | undefined) => void;

/** The goal as the run that holds its lease knows it. It changes only by events. */
export class GoalState {
  observer: Observer = () => {};
  readonly #clock: Clock;
  #goal: Goal;
  #countedUntil: number;

  constructor(goal: Goal, clock: Clock) {
    this.#goal = goal;
    this.#clock = clock;
    this.#countedUntil = clock.now();
  }

  get goal(): Goal {
    return this.#goal;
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
    this.#goal = applyEvent(before, event);
    this.observer(this.#goal, before);
  }
}
