import * as z from 'zod';
import type { RefUpdate, Remote } from '../../../git/remote.ts';
import type { Repository } from '../../../git/repository.ts';
import { Halt } from '../../../lib/errors/errors.ts';
import { type DailyCosts, dayOf, isRecent } from '../../budget/caps.ts';
import { dailyCostsOf, recordsOf } from '../../state/spending/records.ts';
import type { GoalStore } from '../goal-store.ts';

/** No goal can have this id. */
const NAME = 'spend.account';
const FILE = 'account.json';

/** For each UTC day, the most that each run has spent. A run that dies leaves its whole allowance there. */
const accountSchema = z.object({
  version: z.literal(1),
  days: z.record(z.iso.date(), z.record(z.string(), z.number().nonnegative())),
});
export type Days = z.infer<typeof accountSchema>['days'];

export interface AccountState {
  /** Absent while there is no account. */
  commit?: string;
  days: Days;
}

export function totalsOf(days: Days): DailyCosts {
  const totals = Object.entries(days).map(([day, runs]) => [day, Object.values(runs).reduce((a, b) => a + b, 0)]);
  return Object.fromEntries(totals) as DailyCosts;
}

/** The account that all goals of a repository draw on. It lives on a ref beside them, and moves by compare-and-swap. */
export class SharedAccount {
  readonly #repository: Repository;
  readonly #remote: Remote;
  readonly #store: GoalStore;
  readonly #ref: string;

  constructor(repository: Repository, remote: Remote, store: GoalStore, prefix: string) {
    this.#repository = repository;
    this.#remote = remote;
    this.#store = store;
    this.#ref = prefix + NAME;
  }

  /** The day's first reader also counts what goals spent while no cap was set. */
  async read(now: number): Promise<AccountState> {
    const commit = await this.#remote.fetch(this.#ref);
    const stored = commit ? this.#decode(await this.#repository.read(commit, FILE)) : {};
    const days = dayOf(now) in stored ? stored : await this.#addUncappedSpend({ ...stored, [dayOf(now)]: {} });
    return { commit, days: Object.fromEntries(Object.entries(days).filter(([day]) => isRecent(day, now))) };
  }

  /** Nothing reads the account's history, so each commit stands alone and a fetch stays small. */
  async update({ commit: from, days }: AccountState): Promise<RefUpdate> {
    const texts = [[FILE, `${JSON.stringify({ version: 1, days }, undefined, 1)}\n`] as const];
    const message = `The repository's spend\n\nAfter: ${from ?? 'nothing'}\n`;
    return { ref: this.#ref, from, to: await this.#repository.commitFiles({ texts }, undefined, message) };
  }

  async #addUncappedSpend(days: Days): Promise<Days> {
    const counted = totalsOf(days);
    const recorded = dailyCostsOf((await this.#store.readable()).flatMap(recordsOf));
    const all = { ...days };
    for (const [day, cost] of Object.entries(recorded)) {
      const missing = cost - (counted[day] ?? 0);
      if (missing > 1e-9) all[day] = { ...all[day], uncapped: (all[day]?.uncapped ?? 0) + missing };
    }
    return all;
  }

  #decode(text = ''): Days {
    try {
      return accountSchema.parse(JSON.parse(text)).days;
    } catch {
      throw new Halt(
        'unreadable_state',
        `The repository's account in \`${this.#ref}\` is damaged, or is from a newer Goalkeeper. It was left untouched. Update the action, or delete that ref to have it counted again from the goals.`,
      );
    }
  }
}
