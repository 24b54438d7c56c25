import { verify } from '../verifier/verify.ts';
import type { Gate } from './gate.ts';

/** A second model, in a context of its own, accepts the worker's claim. */
export const verifierGate: Gate = {
  id: 'verifier',
  title: 'Verifier',
  needsModel: true,
  async run(candidate, proof) {
    const { verifier } = candidate.options;
    if (!verifier) throw new Error('The verifier was asked with no claim to judge.');
    const { checkout } = await candidate.checkout();
    await checkout.workTree.resetTo(candidate.commit);
    const diff = await candidate.repository.diff(candidate.baseline.commit, candidate.commit);
    const verdict = await verify(verifier, { proof, diff, checkout, limits: candidate.checkRunner.limits });
    return {
      outcome: verdict.decision === 'accept' ? 'passed' : 'failed',
      note: verdict.reason,
      evidence: { verdict },
    };
  },
};
