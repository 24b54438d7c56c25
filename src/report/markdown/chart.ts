import { type Check } from '../../contract/check.ts';
import type { Goal } from '../../goal/goal.ts';
import { resultFor } from '../../goal/proof/evidence.ts';
import { findingsOf } from '../../goal/turn.ts';
import { inline } from '../escape.ts';
import { type Block, table, titled } from './layout.ts';

const WIDTH = 14;
const MOST_POINTS = 8;

/** A bar for each measurement of each metric. It is text, so it shows in mail and in the mobile app too. */
export function metricCharts(goal: Goal): Block[] {
  return (goal.work.plan?.checks ?? []).slice(0, 10).map((check) => chart(goal, check));
}

function chart({ work: { baseline }, journal }: Goal, check: Check): Block {
  const { metric } = check;
  if (!metric) return undefined;
  const points = [
    { label: 'Baseline', result: resultFor(baseline?.checks ?? [], check) },
    ...journal
      .map((turn) => ({ label: `Turn ${turn.number}`, result: resultFor(findingsOf(turn).checks, check) }))
      .slice(-MOST_POINTS),
  ].flatMap(({ label, result }) =>
    result?.value === undefined ? [] : [{ label, value: result.value, mark: result.outcome === 'passed' ? ' ✅' : '' }],
  );
  if (points.length === 0) return undefined;
  const rows = [...points, { label: '**Target**', value: metric.target, mark: '' }];
  const low = Math.min(0, ...rows.map(({ value }) => value));
  const range = Math.max(...rows.map(({ value }) => value)) - low || 1;
  const bar = (value: number, fill: string): string =>
    `\`${fill.repeat(Math.max(1, Math.round(((value - low) / range) * WIDTH)))}\``;
  return titled(
    inline(`${metric.label} ${metric.op} ${metric.target}`),
    table(
      ['When', '', 'Value'],
      rows.map(({ label, value, mark }, index) => [
        label,
        bar(value, index < points.length ? '█' : '░'),
        `${value}${mark}`,
      ]),
    ),
  );
}
