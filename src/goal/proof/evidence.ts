import * as z from 'zod';
import { type Check, checkLabel, checkSchema } from '../../contract/check.ts';
import { testReportSchema } from '../../ecosystems/test-report.ts';
import { recipeSchema } from '../recipe.ts';
import { mutationSchema } from './mutation.ts';
import { witnessSchema } from './witness.ts';

export const checkResultSchema = checkSchema.extend({
  outcome: z.enum(['passed', 'failed', 'timed_out', 'not_run']),
  exitCode: z.number().optional(),
  seconds: z.number(),
  /** The part of the output that explains a failure. */
  excerpt: z.string(),
  flaky: z.literal(true).optional(),
  /** It ran code that had been made to throw. */
  hasThrown: z.literal(true).optional(),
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
export const planSchema = z.object({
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
export type Plan = z.infer<typeof planSchema>;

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
  /** No check ran then, and the goal has to make `setup` work. */
  setupFailure: setupFailureSchema.optional(),
  /** After such a failure, the checks were run on the old code with the work's dependency files. */
  hasNewDependencies: z.literal(true).optional(),
  /** What differs from the recipe, such as a tool's version. */
  notes: z.array(z.string()),
  checks: z.array(checkResultSchema),
  /** Under `network: setup`, the hosts that it reached. */
  hosts: z.array(z.string()).optional(),
  /** Files that `setup` and the checks wrote to. */
  rewritten: z.array(z.string()),
});
export type Baseline = z.infer<typeof baselineSchema>;

export const gateResultSchema = z.object({
  gate: z.string(),
  title: z.string(),
  /** `held` is a failure that a person may accept. */
  outcome: z.enum(['passed', 'failed', 'held', 'skipped']),
  note: z.string(),
  /** The changed files that the finding is about. */
  paths: z.array(z.string()).optional(),
  detail: z.string().optional(),
  /** What the worker could do about it. A finding that has advice and does not fail goes back to the worker once. */
  advice: z.string().optional(),
  /** It is held, and this writer accepted it in an earlier proof. */
  approvedBy: z.string().optional(),
});
export type GateResult = z.infer<typeof gateResultSchema>;

export const verdictSchema = z.object({
  decision: z.enum(['accept', 'reject']),
  reason: z.string(),
  criteria: z.array(z.object({ requirement: z.string(), evidence: z.string() })).optional(),
  /** The ticked boxes of the description that it found true, by their words. */
  boxes: z.array(z.string()).optional(),
  /** Its answer, where no run could show whether the witness runs the change. */
  witnessRunsChange: z.boolean().optional(),
});
export type Verdict = z.infer<typeof verdictSchema>;

/** One command of the verifier's, with its output on the old code and on the new. `differs` is of the whole outputs. */
const comparisonSchema = z.object({ command: z.string(), before: z.string(), after: z.string(), differs: z.boolean() });
export type Comparison = z.infer<typeof comparisonSchema>;

export const proofSchema = z.object({
  commit: z.string(),
  gates: z.array(gateResultSchema),
  checks: z.array(checkResultSchema),
  /** Tests that failed at the baseline and pass now. */
  fixed: z.array(z.string()),
  /** Absent if the proof ended before it looked for any. */
  witnesses: z.array(witnessSchema).optional(),
  mutation: mutationSchema.optional(),
  comparisons: z.array(comparisonSchema).optional(),
  /** Paths that `May change:` let through. */
  granted: z.array(z.string()),
  /** The worker's reason for changing tests. */
  changedTests: z.string().optional(),
  verdict: verdictSchema.optional(),
  approvedBy: z.string().optional(),
  /** Present if the base had moved on when the proof ended: the latest commit of it that the work holds. */
  forkPoint: z.string().optional(),
});
export type Proof = z.infer<typeof proofSchema>;

/** In a goal's `sentBack`, once the worker has been asked about failures that the baseline has too. */
export const KNOWN_FAILURES = 'known failures';

export function isPassing(result: CheckResult): boolean {
  return result.outcome === 'passed';
}

/** It stands between the work and a proof. */
export function isBlocking(result: CheckResult): boolean {
  return !isPassing(result) && !result.advisory;
}

/** The tests that failed, and the files of tests that could not be loaded. */
export function failedNames({ tests }: CheckResult): string[] {
  const failed = tests?.cases.filter(({ status }) => status === 'failed') ?? [];
  return [...failed.map(({ name }) => name), ...(tests?.unloaded ?? [])];
}

/** The worker is asked about it, and the proof does not depend on the answer. */
export function isQuestion({ outcome, advice }: GateResult): boolean {
  return advice !== undefined && (outcome === 'passed' || outcome === 'skipped');
}

export function hasFailed({ gates }: Proof): boolean {
  return gates.some(({ outcome }) => outcome === 'failed');
}

export function needsApproval({ outcome, approvedBy }: GateResult): boolean {
  return outcome === 'held' && !approvedBy;
}

/** How a proof ends once each of its gates has passed or been approved. */
export function completionOf({ witnesses, approvedBy }: Proof): 'proven' | 'checked' | 'approved' {
  if (approvedBy) return 'approved';
  return witnesses?.length ? 'proven' : 'checked';
}

/** How the witnesses fail on the old code. */
export function outputOnOldCode({ gates }: Proof): string | undefined {
  return gates.find(({ gate }) => gate === 'witness')?.detail;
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

/** It is taken for a test suite, and passed by its exit code alone. */
export function readNoTest({ outcome, tests, metric, kind = 'test' }: CheckResult): boolean {
  return outcome === 'passed' && kind === 'test' && !metric && !tests?.passed && !tests?.opaque.length;
}

export function describeResult(result: CheckResult): string {
  const remark = result.advisory ? ', not binding' : readNoTest(result) ? ', no test read' : '';
  return describeOutcome(result) + remark;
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

/** What the gates that need no model come to. With no check, nothing is proven. */
export function branchVerdict({ gates, checks }: Proof): GateResult['outcome'] {
  if (gates.some(({ outcome }) => outcome === 'failed')) return 'failed';
  return gates.some(needsApproval) ? 'held' : checks.length > 0 ? 'passed' : 'skipped';
}
