import * as z from 'zod';
import { Agent } from '../agent/agent.ts';
import { defineTool } from '../agent/tool.ts';
import { bashTool } from '../agent/tools/bash.ts';
import { readTool } from '../agent/tools/read.ts';
import { Halt, isOverBudget } from '../goal/errors.ts';
import type { Proof, Verdict } from '../goal/evidence.ts';
import { clip } from '../goal/excerpt.ts';
import type { Goal } from '../goal/goal.ts';
import type { ToolCall } from '../model/conversation.ts';
import type { Model } from '../model/model.ts';
import type { Room } from '../workspace/room.ts';
import type { Secrets } from '../workspace/secrets.ts';
import type { Case } from './gates/case.ts';
import { brief, type Claim, VERIFIER_SYSTEM } from './verifier-brief.ts';

const MOST_CALLS = 15;

const LONGEST_BRIEF = 60_000;

const criterion = z.object({ requirement: z.string(), evidence: z.string() });
const verdictTool = defineTool(
  'verdict',
  'Give your decision.',
  z.object({
    decision: z.enum(['accept', 'reject']),
    reason: z.string(),
    // Models also send the mapping as an object. The decision stands whatever its shape.
    criteria: z.preprocess(asList, z.array(criterion).optional()).optional(),
  }),
  ({ decision, reason, criteria }): Verdict => ({
    decision,
    reason: clip(reason, 3000),
    criteria: criteria
      ?.slice(0, 50)
      .map(({ requirement, evidence }) => ({ requirement: clip(requirement, 300), evidence: clip(evidence, 500) })),
  }),
);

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

export interface Hearing {
  model: Model;
  secrets: Secrets;
  goal: Goal;
  claim: Claim;
  onCall: (call: ToolCall) => void;
}

/** Gate 6: a second model's judgement, in a context of its own. */
export async function verify(
  { lab, baseline, commit }: Case,
  proof: Proof,
  room: Room,
  hearing: Hearing,
): Promise<Proof> {
  const { model, secrets, goal, claim, onCall } = hearing;
  const { signal, seconds } = lab.limits;
  const diff = await lab.repository.diff(baseline.commit, commit);
  await room.checkout.resetTo(commit);
  const agent = new Agent({
    model,
    role: 'verifier',
    system: VERIFIER_SYSTEM,
    tools: [bashTool(room, seconds), readTool(room)],
    conclusion: verdictTool,
    opening: (limit) => brief(goal, claim, proof, diff, Math.min(limit, LONGEST_BRIEF)),
    secrets,
    onCall,
  });

  try {
    const ending = await agent.runToConclusion(MOST_CALLS, signal);
    if (ending.kind !== 'concluded')
      throw new Halt(
        'verifier_failed',
        `\`${model.name}\` gave no verdict when asked three times.`,
        clip(ending.text, 1000),
      );
    const verdict = ending.conclusion;
    const outcome = verdict.decision === 'accept' ? 'passed' : 'failed';
    return { ...proof, verdict, gates: [...proof.gates, { gate: 'verifier', outcome, note: verdict.reason }] };
  } catch (error) {
    if (isOverBudget(error)) throw new Halt(error.reason, 'Too little was left for the verifier to judge the claim.');
    throw error;
  }
}
