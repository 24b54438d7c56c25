import { isDeepStrictEqual } from 'node:util';
import PQueue from 'p-queue';
import { addMeters, allowanceFor, mapMeters, remaining, type Spend } from '../budget/limits.ts';
import type { Goal, Lease } from '../goal/goal.ts';
import type { BranchUpdate, GoalStore, State, Stored } from './goal-store.ts';
import { StateMoved } from './goal-store.ts';

export const RENEWAL_MS = 90_000;
const LEASE_MS = 6 * 60_000;
/** The holder stops this long before others may take over, which allows for clocks that differ. */
const MARGIN_MS = 60_000;
const NOTHING: Spend = { tokens: 0, cost: 0 };

export type Runner = Pick<Lease, 'run' | 'attempt' | 'holder'>;

type Observer = (goal: Goal, before: Goal | undefined) => void;

export function hasLapsed(lease: Lease): boolean {
  return Date.now() > lease.expiresAt;
}

/** The right to drive one goal, and the goal as its holder knows it. */
export class Holding {
  /** One model call at a time, so that each is sized against all that was spent before it. */
  readonly calls = new PQueue({ concurrency: 1 });
  patch: string | undefined;
  readonly #store: GoalStore;
  readonly #runner: Runner;
  readonly #lost = new AbortController();
  #commit: string | undefined;
  #saved: Goal;
  #savedPatch: string | undefined;
  #savedAt = Date.now();
  #clockAt = Date.now();
  #call = NOTHING;
  readonly #saves = new PQueue({ concurrency: 1 });
  #goal: Goal;
  #observer: Observer = () => {};

  private constructor(store: GoalStore, runner: Runner, state: State, commit: string | undefined) {
    this.#store = store;
    this.#runner = runner;
    this.#commit = commit;
    this.#saved = state.goal;
    this.#goal = state.goal;
    this.patch = state.patch;
  }

  /** Takes the lease, charging whatever an earlier holder was allowed and never settled. Throws `StateMoved` on a lost race. */
  static async take(store: GoalStore, runner: Runner, state: Stored | State, observer: Observer): Promise<Holding> {
    const { lease, spent } = state.goal;
    const goal = { ...state.goal, spent: mapMeters((name) => Math.max(spent[name], lease?.ceiling[name] ?? 0)) };
    const holding = new Holding(store, runner, { ...state, goal }, 'commit' in state ? state.commit : undefined);
    await holding.save();
    holding.#observer = observer;
    observer(holding.goal, 'commit' in state ? state.goal : undefined);
    return holding;
  }

  get goal(): Goal {
    return this.#goal;
  }

  set goal(goal: Goal) {
    const before = this.#goal;
    this.#goal = goal;
    this.#observer(goal, before);
  }

  /** Aborts once another run has the goal. */
  get lost(): AbortSignal {
    return this.#lost.signal;
  }

  /** The goal as the server has it. Only this may be shown. */
  get saved(): Goal {
    return this.#saved;
  }

  /** Changes anything but the status, which belongs to `transition`. */
  update(fields: Partial<Omit<Goal, 'status' | 'stop'>>): void {
    this.goal = { ...this.goal, ...fields };
  }

  /** Adds the time since the last reading to the meter, if the goal is active. */
  readClock(): void {
    const now = Date.now();
    if (this.goal.status === 'active') {
      const minutes = Math.min(Math.max(0, now - this.#clockAt) / 60_000, remaining(this.goal).minutes);
      this.update({ spent: addMeters(this.goal.spent, { minutes }) });
    }
    this.#clockAt = now;
  }

  /** To be awaited before any write outside the store. A run that slept past its lease finds out here. */
  async confirm(): Promise<void> {
    if (Date.now() - this.#savedAt > LEASE_MS - MARGIN_MS) await this.save();
    this.lost.throwIfAborted();
  }

  /** Makes sure that the stored allowance covers a call's worst case before the call is made. */
  async reserve(call: Spend): Promise<void> {
    this.#call = call;
    await this.#saves.onIdle();
    const ceiling = this.#saved.lease?.ceiling ?? NOTHING;
    const { tokens, cost } = addMeters(this.goal.spent, call);
    await (tokens > ceiling.tokens || cost > ceiling.cost ? this.save() : this.confirm());
  }

  settle(spend: Spend): void {
    this.#call = NOTHING;
    this.update({ spent: addMeters(this.goal.spent, spend) });
  }

  /** Saves and renews. */
  save(): Promise<void> {
    return this.#queue(() => this.#write(this.goal, this.patch));
  }

  /** Saves, unless only the clock has moved since the last save. */
  saveChanges(): Promise<void> {
    const timeless = ({ spent, ...goal }: Goal): object => ({
      ...goal,
      lease: undefined,
      spent: { ...spent, minutes: 0 },
    });
    return this.#queue(async () => {
      if (this.patch !== this.#savedPatch || !isDeepStrictEqual(timeless(this.goal), timeless(this.#saved)))
        await this.#write(this.goal, this.patch);
    });
  }

  /** Saves with the branch moved to a new head, which holds all the work. Nothing changes if that is refused. */
  advance(branch: BranchUpdate): Promise<void> {
    const moved = { head: branch.to, pushed: true, merging: undefined };
    return this.#queue(async () => {
      await this.#write({ ...this.goal, ...moved }, undefined, branch);
      this.update(moved);
      this.patch = undefined;
    });
  }

  release(): Promise<void> {
    return this.#queue(async () => {
      this.update({ lease: undefined });
      await this.#push({ goal: this.goal, patch: this.patch });
    });
  }

  #write(goal: Goal, patch: string | undefined, branch?: BranchUpdate): Promise<void> {
    const minutes = Math.min(RENEWAL_MS / 60_000, remaining(goal).minutes);
    const allowance = goal.status === 'active' ? { ...allowanceFor(goal, this.#call), minutes } : this.#call;
    const lease = { ...this.#runner, expiresAt: Date.now() + LEASE_MS, ceiling: addMeters(goal.spent, allowance) };
    return this.#push({ goal: { ...goal, lease }, patch }, branch);
  }

  async #push(state: State, branch?: BranchUpdate): Promise<void> {
    const startedAt = Date.now();
    try {
      this.#commit = await this.#store.save(this.#commit, state, branch);
    } catch (error) {
      if (error instanceof StateMoved) this.#lost.abort(error);
      throw error;
    }
    this.#saved = state.goal;
    this.#savedPatch = state.patch;
    this.#savedAt = startedAt;
  }

  #queue(write: () => Promise<void>): Promise<void> {
    return this.#saves.add(() => {
      this.lost.throwIfAborted();
      this.readClock();
      return write();
    });
  }
}
