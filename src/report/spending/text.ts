import { count } from '../../lib/text/clip.ts';
import { figure } from './figures.ts';
import type { SpendReport, SpendRow } from './report.ts';

/** A report as plain sentences and tables, for Markdown and the terminal alike. */
interface SpendText {
  totals: string[];
  tables: { header: string[]; rows: string[][] }[];
  remarks: string[];
}

const dollars = (value: number): string => figure('cost', value);

export function spendText({ day, periods, goals, models, people, endings, merged }: SpendReport): SpendText {
  const totals = periods.map(({ name, cap, spent, used }) => {
    const period = name === 'daily' ? `Today (${day}, UTC)` : 'This month';
    const held =
      used - spent >= 0.005 ? ` Another ${dollars(used - spent)} is reserved by runs that have not settled.` : '';
    return `${period}: ${dollars(spent)}${cap === undefined ? `, with no \`${name}-cost\`` : ` of ${dollars(cap)}`}.${held}`;
  });
  if (goals.length === 0) return { totals, tables: [], remarks: [] };
  const cells = ({ today, month }: SpendRow): string[] => [dollars(today), dollars(month)];
  const by = (title: string, rows: readonly SpendRow[]): SpendText['tables'][number] => ({
    header: [title, 'Today', 'Month', 'Tokens'],
    rows: rows.map((row) => [row.name, ...cells(row), figure('tokens', row.tokens)]),
  });
  const goalRows = goals.map((goal) => [
    `${goal.id}: ${goal.name}`,
    ...cells(goal),
    goal.ending === 'merged' ? `merged, for ${dollars(goal.cost)} in all` : goal.ending,
  ]);
  const remarks = [
    `Endings: ${Object.entries(endings)
      .map(([ending, goalCount]) => `${goalCount} \`${ending}\``)
      .join(', ')}.`,
    merged?.each !== undefined &&
      `${count(merged.count, 'pull request')} merged, which makes ${dollars(merged.each)} for each, with all of this month's spend counted.`,
    merged?.count === 0 && "None of this month's work has been merged yet.",
    models.some(({ tokens, month }) => tokens > 0 && month === 0) &&
      'A model with no known price counts for nothing here.',
  ];
  return {
    totals,
    tables: [
      { header: ['Goal', 'Today', 'Month', 'Ending'], rows: goalRows },
      by('Model', models),
      by('Asked by', people),
    ],
    remarks: remarks.filter((remark) => remark !== false),
  };
}
