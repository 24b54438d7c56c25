import { hash } from 'node:crypto';
import * as z from 'zod';
import { checkLabel } from '../../contract/check.ts';
import { type CheckResult, checkResultSchema, failedNames, isBlocking } from '../checks.ts';
import { verifierFindingSchema } from './findings.ts';
import { witnessSchema } from './witness.ts';

export const gateResultSchema = z.object({
  gate: z.string(),
  title: z.string(),
  /** `held` is a failure that a person may accept. */
  outcome: z.enum(['passed', 'failed', 'held', 'skipped']),
  /** Which of the gate's findings this is. Code goes by it, and never by the note. */
  code: z.string().optional(),
  /** A digest of the code and of what the finding is about. An approval stands while it is the same. */
  fingerprint: z.string().optional(),
  note: z.string(),
  /** The changed files that the finding is about. */
  paths: z.array(z.string()).optional(),
  detail: z.string().optional(),
  /** What the worker could do about it. A finding that has advice and does not fail goes back to the worker once. */
  advice: z.string().optional(),
  /** The writer who accepted this held finding in an earlier proof. */
  approvedBy: z.string().optional(),
  /** The note is kept in the record of the round, which later rounds show. */
  isKeptWithRound: z.literal(true).optional(),
  /** Whatever else the gate keeps. Only the gate knows its shape. */
  evidence: z.unknown().optional(),
});
export type GateResult = z.infer<typeof gateResultSchema>;

const verdictSchema = z.object({
  decision: z.enum(['accept', 'reject']),
  reason: z.string(),
  criteria: z.array(z.object({ requirement: z.string(), evidence: z.string() })).optional(),
  /** The words of the description's ticked boxes that the verifier found true. */
  boxes: z.array(z.string()).optional(),
  /** The verifier's answer, where no run could show whether the witness runs the change. */
  witnessRunsChange: z.boolean().optional(),
});
export type Verdict = z.infer<typeof verdictSchema>;

/** The findings of the gates, and the two conclusions that a goal's ending rests on: its witnesses and the verdict. */
export const proofSchema = z.object({
  commit: z.string(),
  gates: z.array(gateResultSchema),
  checks: z.array(checkResultSchema),
  /** Absent if the proof ended before it looked for any. */
  witnesses: z.array(witnessSchema).optional(),
  /** The worker's reason for changing tests. */
  changedTests: z.string().optional(),
  verdict: verdictSchema.optional(),
  /** The verifier's findings as this proof leaves them, the earlier ones included. */
  findings: z.array(verifierFindingSchema).optional(),
  approvedBy: z.string().optional(),
  /** The latest commit of the base that the work holds, if the base had moved on when the proof ended. */
  forkPoint: z.string().optional(),
});
export type Proof = z.infer<typeof proofSchema>;

/** The code of the finding that checks fail only as at the baseline. `sentBack` has it once the worker was asked. */
export const KNOWN_FAILURES = 'known failures';

export function isKnownFailures({ code }: GateResult): boolean {
  return code === KNOWN_FAILURES;
}

/** The code of the finding that the checks leave out tests which CI runs. */
export const TESTS_LEFT_TO_CI = 'tests left to CI';

export function fingerprintOf(code: string, about: readonly string[]): string {
  return hash('sha256', JSON.stringify([code, ...new Set(about.toSorted())])).slice(0, 16);
}

/** The finding is put to the worker, and the proof does not depend on the answer. */
export function isQuestion({ outcome, advice }: GateResult): boolean {
  return advice !== undefined && (outcome === 'passed' || outcome === 'skipped');
}

export function isObjection({ outcome }: GateResult): boolean {
  return outcome === 'failed' || outcome === 'held';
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

/** The joint outcome of the gates that need no model. With no check, nothing is proven. */
export function branchVerdict(proof: Proof): GateResult['outcome'] {
  if (hasFailed(proof)) return 'failed';
  if (proof.gates.some(needsApproval)) return 'held';
  return proof.checks.length > 0 ? 'passed' : 'skipped';
}

/** The finding waits for a person because tests or their configuration changed, so tests that turned green prove nothing. */
export function changesTests({ outcome, paths }: Pick<GateResult, 'outcome' | 'paths'>): boolean {
  return outcome === 'held' && paths !== undefined;
}

/** What a finding of known failures is about: the checks that block, and their failing tests. */
export function failuresOf(results: readonly CheckResult[]): string[] {
  return results.filter(isBlocking).flatMap((result) => [checkLabel(result), ...failedNames(result)]);
}
