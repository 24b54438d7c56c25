import type { Baseline } from '../../goal/state/checks.ts';
import {
  branchVerdict,
  completionOf,
  hasFailed,
  isObjection,
  needsApproval,
  type Proof,
} from '../../goal/state/proof/evidence.ts';
import { inline } from '../../lib/markdown/escape.ts';
import { page, titled } from '../../lib/markdown/layout.ts';
import { whyNoCheckRan } from '../../proof/gates/checks/index.ts';
import { witnessSentence } from '../../proof/gates/witness/index.ts';
import { renderAll, renderFinding } from '../../proof/gates/words.ts';
import { checksTable, foldedDetail, gaps, gateList } from './proof.ts';
import { commitLink, type Site } from './site.ts';

export function branchHeadline(proof: Proof): string {
  const held = proof.gates.filter(needsApproval).map((finding) => renderFinding(finding, proof).headline);
  return {
    failed: '❌ Not proven',
    held: `✋ ${held[0] ?? 'Needs approval'}`,
    passed: {
      proven: '✅ Proven',
      checked: '☑️ Checked, with no proof that it works',
      approved: '✅ Passes, with the approved exception',
    }[completionOf(proof)],
    skipped: `➖ ${whyNoCheckRan(proof)}`,
  }[branchVerdict(proof)];
}

/** The answer to `check`: the gates that need no model, on someone's pull request. */
export function checkReport(proof: Proof, baseline: Baseline, site: Site): string {
  const faults = proof.gates.filter(isObjection);
  const sentence = witnessSentence(proof);
  return page(
    `### ${branchHeadline(proof)}`,
    sentence && inline(sentence, 1000),
    `${commitLink(proof.commit, site)} against ${commitLink(baseline.commit, site)}. No model was asked whether the change does what it should.`,
    checksTable(baseline, proof.checks, true),
    !hasFailed(proof) && titled('What was not shown', ...gaps(proof, undefined)),
    ...renderAll(proof, 'results'),
    ...renderAll(proof, 'section'),
    gateList(proof),
    ...faults.map((finding) => foldedDetail(finding, proof)),
  );
}
