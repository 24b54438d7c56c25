import { verify } from '../../../agents/verifier/verify.ts';
import type { Comparison, Proof, Verdict } from '../../../goal/state/proof/evidence.ts';
import { describeWitnesses, needsJudgement } from '../../../goal/state/proof/witness.ts';
import { listSome } from '../../../lib/text/clip.ts';
import type { Candidate } from '../../candidate.ts';
import type { Finding, Gate } from '../gate.ts';
import { withoutWitness, witnessGate } from '../witness/index.ts';
import { verifierTools } from './tools.ts';

/** A second model, in a context of its own, accepts the worker's claim. */
export const verifierGate: Gate = {
  id: 'verifier',
  title: 'Verifier',
  needsModel: true,
  async run(candidate, proof) {
    const { options, change, repository, checkRunner } = candidate;
    if (!options.verifier) throw new Error('The verifier was asked with no claim to judge.');
    const comparisons: Comparison[] = [];
    const verdict = await verify(options.verifier, {
      intent: change.intent,
      baseline: options.baseline,
      proof,
      diff: await repository.diff(change.base, change.head),
      tools: verifierTools(candidate, comparisons),
      signal: checkRunner.limits.signal,
    }).finally(() => candidate.trials.checkouts.endTurn());
    const { revises, evidence } = judgedWitness(candidate, proof, verdict) ?? {};
    return {
      outcome: verdict.decision === 'accept' ? 'passed' : 'failed',
      note: verdict.reason,
      evidence: { ...evidence, verdict, comparisons },
      revises,
    };
  },
};

/** The witness gate's finding, once the verifier has answered what no run could. */
function judgedWitness(
  candidate: Candidate,
  { witnesses = [], gates }: Proof,
  { decision, witnessRunsChange = true }: Verdict,
): Pick<Finding, 'revises' | 'evidence'> | undefined {
  const found = gates.find(({ gate }) => gate === witnessGate.id);
  if (!found || !needsJudgement(witnesses) || (decision !== 'accept' && witnessRunsChange)) return undefined;
  if (witnessRunsChange) {
    const judged = witnesses.map((witness) => ({ ...witness, runsChange: 'judged' as const }));
    return { revises: { ...found, note: describeWitnesses(judged) }, evidence: { witnesses: judged } };
  }
  const { evidence, ...finding } = withoutWitness(
    candidate,
    `The verifier did not find that ${listSome(
      witnesses.map(({ name }) => name),
      3,
    )} runs the change.`,
  );
  return { revises: { ...found, ...finding, detail: undefined }, evidence };
}
