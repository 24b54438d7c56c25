import type { MeterName } from '../goal/budget.ts';
import { count } from '../goal/excerpt.ts';
import type { Goal } from '../goal/goal.ts';
import { type Block, table } from './layout.ts';

const BAR = 10;
const compact = new Intl.NumberFormat('en-US', { notation: 'compact', maximumFractionDigits: 1 });

export function figure(meter: MeterName, value: number): string {
  if (meter === 'cost') return `$${value.toFixed(value > 0 && value < 0.1 ? 3 : 2).replace(/\.00$|(?<=\.\d\d)0$/, '')}`;
  if (meter === 'tokens') return compact.format(value).replace('K', 'k');
  return value > 0 && value < 0.05 ? '<0.1' : `${Number(value.toFixed(value < 10 ? 1 : 0))}`;
}

/** GitHub reads the text between two dollar signs as mathematics. */
export function shownFigure(meter: MeterName, value: number): string {
  return figure(meter, value).replace('$', '\\$').replace('<', '&lt;');
}

export function bar(spent: number, limit: number): string {
  const filled = Math.min(BAR, Math.max(Math.sign(spent), Math.round((spent / limit) * BAR)));
  return '█'.repeat(filled) + '░'.repeat(BAR - filled);
}

export function isCostUnknown({ conditions, spent }: Goal): boolean {
  return conditions?.priced === false && spent.cost === 0;
}

export function budgetTable(goal: Goal): Block {
  const row = (label: string, meter: MeterName): string[] => {
    const [spent, limit] = [goal.spent[meter], goal.limits[meter]];
    if (meter === 'cost' && goal.conditions?.priced === false) return [label, '', 'not capped: no price is known'];
    if (limit === null) return [label, '', `${shownFigure(meter, spent)}, no limit`];
    return [label, `\`${bar(spent, limit)}\``, `**${shownFigure(meter, spent)}** of ${shownFigure(meter, limit)}`];
  };
  return table(
    ['Budget', '', 'Spent'],
    [row('Cost', 'cost'), row('Tokens', 'tokens'), row('Turns', 'turns'), row('Minutes', 'minutes')],
  );
}

export function spendLine(goal: Goal, spent = goal.spent): string {
  const cost = isCostUnknown(goal) ? 'cost not capped' : shownFigure('cost', spent.cost);
  return [
    cost,
    `${shownFigure('tokens', spent.tokens)} tokens`,
    count(spent.turns, 'turn'),
    `${shownFigure('minutes', spent.minutes)} min`,
  ].join(' · ');
}
