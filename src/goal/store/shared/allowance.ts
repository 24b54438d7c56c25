import type { RefUpdate } from '../../../git/remote.ts';
import type { Clock } from '../../../lib/clock.ts';
import { type Caps, dayOf, type Period, periodsAt, roomIn } from '../../budget/caps.ts';
import { type SharedAccount, totalsOf } from './account.ts';

/** A run that dies forfeits what it holds, and others cannot use it meanwhile, so it takes only a part of the room. */
const SHARE_FOR_CALL = 1 / 8;
const SHARE_FOR_LATER = 1 / 16;
const ROUNDING = 1e-9;

/** A call's worst case in US dollars: with the output that it would like, and with the least that is of use. */
export interface CallCost {
  most: number;
  least: number;
}

export const NO_CALL: CallCost = { most: 0, least: 0 };

export interface Proposal {
  /** What the run may spend from then on. */
  headroom: number;
  /** Absent if the account can stay as it is. */
  update?: RefUpdate;
  /** To be called once the update has been pushed. */
  accept: () => void;
}

/** One run's part of the repository's account. Changes to the account go in the pushes that save the goal. */
export class SharedAllowance {
  readonly #account: SharedAccount;
  readonly #caps: Caps;
  readonly #clock: Clock;
  readonly #key: string;
  /** The run's spend, by day. */
  readonly #used = new Map<string, number>();
  #held = new Map<string, number>();
  /** The caps' periods as last read, without what this run held beyond its spend. */
  #periods: Period[] = [];
  #readOn = '';
  #usedWhenRead = 0;

  constructor(account: SharedAccount, caps: Caps, clock: Clock, key: string) {
    this.#account = account;
    this.#caps = caps;
    this.#clock = clock;
    this.#key = key;
  }

  get periods(): readonly Period[] {
    return this.#periods;
  }

  /** What is reserved for this run today, and not spent yet. */
  get headroom(): number {
    const today = dayOf(this.#clock.now());
    return Math.max(0, (this.#held.get(today) ?? 0) - (this.#used.get(today) ?? 0));
  }

  /** What this run could have, as far as it knows. */
  get room(): number {
    const since = (this.#used.get(this.#readOn) ?? 0) - this.#usedWhenRead;
    return this.#readOn === dayOf(this.#clock.now()) ? Math.max(0, roomIn(this.#periods) - since) : Infinity;
  }

  covers(call: CallCost): boolean {
    return this.headroom + ROUNDING >= Math.max(call.least, shareFor(call, this.room));
  }

  /** A call counts for the day on which it was reserved. */
  charge(cost: number, reservedAt: number): void {
    const day = dayOf(reservedAt);
    this.#used.set(day, (this.#used.get(day) ?? 0) + cost);
  }

  /** `wanted` is the goal's own allowance. With none, all that was not spent is given back. */
  async propose(wanted: number, call: CallCost): Promise<Proposal> {
    const now = this.#clock.now();
    const today = dayOf(now);
    const isOverdrawn = [...this.#used].some(([day, cost]) => cost > (this.#held.get(day) ?? 0) + ROUNDING);
    const isEnough =
      wanted > 0
        ? this.covers(call) && this.headroom >= Math.min(wanted, this.room * SHARE_FOR_LATER) / 2
        : [...this.#held].every(([day, cost]) => cost <= (this.#used.get(day) ?? 0) + ROUNDING);
    if (isEnough && !isOverdrawn) return { headroom: this.headroom, accept: () => {} };

    const { commit, days } = await this.#account.read(now);
    // A call may be under way, and what covers it must not be taken back, even if it was reserved yesterday.
    const kept = new Map(call.most > 0 ? this.#held : []);
    const held = new Map(
      [...this.#held.keys(), ...this.#used.keys(), today].map((day) => [day, this.#used.get(day) ?? 0]),
    );
    const write = (): void => {
      for (const [day, cost] of held) {
        const { [this.#key]: _old, ...others } = days[day] ?? {};
        days[day] = cost > 0 ? { ...others, [this.#key]: cost } : others;
      }
    };
    for (const [day, cost] of kept) if (day !== today) held.set(day, Math.max(cost, held.get(day) ?? 0));
    write();
    const used = held.get(today) ?? 0;
    this.#periods = periodsAt(this.#caps, totalsOf(days), now);
    this.#readOn = today;
    this.#usedWhenRead = used;
    const room = roomIn(this.#periods);
    const fair = Math.min(room, Math.max(wanted, call.most), shareFor(call, room) + room * SHARE_FOR_LATER);
    const fresh = wanted > 0 && room >= call.least ? fair : 0;
    held.set(today, Math.max(used + fresh, kept.get(today) ?? 0));
    write();

    const isSame = [...held].every(([day, cost]) => Math.abs(cost - (this.#held.get(day) ?? 0)) <= ROUNDING);
    return {
      headroom: (held.get(today) ?? 0) - used,
      update: isSame ? undefined : await this.#account.update({ commit, days }),
      accept: () => (this.#held = held),
    };
  }
}

function shareFor({ most, least }: CallCost, room: number): number {
  return Math.min(most, Math.max(least, room * SHARE_FOR_CALL));
}
