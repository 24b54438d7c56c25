import { type Baseline } from '../../goal/state/checks.ts';
import { branchVerdict, completionOf, hasFailed, needsApproval, type Proof } from '../../goal/state/proof/evidence.ts';
import { fenced, inline } from '../escape.ts';
import { witnessSentence } from '../witness.ts';
import { details, page, titled } from './layout.ts';
import { checksTable, fixedTests, gateList, oldCodeDetails } from './proof.ts';
import { gaps } from './review.ts';
import { commitLink, type Site } from './site.ts';

export function branchHeadline(proof: Proof): string {
  const held = proof.gates.filter(needsApproval);
  return {
    failed: '❌ Not proven',
    held: held.every(({ gate }) => gate === 'witness')
      ? '✋ No witness, and `require: proof` asks for one'
      : held.some(({ gate }) => gate === 'tests' || gate === 'machinery')
        ? '✋ Changes what the tests expect'
        : '✋ Needs approval',
    passed: {
      proven: '✅ Proven',
      checked: '☑️ Checked, with no witness',
      approved: '✅ Passes, with the approved exception',
    }[completionOf(proof)],
    skipped: '➖ No check is set or detected',
  }[branchVerdict(proof)];
}

/** The answer to `check`: the gates that need no model, on someone's pull request. */
export function checkReport(proof: Proof, baseline: Baseline, site: Site): string {
  const faults = proof.gates.filter(({ outcome }) => outcome === 'failed' || outcome === 'held');
  const sentence = witnessSentence(proof);
  return page(
    `### ${branchHeadline(proof)}`,
    sentence && inline(sentence, 1000),
    `${commitLink(proof.commit, site)} against ${commitLink(baseline.commit, site)}. No model was asked whether the change does what it should.`,
    checksTable(baseline, proof.checks, true),
    !hasFailed(proof) && titled('What was not shown', ...gaps(proof, undefined)),
    fixedTests(proof),
    oldCodeDetails(proof),
    gateList(proof),
    ...faults.map(({ detail }) => detail && details('What fails', fenced(detail, 8000))),
  );
}
