import { type Caps, type DailyCosts, dayOf, isInMonthOf, type Period, periodsAt } from '../../goal/budget/caps.ts';
import { dailyCostsOf } from '../../goal/state/spending/records.ts';
import type { Charge, SpendRecord } from '../../goal/state/spending/spending.ts';

export interface SpendRow {
  name: string;
  today: number;
  month: number;
  /** The tokens of this month. */
  tokens: number;
}

/** Today and this month, in US dollars. */
export interface SpendReport {
  day: string;
  /** `used` includes what running goals have reserved, and what lost runs forfeited. */
  periods: (Period & { spent: number })[];
  goals: (SpendRow & Pick<SpendRecord, 'id' | 'pull' | 'cost'> & { ending: string })[];
  models: SpendRow[];
  people: SpendRow[];
  endings: Record<string, number>;
  /** Absent where merges cannot be seen. `each` is the month's whole spend over their number. */
  merged?: { count: number; each?: number };
}

interface SpendFacts {
  records: readonly SpendRecord[];
  caps: Caps;
  /** The shared account's totals, where there is a cap. */
  account?: DailyCosts;
  /** The records whose work was merged. */
  merged?: ReadonlySet<SpendRecord>;
  now: number;
}

export function spendReport({ records, caps, account, merged, now }: SpendFacts): SpendReport {
  const day = dayOf(now);
  const inMonth = ({ charges }: SpendRecord): Charge[] => charges.filter((charge) => isInMonthOf(charge.day, now));
  const row = (name: string, charges: readonly Charge[]): SpendRow => ({
    name,
    today: sum(charges.filter((charge) => charge.day === day).map(({ cost }) => cost)),
    month: sum(charges.map(({ cost }) => cost)),
    tokens: sum(charges.map(({ tokens }) => tokens)),
  });
  const dearestFirst = <Row extends SpendRow>(rows: Row[]): Row[] =>
    rows.toSorted((a, b) => b.month - a.month || b.tokens - a.tokens);
  const current = records.filter((record) => inMonth(record).length > 0);
  const endingOf = (record: SpendRecord): string => (merged?.has(record) ? 'merged' : (record.reason ?? 'active'));
  const spent = periodsAt(caps, dailyCostsOf(records), now);
  const counted = periodsAt(caps, account ?? {}, now);
  // Several goals of one thread may share a pull request.
  const count = new Set(current.filter((record) => merged?.has(record)).map(({ pull, head }) => pull ?? head)).size;
  return {
    day,
    periods: spent.map((period, index) => ({
      ...period,
      spent: period.used,
      used: Math.max(period.used, counted[index]?.used ?? 0),
    })),
    goals: dearestFirst(
      current.map((record) => ({
        ...row(record.title, inMonth(record)),
        id: record.id,
        pull: record.pull,
        cost: record.cost,
        ending: endingOf(record),
      })),
    ),
    models: dearestFirst(
      [...Map.groupBy(current.flatMap(inMonth), ({ model }) => model)].map(([name, charges]) => row(name, charges)),
    ),
    people: dearestFirst(
      [...Map.groupBy(current, ({ requester }) => requester)].map(([name, own]) => row(name, own.flatMap(inMonth))),
    ),
    endings: Object.fromEntries([...Map.groupBy(current, endingOf)].map(([ending, some]) => [ending, some.length])),
    merged: merged && { count, each: count > 0 ? (spent.at(-1)?.used ?? 0) / count : undefined },
  };
}

function sum(values: readonly number[]): number {
  return values.reduce((a, b) => a + b, 0);
}
