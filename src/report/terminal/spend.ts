import { clip } from '../../text/clip.ts';
import type { SpendReport } from '../spending/report.ts';
import { spendText } from '../spending/text.ts';
import { indented, safe } from './terminal.ts';

export function spendLines(title: string, report: SpendReport): string {
  const { totals, tables, remarks } = spendText(report);
  const laidOut = tables.map(({ header, rows }) => {
    const lines = [header, ...rows].map((cells) => cells.map((cell) => clip(safe(cell).replace(/\s+/g, ' '), 40)));
    const widths = header.map((_, column) => Math.max(...lines.map((cells) => cells[column]?.length ?? 0)));
    return lines
      .map((cells) =>
        cells
          .map((cell, column) => cell.padEnd(widths[column] ?? 0))
          .join('  ')
          .trimEnd(),
      )
      .join('\n');
  });
  return `${title}\n${indented([totals.join('\n'), ...laidOut, remarks.join('\n')].filter(Boolean).join('\n\n'))}`;
}
