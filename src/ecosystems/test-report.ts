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

/** What a runner's signs and words say of a test. */
export type Marks = Record<string, TestCase['status']>;

export function report(fields: Partial<TestReport>): TestReport {
  return { passed: 0, failed: 0, skipped: 0, cases: [], unloaded: [], opaque: [], ...fields };
}

export function countsOf(cases: readonly TestCase[]): Pick<TestReport, TestCase['status']> {
  const count = (wanted: TestCase['status']): number => cases.filter(({ status }) => status === wanted).length;
  return { passed: count('passed'), failed: count('failed'), skipped: count('skipped') };
}

/** The first group of every match. */
export function captures(text: string, pattern: RegExp): string[] {
  return [...text.matchAll(pattern)].map((match) => match[1] ?? '');
}

/** Adds up the first group of every match, since a check may run its runner more than once. */
export function total(text: string, pattern: RegExp): number {
  return captures(text, pattern).reduce((sum, figure) => sum + Number(figure), 0);
}

export function failures(names: readonly string[]): TestCase[] {
  return names.map((name) => ({ name, status: 'failed' }));
}

export function unique(names: readonly string[]): string[] {
  return [...new Set(names)];
}

/** The tests that a runner lists. The pattern has the groups `name` and `mark`, and an unlisted mark means skipped. */
export function listedCases(text: string, pattern: RegExp, marks: Marks): TestCase[] {
  return [...text.matchAll(pattern)].map(({ groups: { name = '', mark = '' } = {} }) => ({
    name,
    status: marks[mark] ?? 'skipped',
  }));
}
