import { type Check, isOpenEnded, isRelative, type Metric, metricText } from '../../goal/contract/check.ts';
import { type CheckResult, isPassing, resultFor } from '../../goal/state/checks.ts';
import type { Goal } from '../../goal/state/goal.ts';
import { rounded, targetFrom } from '../../goal/state/metric/gain.ts';
import { findingsOf, type Turn } from '../../goal/state/turn.ts';
import { inline } from '../../lib/markdown/escape.ts';
import { type Block, table, titled } from '../../lib/markdown/layout.ts';

const WIDTH = 14;
const MOST_POINTS = 8;

interface Row {
  label: string;
  /** A change that failed its checks was never measured. */
  value?: number;
  text: string;
  isFaint?: boolean;
}

/** A bar for each measurement of each metric, drawn in text so that it shows in mail and in the mobile app too. */
export function metricCharts(goal: Goal): Block[] {
  return (goal.work.plan?.checks ?? []).slice(0, 10).map((check) => chart(goal, check));
}

function chart({ work: { baseline }, journal }: Goal, check: Check): Block {
  const { metric } = check;
  if (!metric) return undefined;
  const before = resultFor(baseline?.checks ?? [], check);
  const points = [
    ...resultRow('Before', before),
    ...journal.flatMap((turn) => turnRow(turn, check)).slice(-MOST_POINTS),
  ];
  if (points.length === 0) return undefined;
  const rows = [...points, ...targetRow(metric, before?.value)];
  const values = rows.flatMap(({ value }) => value ?? []);
  const low = Math.min(0, ...values);
  const range = Math.max(...values) - low || 1;
  const bar = ({ value, isFaint }: Row): string =>
    value === undefined
      ? ''
      : `\`${(isFaint ? '░' : '█').repeat(Math.max(1, Math.round(((value - low) / range) * WIDTH)))}\``;
  const cells = rows.map((row) => [row.label, bar(row), row.text]);
  return titled(inline(metricText(metric)), table(['When', '', 'Value'], cells));
}

function resultRow(label: string, result: CheckResult | undefined): Row[] {
  if (result?.value === undefined) return [];
  return [
    { label, value: result.value, text: `${result.value}${isPassing(result) && !isRelative(result) ? ' ✅' : ''}` },
  ];
}

function turnRow(turn: Turn, check: Check): Row[] {
  const label = `Turn ${turn.number}`;
  if (!turn.isTried || !isOpenEnded(check)) return resultRow(label, resultFor(findingsOf(turn).checks, check));
  if (!turn.attempt) return [];
  const { outcome, gain } = turn.attempt;
  const { value, spread } = gain?.after ?? {};
  const measured =
    value === undefined ? 'not measured' : `${rounded(value)}${spread ? ` ± ${Number(spread.toPrecision(2))}` : ''}`;
  const text = `${measured} ${outcome === 'kept' ? '✅ kept' : '↩️ dropped'}`;
  return [{ label, value, text, isFaint: outcome === 'dropped' }];
}

function targetRow(metric: Metric, before: number | undefined): Row[] {
  const relative = 'better' in metric && metric.percent !== undefined && before !== undefined;
  const value = 'op' in metric ? metric.target : relative ? targetFrom(before, metric) : undefined;
  return value === undefined ? [] : [{ label: '**Target**', value, text: `${value}`, isFaint: true }];
}
