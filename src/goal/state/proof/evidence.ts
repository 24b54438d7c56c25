import * as z from 'zod';
import { checkResultSchema } from '../checks.ts';
import { mutationSchema } from './mutation.ts';
import { witnessSchema } from './witness.ts';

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

/** What the gates that need no model come to. With no check, nothing is proven. */
export function branchVerdict({ gates, checks }: Proof): GateResult['outcome'] {
  if (gates.some(({ outcome }) => outcome === 'failed')) return 'failed';
  return gates.some(needsApproval) ? 'held' : checks.length > 0 ? 'passed' : 'skipped';
}
