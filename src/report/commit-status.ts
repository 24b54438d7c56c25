import type { Goal } from '../goal/state/goal.ts';
import { branchVerdict, needsApproval, type Proof } from '../goal/state/proof/evidence.ts';
import { describeWitness } from '../goal/state/proof/witness.ts';
import { plainLine } from '../lib/markdown/escape.ts';
import { clip } from '../lib/text/clip.ts';
import { areAllSkipped, whyNoCheckRan } from '../proof/gates/checks/index.ts';

/** The words of `goal/proof` for a goal that is complete. */
export function proofStatus({ proof, work: { plan } }: Goal): string {
  const hasNothing = !proof?.approvedBy && !proof?.witnesses?.length;
  if (hasNothing && areAllSkipped(proof)) return 'Judged by the verifier alone: CI would skip every check';
  if (!proof || (hasNothing && plan?.checks.length === 0)) return 'Judged by the verifier alone: there are no checks';
  return fitStatus(passedWords(proof));
}

/** `goal/proof` after `check`, which asks no model. */
export function checkStatus(proof: Proof): { state: 'success' | 'failure' | 'pending'; description: string } {
  const fault = proof.gates.find(({ outcome }) => outcome === 'failed') ?? proof.gates.find(needsApproval);
  if (fault) return { state: 'failure', description: fitStatus(`${fault.title}: ${fault.note}`) };
  if (branchVerdict(proof) === 'skipped') return { state: 'pending', description: whyNoCheckRan(proof) };
  return { state: 'success', description: fitStatus(`${passedWords(proof)}. No model was asked`) };
}

function passedWords({ approvedBy, witnesses: [witness] = [] }: Proof): string {
  if (approvedBy) return `Exception approved by ${approvedBy}; all else passed`;
  return witness
    ? `Proven: ${describeWitness(witness, 60)}`
    : 'Checked: no check got worse, and nothing shows that the change works';
}

/** GitHub takes 140 characters here, and none from outside the basic plane. */
function fitStatus(text: string): string {
  return clip(plainLine(text, 140).replace(/[\u{10000}-\u{10ffff}]/gu, '?'), 140);
}
