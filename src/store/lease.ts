import { isDeepStrictEqual } from 'node:util';
import PQueue from 'p-queue';
import { addAmounts, allowanceFor, remaining, type Spend } from '../budget/limits.ts';
import { applyEvent, type GoalEvent } from '../goal/events.ts';
import type { Goal, LeaseRecord } from '../goal/goal.ts';
import type { Clock } from '../time/clock.ts';
import type { GoalState } from './goal-state.ts';
import { type BranchUpdate, type GoalStore, StateMoved } from './goal-store.ts';

export const RENEWAL_MS = 90_000;
const LEASE_MS = 6 * 60_000;
/** The holder stops this long before others may take over, which allows for clocks that differ. */
const MARGIN_MS = 60_000;
const NOTHING: Spend = { tokens: 0, cost: 0 };

export type LeaseHolder = Pick<LeaseRecord, 'run' | 'attempt' | 'holder'>;

interface LeaseOptions {
  store: GoalStore;
  holder: LeaseHolder;
  clock: Clock;
}

export function hasLapsed(lease: LeaseRecord, clock: Clock): boolean {
  return clock.now() > lease.expiresAt;
}

/** The right to drive one goal. It is the only writer of that goal's state, and each save renews it. */
export class Lease {
  readonly #options: LeaseOptions;
  readonly #state: GoalState;
  readonly #lost = new AbortController();
  readonly #saves = new PQueue({ concurrency: 1 });
  #commit: string | undefined;
  #sent: Goal;
  #saved: Goal;
  #stored: Goal;
  #savedAt = 0;
  #call = NOTHING;

  private constructor(options: LeaseOptions, state: GoalState, commit: string | undefined) {
    this.#options = options;
    this.#state = state;
    this.#commit = commit;
    this.#sent = state.goal;
    this.#saved = state.goal;
    this.#stored = state.goal;
  }

  /** Takes the lease on the state that `commit` holds, or on a new goal. Throws `StateMoved` on a lost race. */
  static async take(options: LeaseOptions, state: GoalState, commit: string | undefined): Promise<Lease> {
    const lease = new Lease(options, state, commit);
    state.apply({ type: 'lease_taken' });
    await lease.save();
    return lease;
  }

  /** Aborts once another run has the goal. */
  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /** The goal as the server has it. Only this may be shown. */
  get saved(): Goal {
    return this.#stored;
  }

  /** The goal as the latest save took it, which may still be on its way. */
  get sent(): Goal {
    return this.#sent;
  }

  /** To be awaited before any write outside the store. A run that slept past its lease finds out here. */
  async confirm(): Promise<void> {
    if (this.#options.clock.now() - this.#savedAt > LEASE_MS - MARGIN_MS) await this.save();
    this.lost.throwIfAborted();
  }

  /** Makes sure that the stored allowance covers a call's worst case, until `uncover`. */
  async cover(call: Spend): Promise<void> {
    this.#call = call;
    await this.#saves.onIdle();
    const ceiling = this.#saved.lease?.ceiling ?? NOTHING;
    const { tokens, cost } = addAmounts(this.#state.goal.spent, call);
    await (tokens > ceiling.tokens || cost > ceiling.cost ? this.save() : this.confirm());
  }

  uncover(): void {
    this.#call = NOTHING;
  }

  save(): Promise<void> {
    return this.#queued((goal) => this.#write(this.#renewed(goal)));
  }

  /** Saves in the background. A save that is still waiting will do, so a slow server cannot build up a backlog. */
  renew(): void {
    if (this.#saves.size === 0) this.save().catch(() => {});
  }

  /** Saves, unless only the clock has moved since the last save. */
  saveChanges(): Promise<void> {
    const timeless = (goal: Goal): Goal => ({ ...goal, lease: undefined, spent: { ...goal.spent, minutes: 0 } });
    return this.#queued(async (goal) => {
      if (!isDeepStrictEqual(timeless(goal), timeless(this.#saved))) await this.#write(this.#renewed(goal));
    });
  }

  /** Moves the branch, and stores `event` in the same atomic push. If that is refused, the event never happened. */
  push(branch: BranchUpdate, event: GoalEvent): Promise<void> {
    return this.#queued(async (goal) => {
      await this.#write(this.#renewed(applyEvent(goal, event)), branch);
      this.#state.apply(event);
    });
  }

  release(): Promise<void> {
    return this.#queued((goal) => this.#write(goal));
  }

  #renewed(goal: Goal): Goal {
    const { holder, clock } = this.#options;
    const minutes = Math.min(RENEWAL_MS / 60_000, remaining(goal).minutes);
    const allowance = goal.status === 'active' ? { ...allowanceFor(goal, this.#call), minutes } : this.#call;
    return {
      ...goal,
      lease: { ...holder, expiresAt: clock.now() + LEASE_MS, ceiling: addAmounts(goal.spent, allowance) },
    };
  }

  async #write(goal: Goal, branch?: BranchUpdate): Promise<void> {
    const startedAt = this.#options.clock.now();
    this.#sent = goal;
    try {
      ({ commit: this.#commit, goal: this.#stored } = await this.#options.store.save(this.#commit, goal, branch));
    } catch (error) {
      if (error instanceof StateMoved) this.#lost.abort(error);
      throw error;
    }
    this.#saved = goal;
    this.#savedAt = startedAt;
  }

  #queued(write: (goal: Goal) => Promise<void>): Promise<void> {
    return this.#saves.add(() => {
      this.lost.throwIfAborted();
      this.#state.countTime();
      return write(this.#state.goal);
    });
  }
}
