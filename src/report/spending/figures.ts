import type { Resource } from '../../goal/budget/limits.ts';
import type { Goal } from '../../goal/state/goal.ts';

const BAR = 10;
const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });

export function figure(resource: Resource, value: number): string {
  if (resource === 'cost')
    return `$${value.toFixed(value > 0 && value < 0.1 ? 3 : 2).replace(/\.00$|(?<=\.\d\d)0$/, '')}`;
  if (resource === 'tokens') return compact.format(value).replace('K', 'k');
  return value > 0 && value < 0.05 ? '<0.1' : `${Number(value.toFixed(value < 10 ? 1 : 0))}`;
}

export function bar(spent: number, limit: number): string {
  const filled = Math.min(BAR, Math.max(Math.sign(spent), Math.round((spent / limit) * BAR)));
  return '█'.repeat(filled) + '░'.repeat(BAR - filled);
}

export function isCostUnknown({ conditions, spent }: Goal): boolean {
  return conditions?.priced === false && spent.cost === 0;
}
