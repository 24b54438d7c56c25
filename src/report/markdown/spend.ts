import type { Resource } from '../../goal/budget/limits.ts';
import type { Goal } from '../../goal/state/goal.ts';
import { inline } from '../../lib/markdown/escape.ts';
import { type Block, list, page, table } from '../../lib/markdown/layout.ts';
import { count } from '../../lib/text/clip.ts';
import { bar, figure, isCostUnknown } from '../spending/figures.ts';
import type { SpendReport } from '../spending/report.ts';
import { spendText } from '../spending/text.ts';

/** GitHub reads the text between two dollar signs as mathematics. */
function shownFigure(resource: Resource, value: number): string {
  return figure(resource, value).replace('$', '\\$').replace('<', '&lt;');
}

export function budgetTable(goal: Goal): Block {
  const row = (label: string, resource: Resource): string[] => {
    const spent = goal.spent[resource];
    const limit = goal.limits[resource];
    if (resource === 'cost' && goal.conditions?.priced === false) return [label, '', 'not capped: no price is known'];
    if (limit === null) return [label, '', `${shownFigure(resource, spent)}, no limit`];
    return [
      label,
      `\`${bar(spent, limit)}\``,
      `**${shownFigure(resource, spent)}** of ${shownFigure(resource, limit)}`,
    ];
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

export function spendComment(report: SpendReport): string {
  const { totals, tables, remarks } = spendText(report);
  const escapeRow = (cells: string[]): string[] => cells.map((cell) => inline(cell, 60));
  return page(
    '### What goals have cost',
    list([...totals, ...remarks].map((text) => inline(text, 600))),
    ...tables.map(({ header, rows }) => table(header, rows.map(escapeRow))),
  );
}
