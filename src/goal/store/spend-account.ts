import PQueue from 'p-queue';
import type { Clock } from '../../lib/clock.ts';
import { Halt } from '../../lib/errors/errors.ts';
import type { Account } from '../../model/budget-guard.ts';
import type { Period } from '../budget/caps.ts';
import { availableTo, type Role, type Spend } from '../budget/limits.ts';
import type { GoalState } from './goal-state.ts';
import type { Lease } from './lease.ts';

/** A goal's budget and the repository's, as model calls draw on them. */
export class SpendAccount {
  /** One model call at a time, so that each is sized against all that was spent before it. */
  readonly calls = new PQueue({ concurrency: 1 });
  readonly #state: GoalState;
  readonly #lease: Lease;
  readonly #clock: Clock;
  #reservedAt = 0;

  constructor(state: GoalState, lease: Lease, clock: Clock) {
    this.#state = state;
    this.#lease = lease;
    this.#clock = clock;
  }

  available(role: Role): Spend {
    return availableTo(role, this.#state.goal);
  }

  /** Resolves once a run that died now would be charged this much, or as much of it as the repository has room for. */
  async reserve(worstCase: Spend, leastCost: number): Promise<{ cost: number; room: number }> {
    const { shared } = this.#lease;
    await this.#lease.cover(worstCase, leastCost);
    this.#reservedAt = this.#clock.now();
    if (!shared) return { cost: worstCase.cost, room: Infinity };
    const { headroom, room } = shared;
    if (headroom + 1e-9 >= leastCost)
      return { cost: Math.min(worstCase.cost, headroom), room: Math.max(room, headroom) };
    this.#lease.uncover();
    // The day may have ended since the account was read.
    if (room === Infinity) return this.reserve(worstCase, leastCost);
    throw this.outOfRoom(leastCost);
  }

  charge(spend: Spend, model: string): void {
    this.#lease.shared?.charge(spend.cost, this.#reservedAt);
    this.#lease.uncover();
    this.#state.apply({ type: 'call_charged', spend, model, at: this.#reservedAt });
  }

  /** The same account, which also tells of each charge. */
  watched(onCharge: (spend: Spend) => void): Account {
    return {
      calls: this.calls,
      available: (role) => this.available(role),
      reserve: (worstCase, leastCost) => this.reserve(worstCase, leastCost),
      outOfRoom: (needed) => this.outOfRoom(needed),
      charge: (spend, model) => {
        this.charge(spend, model);
        onCharge(spend);
      },
    };
  }

  /** Halts early, before a set-up that may take long, if the repository has no room for a call. */
  requireRoom(cost: number): void {
    if ((this.#lease.shared?.room ?? Infinity) < cost) throw this.outOfRoom(cost);
  }

  outOfRoom(needed: number): Halt {
    const periods = (this.#lease.shared?.periods ?? []).filter(({ cap }) => cap !== undefined);
    const spare = ({ cap = Infinity, used }: Period): number => cap - used;
    const [tightest] = periods.toSorted((a, b) => spare(a) - spare(b));
    const limiting = periods.findLast((period) => spare(period) < needed) ?? tightest;
    const { name = 'daily', cap = 0, endsAt = 0 } = limiting ?? {};
    const setting = `\`${name}-cost\``;
    const amount = `$${cap}`.replace(/\.\d$/, '$&0');
    const halt =
      needed > cap
        ? new Halt(
            'repository_budget',
            `One call may cost $${needed.toFixed(2)}, which is more than the whole ${setting} of ${amount}.`,
            undefined,
            `Raise ${setting} in \`.github/goal.yml\`, then \`/goal resume\`.`,
          )
        : new Halt(
            'repository_budget',
            `All goals together have spent or reserved so much of the ${setting} of ${amount} that the next call does not fit. There is room again from ${new Date(endsAt).toISOString().slice(0, 10)} at 00:00 UTC, or sooner if other goals give some back.`,
          );
    return Object.assign(halt, { needs: needed });
  }
}
