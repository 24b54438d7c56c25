import * as z from 'zod';

const metricSchema = z.object({ label: z.string(), op: z.enum(['<', '<=', '>', '>=', '=']), target: z.number() });
export type Metric = z.infer<typeof metricSchema>;

export const checkSchema = z.object({
  command: z.string(),
  metric: metricSchema.optional(),
  /** Only a derived check, or one under `lints`, has one. Any other always binds. */
  kind: z.enum(['test', 'build', 'lint']).optional(),
  /** A derived lint that was red at the baseline. It is reported, and binds only in a proof in which it passes. */
  advisory: z.literal(true).optional(),
});
export type Check = z.infer<typeof checkSchema>;

export function checkLabel({ command, metric }: Check): string {
  return metric ? `${command} (${metric.label} ${metric.op} ${metric.target})` : command;
}
