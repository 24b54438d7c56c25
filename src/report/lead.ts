import { awaitsApproval, type Goal } from '../goal/state/goal.ts';
import type { GateResult, Proof } from '../goal/state/proof/evidence.ts';
import { lastRound, roundsOf } from '../goal/state/rounds.ts';
import { witnessSentence } from '../proof/gates/witness/index.ts';
import { renderFinding } from '../proof/gates/words.ts';

/** What the report leads with, for a goal whose work is being offered to a maintainer. */
export function goalWitnessSentence(goal: Goal): string | undefined {
  const sentence = goal.proof && (goal.status === 'complete' || awaitsApproval(goal)) && witnessSentence(goal.proof);
  if (!sentence) return undefined;
  const earlier = roundsOf(goal).some(({ outcome }) => outcome === 'proven')
    ? ' What was proven before it stands.'
    : '';
  return lastRound(goal) ? `This is about the latest round only.${earlier} ${sentence}` : sentence;
}

/** The findings that the list of gates shows. */
export function listedGates(proof: Proof): GateResult[] {
  return proof.gates.filter((finding) => !renderFinding(finding, proof).isInLead);
}
