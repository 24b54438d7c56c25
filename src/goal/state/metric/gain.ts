import * as z from 'zod';
import type { RelativeMetric } from '../../contract/check.ts';

const sideSchema = z.object({ value: z.number(), spread: z.number() });
type Side = z.infer<typeof sideSchema>;

/** A metric on two commits, which were measured in turn on one runner, `runs` times each. */
export const gainSchema = z.object({ before: sideSchema, after: sideSchema, runs: z.number() });
export type Gain = z.infer<typeof gainSchema>;

const FEWEST_RUNS = 3;
const RUNS_FOR_A_CLEAR_GAIN = 5;
export const MOST_RUNS = 10;

interface Samples {
  before: readonly number[];
  after: readonly number[];
}

/** The gain that the samples show, or nothing if more runs are needed. */
export function gainIn(samples: Samples, metric: RelativeMetric): Gain | undefined {
  const runs = samples.after.length;
  if (runs < FEWEST_RUNS) return undefined;
  // A cold cache or a busy moment spoils single runs, so a full set does without its highest and its lowest.
  const outliers = runs >= MOST_RUNS ? 1 : 0;
  const gain = { before: sideOf(samples.before, outliers), after: sideOf(samples.after, outliers), runs };
  const better = improvementOf(gain, metric);
  const noise = noiseOf(gain);
  const isClear = runs >= RUNS_FOR_A_CLEAR_GAIN && better > 2 * noise && isClearOfTarget(gain, metric);
  const isNone = runs >= RUNS_FOR_A_CLEAR_GAIN ? better <= 0 : better < -2 * noise;
  return runs >= MOST_RUNS || noise === 0 || isClear || isNone ? gain : undefined;
}

/** The median, and half the range. */
function sideOf(values: readonly number[], outliers: number): Side {
  const sorted = values.toSorted((a, b) => a - b).slice(outliers, values.length - outliers);
  const at = (index: number): number => sorted.at(index) ?? 0;
  const middle = (sorted.length - 1) / 2;
  return { value: (at(Math.floor(middle)) + at(Math.ceil(middle))) / 2, spread: (at(-1) - at(0)) / 2 };
}

function improvementOf({ before, after }: Gain, { better }: RelativeMetric): number {
  return better === 'lower' ? before.value - after.value : after.value - before.value;
}

function noiseOf({ before, after }: Gain): number {
  return before.spread + after.spread;
}

function isClearOfTarget(gain: Gain, metric: RelativeMetric): boolean {
  return Math.abs(improvementOf(gain, metric) - leastGainOf(gain.before.value, metric)) > noiseOf(gain);
}

/** The least improvement on `value` that the target asks for. */
function leastGainOf(value: number, { percent = 0 }: RelativeMetric): number {
  return (Math.abs(value) * percent) / 100;
}

/** The value that a percentage asks for, going by one measurement of the baseline. */
export function targetFrom(value: number, metric: RelativeMetric): number {
  return rounded(value + leastGainOf(value, metric) * (metric.better === 'lower' ? -1 : 1));
}

export function isGain(gain: Gain, metric: RelativeMetric): boolean {
  return improvementOf(gain, metric) > noiseOf(gain);
}

export function isLoss(gain: Gain, metric: RelativeMetric): boolean {
  return -improvementOf(gain, metric) > noiseOf(gain);
}

export function meetsTarget(gain: Gain, metric: RelativeMetric): boolean {
  return (
    isGain(gain, metric) && rounded(improvementOf(gain, metric)) >= rounded(leastGainOf(gain.before.value, metric))
  );
}

/** Rounds off floating-point noise. */
export function rounded(value: number): number {
  return Number(value.toPrecision(12));
}

export function describeGain(gain: Gain, label: string): string {
  const { before, after, runs } = gain;
  const side = ({ value, spread }: Side): string =>
    noiseOf(gain) === 0 ? `${rounded(value)}` : `${rounded(value)} ± ${Number(spread.toPrecision(2))}`;
  const change = after.value - before.value;
  const share =
    before.value === 0 ? '' : `${Number(((100 * Math.abs(change)) / Math.abs(before.value)).toPrecision(3))}% `;
  const verdict =
    Math.abs(change) > noiseOf(gain)
      ? share + (change < 0 ? 'lower' : 'higher')
      : noiseOf(gain) === 0
        ? 'no change'
        : 'within the spread';
  return `${label} went from ${side(before)} to ${side(after)} in ${runs} runs of each, which is ${verdict}.`;
}
