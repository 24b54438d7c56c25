import { isDeepStrictEqual } from 'node:util';
import PQueue from 'p-queue';
import type { Clock } from '../../lib/clock.ts';
import { addAmounts, allowanceFor, remaining, type Spend } from '../budget/limits.ts';
import { type GoalEvent } from '../state/events.ts';
import type { Goal, LeaseRecord } from '../state/goal.ts';
import { pendingTurn } from '../state/turn.ts';
import type { GoalState } from './goal-state.ts';
import {
  AccountMoved,
  type BranchUpdate,
  type Companions,
  type GoalStore,
  type Replacement,
  StateMoved,
  type Stored,
} from './goal-store.ts';
import { NO_CALL, type SharedAllowance } from './shared/allowance.ts';

export const RENEWAL_MS = 90_000;
const LEASE_MS = 6 * 60_000;
/** The holder stops this long before others may take over, which allows for clocks that differ. */
const MARGIN_MS = 60_000;
/** Each lost race for the account is another run's win, so only a great crowd comes near this. */
const MOST_RACES = 30;
const NOTHING: Spend = { tokens: 0, cost: 0 };

export type LeaseHolder = Pick<LeaseRecord, 'run' | 'attempt' | 'holder'>;

/** A move of the goal's branch, and the event that is stored with it. */
export interface BranchMove {
  branch: BranchUpdate;
  event: GoalEvent;
}

interface LeaseOptions {
  store: GoalStore;
  holder: LeaseHolder;
  clock: Clock;
  shared?: SharedAllowance;
}

export function hasLapsed(lease: LeaseRecord, clock: Clock): boolean {
  return clock.now() > lease.expiresAt;
}

/** The right to drive one goal. Only the lease writes that goal's state, and each save renews the lease. */
export class Lease {
  /** Absent where the repository has no cap. */
  readonly shared: SharedAllowance | undefined;
  readonly #options: LeaseOptions;
  readonly #state: GoalState;
  readonly #lost = new AbortController();
  readonly #saves = new PQueue({ concurrency: 1 });
  readonly #turnsAtStart: number;
  #commit: string | undefined;
  #sent: Goal;
  #saved: Goal;
  #stored: Goal;
  #savedAt = 0;
  #call = NOTHING;
  #callCost = NO_CALL;

  private constructor(options: LeaseOptions, state: GoalState, commit: string | undefined) {
    this.#options = options;
    this.shared = options.shared;
    this.#state = state;
    this.#turnsAtStart = state.goal.spent.turns;
    this.#commit = commit;
    this.#sent = state.goal;
    this.#saved = state.goal;
    this.#stored = state.goal;
  }

  /** Takes the lease on the state that `commit` holds, or on a new goal. Throws `StateMoved` on a lost race. */
  static async take(options: LeaseOptions, state: GoalState, commit: string | undefined): Promise<Lease> {
    state.apply({ type: 'lease_taken', leaseMs: LEASE_MS });
    const lease = new Lease(options, state, commit);
    await lease.save();
    return lease;
  }

  /** Aborts once another run has the goal. */
  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /** The goal as the server has it. No newer state may be shown to people. */
  get saved(): Goal {
    return this.#stored;
  }

  /** The goal as the latest save took it, which may still be on its way. */
  get sent(): Goal {
    return this.#sent;
  }

  /** A run that died now would be charged every turn that has begun. */
  get coversTurns(): boolean {
    return this.#state.goal.spent.turns <= (this.#saved.lease?.ceiling.turns ?? 0);
  }

  /** To be awaited before any write outside the store. A run that slept past its lease finds out here. */
  async confirm(): Promise<void> {
    if (this.#options.clock.now() - this.#savedAt > LEASE_MS - MARGIN_MS) await this.save();
    this.lost.throwIfAborted();
  }

  /** Makes sure that the stored allowance covers a call's worst case, as far as the repository has room, until `uncover`. */
  async cover(call: Spend, leastCost: number): Promise<void> {
    await this.#saves.onIdle();
    this.#call = call;
    this.#callCost = { most: call.cost, least: leastCost };
    const ceiling = this.#saved.lease?.ceiling ?? NOTHING;
    const granted = { ...call, cost: Math.min(call.cost, this.shared?.headroom ?? Infinity) };
    const { tokens, cost } = addAmounts(this.#state.goal.spent, granted);
    const isCovered =
      tokens <= ceiling.tokens && cost <= ceiling.cost + 1e-12 && (this.shared?.covers(this.#callCost) ?? true);
    await (isCovered ? this.confirm() : this.save()).catch((error: unknown) => {
      // No call is made, and the save of the stop must not ask for its cover again.
      this.uncover();
      throw error;
    });
  }

  uncover(): void {
    this.#call = NOTHING;
    this.#callCost = NO_CALL;
  }

  async save(): Promise<void> {
    await this.#enqueue((goal) => this.#write(goal));
  }

  /** Saves in the background. A save that is still waiting will do, so a slow server cannot build up a backlog. */
  renew(): void {
    if (this.#saves.size === 0) this.save().catch(() => {});
  }

  /** Saves, unless only the clock has moved since the last save. */
  saveChanges(): Promise<void> {
    const withoutTimes = (goal: Goal): Goal => ({ ...goal, lease: undefined, spent: { ...goal.spent, minutes: 0 } });
    return this.#enqueue(async (goal) => {
      if (!isDeepStrictEqual(withoutTimes(goal), withoutTimes(this.#saved))) await this.#write(goal);
    });
  }

  /** Moves the branch, and stores `event` in the same atomic push. If that is refused, the event never happened. */
  async push(branch: BranchUpdate, event: GoalEvent): Promise<void> {
    await this.saveWith([], { branch, event });
  }

  /** Like `push` or `save`, with the goals of steps in the same push. Returns them, or none if the server would not take them so. */
  saveWith(steps: readonly Replacement[], move?: Partial<BranchMove> & { event: GoalEvent }): Promise<Stored[]> {
    return this.#enqueue(async (goal) => {
      const next = move ? this.#state.preview(goal, move.event) : goal;
      const taken = await this.#write(next, { branch: move?.branch, steps });
      if (move) this.#state.apply(move.event);
      return taken;
    });
  }

  async release(): Promise<void> {
    await this.#enqueue((goal) => this.#write(goal, { isLast: true }));
  }

  /** Each save but the last renews the lease, with the allowance that may be spent until the next. */
  async #write(goal: Goal, { isLast, ...companions }: Companions & { isLast?: boolean } = {}): Promise<Stored[]> {
    const { holder, clock, store } = this.#options;
    const minutes = Math.min(RENEWAL_MS / 60_000, remaining(goal).minutes);
    // The call may end while the save is under way, and the goal that is saved does not have its charge.
    const call = this.#call;
    const callCost = this.#callCost;
    // A step's first turn is allowed for like its spend, so that starting it takes no push.
    const isFirstTurnDue = goal.parent && goal.spent.turns === this.#turnsAtStart && !pendingTurn(goal);
    const turns = isFirstTurnDue ? Math.min(1, remaining(goal).turns) : 0;
    const wanted = isLast ? NOTHING : goal.status === 'active' ? { ...allowanceFor(goal, call), minutes, turns } : call;
    // From here on, a change to the goal's notices has missed this save.
    this.#sent = goal;
    for (let attempt = 1; ; attempt++) {
      const startedAt = clock.now();
      const proposal = await this.shared?.propose(wanted.cost, callCost);
      const granted = (proposal?.headroom ?? Infinity) + this.#state.goal.spent.cost - goal.spent.cost;
      const ceiling = addAmounts(goal.spent, { ...wanted, cost: Math.min(wanted.cost, granted) });
      const sent = isLast ? goal : { ...goal, lease: { ...holder, expiresAt: startedAt + LEASE_MS, ceiling } };
      try {
        const taken = await store.save(this.#commit, sent, { ...companions, account: proposal?.update });
        ({ commit: this.#commit, goal: this.#stored } = taken);
        proposal?.accept();
        this.#saved = sent;
        this.#savedAt = startedAt;
        return taken.steps;
      } catch (error) {
        if (error instanceof StateMoved) this.#lost.abort(error);
        if (!(error instanceof AccountMoved) || attempt === MOST_RACES) throw error;
        await clock.sleep(Math.random() * 500 * attempt);
      }
    }
  }

  #enqueue<Result>(write: (goal: Goal) => Promise<Result>): Promise<Result> {
    return this.#saves.add(() => {
      this.lost.throwIfAborted();
      this.#state.countTime();
      return write(this.#state.goal);
    });
  }
}
