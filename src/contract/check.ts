import * as z from 'zod';

const metricSchema = z.object({ label: z.string(), op: z.enum(['<', '<=', '>', '>=', '=']), target: z.number() });
export type Metric = z.infer<typeof metricSchema>;

export const checkSchema = z.object({ command: z.string(), metric: metricSchema.optional() });
export type Check = z.infer<typeof checkSchema>;

export function checkLabel({ command, metric }: Check): string {
  return metric ? `${command} (${metric.label} ${metric.op} ${metric.target})` : command;
}
