import * as z from 'zod';
import type { Verdict } from '../../goal/state/proof/evidence.ts';
import { needsJudgement } from '../../goal/state/proof/witness.ts';
import type { AgentSink } from '../../goal/state/run-events.ts';
import { Halt, isOverBudget } from '../../lib/errors/errors.ts';
import { clip } from '../../lib/text/clip.ts';
import type { Secrets } from '../../lib/text/secrets.ts';
import type { Model } from '../../model/model.ts';
import { Agent } from '../agent.ts';
import type { Screenshots } from '../images.ts';
import { defineTool, type Tool } from '../tool.ts';
import { type Briefing, brief, type Subject, VERIFIER_SYSTEM } from './brief.ts';

const MOST_CALLS = 15;

const criterion = z.object({ requirement: z.string(), evidence: z.string() });
const verdictSchema = z.object({
  decision: z.enum(['accept', 'reject']),
  reason: z.string(),
  // Models also send the mapping as an object. The decision stands whatever its shape.
  criteria: z.preprocess(asList, z.array(criterion).optional()).optional(),
});
const fullSchema = verdictSchema.extend({
  true_boxes: z.array(z.coerce.number()).optional().catch(undefined),
  witness_runs_change: z.boolean().optional(),
});

/** `boxes` are those that the worker ticked. The model is asked only for the fields that this proof needs. */
function verdictTool(boxes: readonly string[], judgesWitness: boolean): Tool<Verdict> {
  const toVerdict = ({
    decision,
    reason,
    criteria,
    true_boxes,
    witness_runs_change,
  }: z.infer<typeof fullSchema>): Verdict => ({
    witnessRunsChange: witness_runs_change,
    decision,
    reason: clip(reason, 3000),
    criteria: criteria
      ?.slice(0, 50)
      .map(({ requirement, evidence }) => ({ requirement: clip(requirement, 300), evidence: clip(evidence, 500) })),
    boxes: true_boxes && boxes.filter((_, index) => true_boxes.includes(index + 1)),
  });
  const { true_boxes, witness_runs_change } = fullSchema.shape;
  const asked = { ...(boxes.length > 0 && { true_boxes }), ...(judgesWitness && { witness_runs_change }) };
  return defineTool('verdict', 'Give your decision.', verdictSchema.extend(asked) as typeof fullSchema, toVerdict);
}

function asList(criteria: unknown): unknown {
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
export interface VerifierInput {
  model: Model;
  secrets: Secrets;
  briefing: Briefing;
  images?: Screenshots;
  onEvent: AgentSink;
}

interface Material extends Subject {
  tools: Tool[];
  signal: AbortSignal;
}

export async function verify(
  { model, secrets, briefing, images, onEvent }: VerifierInput,
  { tools, signal, ...subject }: Material,
): Promise<Verdict> {
  const agent = new Agent({
    model,
    role: 'verifier',
    system: VERIFIER_SYSTEM,
    tools,
    conclusion: verdictTool(briefing.boxes, needsJudgement(subject.proof.witnesses)),
    opening: (limit) => brief(briefing, subject, { limit, window: model.window }),
    images,
    secrets,
    onEvent,
  });

  try {
    const ending = await agent.runToConclusion(MOST_CALLS, signal);
    if (ending.kind !== 'concluded')
      throw new Halt(
        'verifier_failed',
        `\`${model.name}\` gave no verdict when asked three times.`,
        clip(ending.text, 1000),
      );
    return ending.conclusion;
  } catch (error) {
    if (isOverBudget(error)) throw new Halt(error.reason, 'Too little was left for the verifier to judge the claim.');
    throw error;
  }
}
