import * as z from 'zod';

const boundSchema = z.object({ label: z.string(), op: z.enum(['<', '<=', '>', '>=', '=']), target: z.number() });
export type Bound = z.infer<typeof boundSchema>;

/** A target that is relative to the baseline. With no `percent`, it asks for as much as the budget allows. */
const relativeSchema = z.object({
  label: z.string(),
  better: z.enum(['lower', 'higher']),
  percent: z.number().optional(),
});
export type RelativeMetric = z.infer<typeof relativeSchema>;
export type Metric = Bound | RelativeMetric;

export const checkSchema = z.object({
  command: z.string(),
  metric: z.union([boundSchema, relativeSchema]).optional(),
  /** Only a derived check, or one under `lints`, has a kind. Any other always binds. */
  kind: z.enum(['test', 'build', 'lint']).optional(),
  /** The `paths:` of each workflow that has this check. It runs only if one of them selects a changed file. */
  pathFilters: z.array(z.array(z.string())).optional(),
  /** A derived lint that was red at the baseline. It is reported, and binds only in a proof in which it passes. */
  advisory: z.literal(true).optional(),
  /** What Goalkeeper adds to a check and leaves off this one, which failed at the baseline because of it. */
  without: z.enum(['test_names', 'proxy']).optional(),
});
export type Check = z.infer<typeof checkSchema>;

/** A check that only has to print its number. Its target is judged by comparing two commits. */
export type RelativeCheck = Check & { metric: RelativeMetric };

export function isRelative<Some extends Check>(check: Some): check is Some & RelativeCheck {
  return check.metric !== undefined && 'better' in check.metric;
}

export function isOpenEnded(check: Check): check is RelativeCheck {
  return isRelative(check) && check.metric.percent === undefined;
}

/** The metric as a goal's text would give it. */
export function metricText(metric: Metric): string {
  if ('op' in metric) return `${metric.label} ${metric.op} ${metric.target}`;
  const { label, better, percent } = metric;
  return percent === undefined
    ? `${label} ${better === 'lower' ? 'lowest' : 'highest'}`
    : `${label} ${percent}% ${better}`;
}

export function checkLabel({ command, metric }: Check): string {
  return metric ? `${command} (${metricText(metric)})` : command;
}
