import { verify } from '../../../agents/verifier/verify.ts';
import type { Proof, Verdict } from '../../../goal/state/proof/evidence.ts';
import { describeWitnesses, namesOf, needsJudgement, type Witness } from '../../../goal/state/proof/witness.ts';
import { listSome } from '../../../lib/text/clip.ts';
import type { Candidate } from '../../candidate.ts';
import type { Finding, Gate } from '../gate.ts';
import { withoutWitness, witnessGate } from '../witness/index.ts';
import { type OutputComparison, renderVerifier, type VerifierEvidence, verifierEvidenceSchema } from './evidence.ts';
import { verifierTools } from './tools.ts';

/** A second model, in a context of its own, accepts the worker's claim. */
export const verifierGate: Gate<VerifierEvidence> = {
  id: 'verifier',
  title: 'Verifier',
  needsModel: true,
  schema: verifierEvidenceSchema,
  async run(candidate, proof) {
    const { options, change, repository, checkRunner } = candidate;
    if (!options.verifier) throw new Error('The verifier was asked with no claim to judge.');
    const comparisons: OutputComparison[] = [];
    const verdict = await verify(options.verifier, {
      intent: change.intent,
      baseline: options.baseline,
      proof,
      diff: await repository.diff(change.base, change.head),
      tools: verifierTools(candidate, comparisons),
      signal: checkRunner.limits.signal,
    }).finally(() => candidate.trials.checkouts.endTurn());
    const judged = judgedWitness(candidate, proof, verdict);
    return {
      outcome: verdict.decision === 'accept' ? 'passed' : 'failed',
      code: verdict.decision,
      note: verdict.reason,
      verdict,
      evidence: { comparisons },
      witnesses: judged?.witnesses,
      revises: judged && { gate: witnessGate.id, finding: judged },
    };
  },
  render: renderVerifier,
};

/** The witness gate's finding, once the verifier has answered what no run could. */
function judgedWitness(
  candidate: Candidate,
  { witnesses = [], gates }: Proof,
  { decision, witnessRunsChange = true }: Verdict,
): Finding | undefined {
  if (!needsJudgement(witnesses) || (decision !== 'accept' && witnessRunsChange)) return undefined;
  if (!witnessRunsChange)
    return withoutWitness(
      candidate,
      `The verifier did not find that ${listSome(namesOf(witnesses), 3)} runs the change.`,
    );
  const judged = witnesses.map((witness): Witness => ({ ...witness, runsChange: 'judged' }));
  const detail = gates.find(({ gate }) => gate === witnessGate.id)?.detail;
  return { outcome: 'passed', note: describeWitnesses(judged), detail, witnesses: judged };
}
