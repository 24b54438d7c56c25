import type { Comparison } from '../../goal/proof/evidence.ts';
import { verifierTools } from '../verifier/tools.ts';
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
    const diff = await candidate.repository.diff(candidate.baseline.commit, candidate.commit);
    const comparisons: Comparison[] = [];
    const tools = verifierTools(candidate, comparisons);
    const verdict = await verify(verifier, { proof, diff, tools, signal: candidate.checkRunner.limits.signal });
    return {
      outcome: verdict.decision === 'accept' ? 'passed' : 'failed',
      note: verdict.reason,
      evidence: { verdict, comparisons },
    };
  },
};
