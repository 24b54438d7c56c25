/** The repository's limits on all goals together, in US dollars. */
export interface Caps {
  daily?: number;
  monthly?: number;
}

/** What has been spent or reserved, by UTC day. */
export type DailyCosts = Readonly<Record<string, number>>;

const DAY_MS = 24 * 3600_000;
/** Enough days to cover this month, even by a clock that is a little off. */
const DAYS_KEPT = 35;

export function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

export function isRecent(day: string, now: number): boolean {
  return day >= dayOf(now - DAYS_KEPT * DAY_MS);
}

export function isInMonthOf(day: string, now: number): boolean {
  return day.startsWith(dayOf(now).slice(0, 7));
}

export function hasCaps({ daily, monthly }: Caps): boolean {
  return daily !== undefined || monthly !== undefined;
}

export interface Period {
  name: keyof Caps;
  cap?: number;
  used: number;
  /** When the next period begins. */
  endsAt: number;
}

export function periodsAt(caps: Caps, costs: DailyCosts, now: number): Period[] {
  const year = new Date(now).getUTCFullYear();
  const month = new Date(now).getUTCMonth();
  const inMonth = Object.entries(costs).reduce((sum, [day, cost]) => sum + (isInMonthOf(day, now) ? cost : 0), 0);
  return [
    { name: 'daily', cap: caps.daily, used: costs[dayOf(now)] ?? 0, endsAt: Date.parse(dayOf(now)) + DAY_MS },
    { name: 'monthly', cap: caps.monthly, used: inMonth, endsAt: Date.UTC(year, month + 1) },
  ];
}

export function roomIn(periods: readonly Period[]): number {
  return Math.max(0, Math.min(...periods.map(({ cap = Infinity, used }) => cap - used)));
}
