import type { MeterName } from '../../budget/limits.ts';
import type { Goal } from '../../goal/goal.ts';
import { count } from '../../text/clip.ts';
import { bar, figure, isCostUnknown } from '../spend.ts';
import { type Block, table } from './layout.ts';

/** GitHub reads the text between two dollar signs as mathematics. */
export function shownFigure(meter: MeterName, value: number): string {
  return figure(meter, value).replace('$', '\\$').replace('<', '&lt;');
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
