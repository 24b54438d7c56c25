import type { SpendReport } from '../spending/report.ts';
import { spendText } from '../spending/text.ts';
import { columns, indented, oneLine } from './terminal.ts';

export function spendLines(title: string, report: SpendReport): string {
  const { totals, tables, remarks } = spendText(report);
  const laidOut = tables.map(({ header, rows }) =>
    columns([header, ...rows].map((cells) => cells.map((cell) => oneLine(cell, 40)))).join('\n'),
  );
  return `${title}\n${indented([totals.join('\n'), ...laidOut, remarks.join('\n')].filter(Boolean).join('\n\n'))}`;
}
