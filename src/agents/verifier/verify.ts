import * as z from 'zod';
import type { Verdict } from '../../goal/state/proof/evidence.ts';
import { needsJudgement } from '../../goal/state/proof/witness.ts';
import { Halt, isOverBudget } from '../../lib/errors/errors.ts';
import { clip } from '../../lib/text/clip.ts';
import type { AgentContext } from '../agent.ts';
import { ask } from '../ask.ts';
import { defineTool, type Tool } from '../tool.ts';
import { type Briefing, briefSections, type Subject, VERIFIER_SYSTEM } from './brief.ts';

const criterion = z.object({ requirement: z.string(), evidence: z.string() });
const verdictSchema = z.object({
  decision: z.enum(['accept', 'reject']),
  reason: z.string(),
  // Models also send the mapping as an object. The decision stands whatever its shape.
  criteria: z.preprocess(toCriteriaList, z.array(criterion).optional()).optional(),
});
const fullSchema = verdictSchema.extend({
  true_boxes: z.array(z.coerce.number()).optional().catch(undefined),
  witness_runs_change: z.boolean().optional(),
});

/** `boxes` are those that the worker ticked. The model is asked only for the fields that this proof needs. */
function verdictTool(boxes: readonly string[], judgesWitness: boolean): Tool<Verdict> {
  const toVerdict = (given: z.infer<typeof fullSchema>): Verdict => ({
    witnessRunsChange: given.witness_runs_change,
    decision: given.decision,
    reason: clip(given.reason, 3000),
    criteria: given.criteria
      ?.slice(0, 50)
      .map(({ requirement, evidence }) => ({ requirement: clip(requirement, 300), evidence: clip(evidence, 500) })),
    boxes: given.true_boxes && boxes.filter((_, index) => given.true_boxes?.includes(index + 1)),
  });
  const { true_boxes, witness_runs_change } = fullSchema.shape;
  const asked = { ...(boxes.length > 0 && { true_boxes }), ...(judgesWitness && { witness_runs_change }) };
  return defineTool('verdict', 'Give your decision.', verdictSchema.extend(asked) as typeof fullSchema, toVerdict);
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

/** Who judges which claim. */
export interface VerifierInput extends AgentContext {
  briefing: Briefing;
}

/** Asks the verifier for its verdict on a claim. Throws `Halt` if it gives none. */
export async function verify(
  { briefing, ...context }: VerifierInput,
  { tools, signal, ...subject }: Subject & { tools: Tool[]; signal: AbortSignal },
): Promise<Verdict> {
  const { name, window } = context.model;
  const answer = await ask({
    ...context,
    signal,
    role: 'verifier',
    system: VERIFIER_SYSTEM,
    sections: briefSections(briefing, subject, window),
    tools,
    result: verdictTool(briefing.boxes, needsJudgement(subject.proof.witnesses)),
    mostCalls: 15,
  }).catch((error: unknown) => {
    if (isOverBudget(error)) throw new Halt(error.reason, 'Too little was left for the verifier to judge the claim.');
    throw error;
  });
  if ('result' in answer) return answer.result;
  throw new Halt('verifier_failed', `\`${name}\` gave no verdict when asked three times.`, clip(answer.text, 1000));
}
