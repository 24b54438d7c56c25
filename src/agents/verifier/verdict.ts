import * as z from 'zod';
import type { Verdict } from '../../goal/state/proof/evidence.ts';
import { concernsIn } from '../../goal/state/proof/findings.ts';
import { needsJudgement } from '../../goal/state/proof/witness.ts';
import { clip } from '../../lib/text/clip.ts';
import { defineTool, type Tool, ToolError } from '../tool.ts';
import type { Briefing, Subject } from './brief.ts';

const MOST_FINDINGS = 8;

const number = z.coerce.number();
const criterion = z.object({ requirement: z.string(), evidence: z.string() });
const finding = z.object({
  text: z.string(),
  path: z.string().optional(),
  line: number.optional().catch(undefined),
  comparison: number.optional(),
});
const reviewFinding = finding.extend({
  suggestion: z.string().optional(),
  end_line: number.optional().catch(undefined),
});
const difference = z.object({
  comparison: number,
  row: number,
  asked: z.boolean(),
  input: z.string().optional().describe('Only if the row does not name it'),
});
const verdictSchema = z.object({
  decision: z.enum(['accept', 'reject']),
  reason: z.string(),
  // Models also send the mapping as an object. The decision stands whatever its shape.
  criteria: z.preprocess(toCriteriaList, z.array(criterion).optional()).optional(),
});
const fullSchema = verdictSchema.extend({
  findings: z.array(reviewFinding).optional(),
  differences: z.array(difference).optional(),
  witness: number.optional(),
  settled: z.array(z.string()).optional(),
  true_boxes: z.array(number).optional().catch(undefined),
  witness_runs_change: z.boolean().optional(),
});

/** All that the verifier says. Comparisons and their rows are named by number, from 1. */
export interface Review {
  verdict: Verdict;
  findings: (z.infer<typeof finding> & { suggestion?: string; endLine?: number })[];
  differences?: z.infer<typeof difference>[];
  witness?: number;
  /** The labels of the earlier concerns that have been dealt with. */
  settled: string[];
  /** The verifier accepted changed code with no comparison, although it was sent back for one. */
  isUntried?: boolean;
  /** The first message that the verifier was given. */
  brief?: string;
}

/** The model is asked only for the fields that this proof needs. */
export function verdictTool(
  { boxes, claim, isReview }: Briefing,
  subject: Subject,
  comparisons: readonly unknown[],
): Tool<Review> {
  const { findings, differences, witness, settled, true_boxes, witness_runs_change } = fullSchema.shape;
  const asked = {
    ...(claim.proposal === 'complete' &&
      (isReview ? { findings, differences } : { findings: z.array(finding).optional(), differences, witness })),
    ...(concernsIn(subject.findings).length > 0 && { settled }),
    ...(boxes.length > 0 && { true_boxes }),
    ...(needsJudgement(subject.proof.witnesses) && { witness_runs_change }),
  };
  return defineTool('verdict', 'Give your decision.', verdictSchema.extend(asked) as typeof fullSchema, (given) => {
    const review = toReview(given, boxes);
    const entries = [...review.findings, ...(review.differences ?? [])];
    const named = [review.witness, ...entries.map(({ comparison }) => comparison)];
    // Models send 0 for a number that they mean to leave out.
    const unknown = named.find((one) => one && !comparisons[one - 1]);
    if (unknown) throw new ToolError(`There is no comparison ${unknown}. You have made ${comparisons.length}.`);
    return review;
  });
}

function toReview(given: z.infer<typeof fullSchema>, boxes: readonly string[]): Review {
  const { findings = [], differences, witness, settled = [] } = given;
  const verdict = {
    witnessRunsChange: given.witness_runs_change,
    decision: given.decision,
    reason: clip(given.reason, 3000),
    criteria: given.criteria
      ?.slice(0, 50)
      .map(({ requirement, evidence }) => ({ requirement: clip(requirement, 300), evidence: clip(evidence, 500) })),
    boxes: given.true_boxes && boxes.filter((_, index) => given.true_boxes?.includes(index + 1)),
  };
  // The comparisons have a limit of their own, so no fault that one of them shows has to be dropped.
  const comparisons = findings.map(({ comparison }) => comparison || undefined);
  const isKept = (_: unknown, index: number): boolean =>
    index < MOST_FINDINGS || (comparisons[index] !== undefined && comparisons.indexOf(comparisons[index]) === index);
  const kept = findings.filter(isKept).map(({ end_line: endLine = 0, ...one }) => ({
    ...one,
    text: clip(one.text, 600),
    path: one.path && clip(one.path, 200),
    // Models send an empty text for a field that they mean to leave out.
    suggestion: one.suggestion?.trimEnd() || undefined,
    endLine: endLine > (one.line ?? 0) ? endLine : undefined,
  }));
  return { verdict, findings: kept, differences, witness, settled };
}

function toCriteriaList(criteria: unknown): unknown {
  if (typeof criteria !== 'object' || criteria === null) return undefined;
  const pairs = Array.isArray(criteria)
    ? criteria.map((entry) => (typeof entry === 'object' && entry ? Object.values(entry) : [entry]))
    : Object.entries(criteria);
  if (z.array(criterion).safeParse(criteria).success) return criteria;
  return pairs.map(([requirement, ...evidence]) => ({
    requirement: `${requirement}`,
    evidence: evidence.filter((part) => typeof part === 'string').join(' '),
  }));
}
