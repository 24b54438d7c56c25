import { abridge, hasFailed, needsApproval, type Proof } from '../goal/proof/evidence.ts';
import { withApproval } from './approved.ts';
import type { Candidate } from './candidate.ts';
import type { Gate } from './gates/gate.ts';

/** A proof that no gate has added to yet. */
function emptyProof(candidate: Candidate): Proof {
  const checks = candidate.latestResults().map(abridge);
  return { commit: candidate.commit, gates: [], checks, fixed: [], granted: [] };
}

/** Adds each gate's finding to the proof, and stops at the first that fails outright. */
export async function prove(
  candidate: Candidate,
  gates: readonly Gate[],
  start = emptyProof(candidate),
): Promise<Proof> {
  let proof = start;
  for (const gate of gates)
    if (!hasFailed(proof) && gate.appliesTo?.(candidate) !== false) proof = await withFinding(candidate, gate, proof);
  return proof;
}

export async function withFinding(candidate: Candidate, gate: Gate, proof: Proof): Promise<Proof> {
  const { evidence, ...finding } = await gate.run(candidate, proof);
  const gates = [...proof.gates, await withApproval(candidate, { gate: gate.id, title: gate.title, ...finding })];
  const isSettled = !gates.some((found) => found.outcome === 'failed' || needsApproval(found));
  return {
    ...proof,
    ...evidence,
    checks: candidate.latestResults().map(abridge),
    gates,
    approvedBy: isSettled ? gates.find(({ approvedBy }) => approvedBy)?.approvedBy : undefined,
  };
}
