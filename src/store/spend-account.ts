import PQueue from 'p-queue';
import { availableTo, type Role, type Spend } from '../budget/limits.ts';
import type { GoalState } from './goal-state.ts';
import type { Lease } from './lease.ts';

/** A goal's budget, as model calls draw on it. */
export class SpendAccount {
  /** One model call at a time, so that each is sized against all that was spent before it. */
  readonly calls = new PQueue({ concurrency: 1 });
  readonly #state: GoalState;
  readonly #lease: Lease;

  constructor(state: GoalState, lease: Lease) {
    this.#state = state;
    this.#lease = lease;
  }

  available(role: Role): Spend {
    return availableTo(role, this.#state.goal);
  }

  /** Resolves once a run that died now would be charged this much. */
  reserve(worstCase: Spend): Promise<void> {
    return this.#lease.cover(worstCase);
  }

  charge(spend: Spend): void {
    this.#lease.uncover();
    this.#state.apply({ type: 'call_charged', spend });
  }
}
