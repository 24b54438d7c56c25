import * as z from 'zod';

export const testReportSchema = z.object({
  passed: z.number(),
  failed: z.number(),
  skipped: z.number(),
  /** The tests that the runner named. Some runners name only their failures. */
  cases: z.array(z.object({ name: z.string(), status: z.enum(['passed', 'failed', 'skipped']) })),
  /** Test files that could not be loaded or compiled. */
  unloaded: z.array(z.string()),
  /** Files or packages reported as a whole, which says nothing of whether their tests ran. */
  opaque: z.array(z.string()),
});
export type TestReport = z.infer<typeof testReportSchema>;
export type TestCase = TestReport['cases'][number];
