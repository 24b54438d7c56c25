import type { Resource } from '../../goal/budget/limits.ts';
import type { Goal } from '../../goal/state/goal.ts';

const BAR = 10;
const COMPACT = { notation: 'compact', maximumFractionDigits: 1 } as const;

export function figure(resource: Resource, value: number): string {
  if (resource === 'cost')
    return `$${value.toFixed(value > 0 && value < 0.1 ? 3 : 2).replace(/\.00$|(?<=\.\d\d)0$/, '')}`;
  if (resource === 'tokens') return value.toLocaleString('en-US', COMPACT).replace('K', 'k');
  return value > 0 && value < 0.05 ? '<0.1' : `${Number(value.toFixed(value < 10 ? 1 : 0))}`;
}

const LABELS = { cost: 'Cost', tokens: 'Tokens', turns: 'Turns', minutes: 'Minutes' };

/** A resource with no limit has a `remark` in place of a bar and figures. */
type BudgetRow = { label: string } & ({ remark: string } | { bar: string; spent: string; limit: string });

export function budgetRows({ spent, limits, conditions }: Goal): BudgetRow[] {
  return (Object.entries(LABELS) as [Resource, string][]).map(([name, label]) => {
    const limit = limits[name];
    if (name === 'cost' && conditions?.priced === false) return { label, remark: 'not capped: no price is known' };
    if (limit === null) return { label, remark: `${figure(name, spent[name])}, no limit` };
    return { label, bar: bar(spent[name], limit), spent: figure(name, spent[name]), limit: figure(name, limit) };
  });
}

function bar(spent: number, limit: number): string {
  const filled = Math.min(BAR, Math.max(Math.sign(spent), Math.round((spent / limit) * BAR)));
  return '█'.repeat(filled) + '░'.repeat(BAR - filled);
}

export function isCostUnknown({ conditions, spent }: Goal): boolean {
  return conditions?.priced === false && spent.cost === 0;
}
