import { verify } from '../../../agents/verifier/verify.ts';
import { describeFinding, failingIn } from '../../../goal/state/proof/findings.ts';
import { listSome } from '../../../lib/text/clip.ts';
import type { Gate } from '../gate.ts';
import { witnessGate } from '../witness/index.ts';
import { type Comparison, failsAlike } from './comparison.ts';
import { evidenceOf, renderVerifier, type VerifierEvidence, verifierEvidenceSchema } from './evidence.ts';
import { detailOf, findingsAfter } from './findings.ts';
import { keepPictures } from './pictures.ts';
import { filesCutFrom, subjectOf } from './subject.ts';
import { verifierTools } from './tools.ts';
import { revisedWitness } from './witness.ts';

/** A second model, in a context of its own, accepts the worker's claim and reproduces no fault in the change. */
export const verifierGate: Gate<VerifierEvidence> = {
  id: 'verifier',
  title: 'Verifier',
  needsModel: true,
  schema: verifierEvidenceSchema,
  async run(candidate, proof) {
    const { options, checkRunner } = candidate;
    if (!options.verifier) throw new Error('The verifier was asked with no claim to judge.');
    const subject = await subjectOf(candidate, proof);
    const comparisons: Comparison[] = [];
    const review = await verify(options.verifier, subject, {
      tools: verifierTools(candidate, comparisons),
      comparisons,
      hasTried: () => comparisons.some((comparison) => !failsAlike(comparison)),
      signal: checkRunner.limits.signal,
    }).finally(() => candidate.trials.checkouts.endTurn());

    const findings = await findingsAfter(candidate, subject.findings, review, comparisons);
    const reproduced = failingIn(findings.slice(0, findings.length - subject.findings.length));
    const verdict = reproduced.length > 0 ? { ...review.verdict, decision: 'reject' as const } : review.verdict;
    const witnessed = await revisedWitness(candidate, proof, { ...review, verdict }, comparisons);
    const pictures = await keepPictures(candidate, comparisons, review.witness);
    const cutFiles = listSome(filesCutFrom(review.brief ?? '', subject.diffs), 5) || undefined;
    return {
      outcome: verdict.decision === 'accept' ? 'passed' : 'failed',
      code: reproduced.length > 0 ? 'reproduced' : verdict.decision,
      note: [...reproduced.map((finding) => `Reproduced ${describeFinding(finding)}`), verdict.reason].join('\n'),
      detail: detailOf(reproduced) || undefined,
      verdict,
      findings: findings.length > 0 ? findings : undefined,
      evidence: { ...evidenceOf(review, comparisons), pictures, cutFiles },
      witnesses: witnessed?.witnesses,
      revises: witnessed && { gate: witnessGate.id, finding: witnessed },
    };
  },
  render: renderVerifier,
};
