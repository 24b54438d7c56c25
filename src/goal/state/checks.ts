import * as z from 'zod';
import { testReportSchema } from '../../ecosystems/test-report.ts';
import { type Check, checkLabel, checkSchema } from '../contract/check.ts';
import { recipeSchema } from './recipe.ts';

export const checkResultSchema = checkSchema.extend({
  outcome: z.enum(['passed', 'failed', 'timed_out', 'not_run']),
  exitCode: z.number().optional(),
  seconds: z.number(),
  /** The part of the output that explains a failure. */
  excerpt: z.string(),
  /** The line with which a service ended while the check failed. */
  serviceError: z.string().optional(),
  flaky: z.literal(true).optional(),
  /** The check ran code that had been made to throw. */
  hasThrown: z.literal(true).optional(),
  /** The ids of the blocks that threw, where each was given one. */
  thrownAt: z.array(z.number()).optional(),
  /** The check asked for a host outside the sandbox. */
  metProxy: z.literal(true).optional(),
  value: z.number().optional(),
  tests: testReportSchema.optional(),
});
export type CheckResult = z.infer<typeof checkResultSchema>;

/** One run of `setup` and some checks on a tree. */
export const checkRunSchema = z.object({
  /** The output of a `setup` that failed. No check ran then. */
  setupFailure: z.string().optional(),
  /** `setup` works with the values of `setup-env` on the trusted code, and fails without them on these other dependencies. */
  needsSetupEnv: z.literal(true).optional(),
  checks: z.array(checkResultSchema),
  /** Files that `setup` and the checks created, changed or deleted. */
  rewritten: z.array(z.string()),
  /** A build that had to run first failed. */
  isUnbuilt: z.literal(true).optional(),
  /** The limit in seconds that a check ran into. */
  timedOutAfter: z.number().optional(),
  hasLeftovers: z.boolean().optional(),
  seconds: z.number(),
});
export type CheckRun = z.infer<typeof checkRunSchema>;

/** The contract joined with the settings and with what was detected. Fixed by the first baseline. */
export const checkPlanSchema = z.object({
  checks: z.array(checkSchema),
  detected: z.boolean(),
  recipe: recipeSchema,
  protect: z.array(z.string()),
  /** Protected files that the work had changed before they were protected. */
  changedBefore: z.array(z.string()).optional(),
  mayChange: z.array(z.string()),
  /** A protected file that Goalkeeper itself keeps up: the plan that the goal follows. */
  prd: z.string().optional(),
});
export type CheckPlan = z.infer<typeof checkPlanSchema>;

const setupFailureSchema = z.object({
  stage: z.enum(['tool', 'setup', 'service']),
  /** The command, or the tool with its version. */
  command: z.string(),
  /** An excerpt that ends with the exit code. For a tool, it starts with the workflow step that would fix it. */
  output: z.string(),
});
export type SetupFailure = z.infer<typeof setupFailureSchema>;

export const baselineSchema = z.object({
  commit: z.string(),
  setup: z.string(),
  /** The checks are still running beside the worker's first turn. Such a baseline is never stored. */
  isPending: z.literal(true).optional(),
  /** With a failure no check ran, and the goal has to make `setup` work. */
  setupFailure: setupFailureSchema.optional(),
  /** After such a failure, the checks were run on the old code with the work's dependency files. */
  hasNewDependencies: z.literal(true).optional(),
  /** What differs from the recipe, such as a tool's version. */
  notes: z.array(z.string()),
  checks: z.array(checkResultSchema),
  /** Under `network: setup`, the hosts that the recipe reached. */
  hosts: z.array(z.string()).optional(),
  /** Files that `setup` and the checks wrote to. */
  rewritten: z.array(z.string()),
});
export type Baseline = z.infer<typeof baselineSchema>;

export function isPassing(result: CheckResult): boolean {
  return result.outcome === 'passed';
}

/** Whether the check stands between the work and a proof. */
export function isBlocking(result: CheckResult): boolean {
  return !isPassing(result) && !result.advisory;
}

/** How many tests the check was seen to run. A package that is reported as a whole counts as one. */
export function countTests({ tests }: CheckResult): number {
  return tests ? tests.passed + tests.failed || tests.opaque.length : 0;
}

/** The tests that failed, and the files of tests that could not be loaded. */
export function failedNames({ tests }: CheckResult): string[] {
  const failed = tests?.cases.filter(({ status }) => status === 'failed') ?? [];
  return [...failed.map(({ name }) => name), ...(tests?.unloaded ?? [])];
}

export function resultFor(results: readonly CheckResult[], check: Check): CheckResult | undefined {
  return results.find((result) => checkLabel(result) === checkLabel(check));
}

/** Keeps the counts and the first failures: only the baseline needs every name. */
export function abridge(result: CheckResult): CheckResult {
  if (!result.tests) return result;
  const cases = result.tests.cases.filter(({ status }) => status === 'failed').slice(0, 20);
  return { ...result, tests: { ...result.tests, cases, unloaded: result.tests.unloaded.slice(0, 20), opaque: [] } };
}

/** Whether a check that is taken for a test suite passed by its exit code alone. */
export function readNoTest({ outcome, tests, metric, kind = 'test' }: CheckResult): boolean {
  return outcome === 'passed' && kind === 'test' && !metric && !tests?.passed && !tests?.opaque.length;
}

export function describeResult(result: CheckResult): string {
  const remark = result.advisory ? ', not required to pass' : readNoTest(result) ? ', no test read' : '';
  const cause = result.serviceError ? `, and a service ended: ${result.serviceError}` : '';
  return describeOutcome(result) + remark + cause;
}

function describeOutcome({ outcome, exitCode, tests, metric, value, flaky }: CheckResult): string {
  if (outcome === 'timed_out') return 'timed out';
  if (outcome === 'not_run') return 'could not run';
  const verdict = outcome === 'passed' ? 'passed' : `failed (exit ${exitCode})`;
  const counts = (['failed', 'passed', 'skipped'] as const).flatMap((kind) =>
    tests?.[kind] ? [`${tests[kind]} ${kind}`] : [],
  );
  if (metric && exitCode === 0)
    return value === undefined ? `printed no ${metric.label}` : `${metric.label} = ${value}`;
  const explained = counts.length > 0 && (outcome === 'passed' || Boolean(tests?.failed));
  return `${explained ? counts.join(', ') : [verdict, ...counts].join(', ')}${flaky ? ', flaky' : ''}`;
}
