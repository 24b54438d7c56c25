import type { Resource } from '../../goal/budget/limits.ts';
import type { Goal } from '../../goal/state/goal.ts';
import { code, inline } from '../../lib/markdown/escape.ts';
import { type Block, list, page, table } from '../../lib/markdown/layout.ts';
import { count } from '../../lib/text/clip.ts';
import { sharesOf, takeoverSentences, workText } from '../models.ts';
import { budgetRows, figure, isCostUnknown } from '../spending/figures.ts';
import type { SpendReport } from '../spending/report.ts';
import { spendText } from '../spending/text.ts';

/** GitHub reads the text between two dollar signs as mathematics. */
function escapeFigures(text: string): string {
  return text.replaceAll('$', '\\$').replaceAll('<', '&lt;');
}

function shownFigure(resource: Resource, value: number): string {
  return escapeFigures(figure(resource, value));
}

export function budgetTable(goal: Goal): Block {
  const rows = budgetRows(goal).map((row) =>
    'remark' in row
      ? [row.label, '', escapeFigures(row.remark)]
      : [row.label, `\`${row.bar}\``, escapeFigures(`**${row.spent}** of ${row.limit}`)],
  );
  return table(['Budget', '', 'Spent'], rows);
}

export function modelsTable(goal: Goal): Block {
  const rows = (sharesOf(goal) ?? []).map((share) => [
    code(share.model),
    workText(share),
    shownFigure('cost', share.cost),
  ]);
  const takeovers = takeoverSentences(goal).map((sentence) => inline(sentence));
  return rows.length > 0 && page(table(['Model', 'Work', 'Cost'], rows), list(takeovers));
}

export function spendLine(goal: Goal, spent = goal.spent): string {
  const cost = isCostUnknown(goal) ? 'cost not capped' : shownFigure('cost', spent.cost);
  return [
    cost,
    `${shownFigure('tokens', spent.tokens)} tokens`,
    ...(goal.review ? [] : [count(spent.turns, 'turn')]),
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
