import type { Goal } from '../../goal/goal.ts';
import { type Baseline, branchVerdict, completionOf, hasFailed, type Proof } from '../../goal/proof/evidence.ts';
import { describeWitness } from '../../goal/proof/witness.ts';
import { clip } from '../../text/clip.ts';
import { fenced, inline, plainLine, quote } from '../escape.ts';
import { headline } from '../status.ts';
import { witnessSentence } from '../witness.ts';
import { metricCharts } from './chart.ts';
import { details, page, titled } from './layout.ts';
import { checksTable, criteriaList, exceptions, fixedTests, gateList, oldCodeDetails } from './proof.ts';
import { leftToCi } from './recipe.ts';
import { comparisonDetails, furtherEvidence, gaps } from './review.ts';
import { cardUrl, commitLink, type Site } from './site.ts';
import { spendLine } from './spend.ts';
import { caveats, lead, nextStep } from './status.ts';
import { storyList } from './stories.ts';

const SUMMARY_IN_VIEW = 500;

export function pullRequestTitle({ contract }: Goal): string {
  const title = plainLine(contract.title, 200) || 'Goal';
  return /^\p{Ll}+ /u.test(title) ? title.charAt(0).toUpperCase() + title.slice(1) : title;
}

export function pullRequestBody(goal: Goal, site: Site): string {
  const { proof, thread, status } = goal;
  const url = cardUrl(goal, site);
  const toCard = url ? `[Live card](${url})` : '';
  const objective = details('The goal', quote(goal.contract.text, 6000));
  // While work goes on the body stays the same, so that a turn costs no call for it.
  if (status === 'active') return page('### 🔄 In progress, not proven yet', `For #${thread}. ${toCard}`, objective);

  const isComplete = status === 'complete';
  const summary = goal.journal.findLast((turn) => turn.summary)?.summary;
  const opening = firstLines(summary ?? '');
  return page(
    `### ${headline(goal)}`,
    lead(goal),
    isComplete && proof
      ? `Closes #${thread}. The evidence below is for ${commitLink(proof.commit, site)} and no other commit.`
      : `For #${thread}. Not proven.`,
    !isComplete && nextStep(goal, site),
    caveats(goal, site),
    titled(
      'What changed',
      summary && quote(opening, 1000),
      summary &&
        summary !== opening &&
        details("The rest of the worker's summary", quote(summary.slice(opening.length), 4000)),
      storyList(goal),
    ),
    titled(
      isComplete && proof?.witnesses?.length ? 'What shows that it works' : 'What was run',
      checksTable(goal.work.baseline, proof?.checks ?? goal.checks, true),
      ...metricCharts(goal),
      proof && furtherEvidence(proof),
    ),
    proof &&
      (titled('What was not shown', ...gaps(proof, goal.work.plan?.recipe)) ||
        (isComplete &&
          !proof.approvedBy &&
          titled('What was not shown', 'Goalkeeper found no gap. It sees only what the checks can see.'))),
    ...exceptions(goal),
    proof && comparisonDetails(proof),
    proof && oldCodeDetails(proof),
    proof && details('Gates and requirements', gateList(proof), fixedTests(proof), criteriaList(proof)),
    goal.work.plan && details('Left to CI, and not run here', leftToCi(goal.work.plan.recipe)),
    objective,
    `<sub>${spendLine(goal)}${toCard && ` · ${toCard}`}</sub>`,
  );
}

/** The whole lines or sentences at the start of a text that fit a first screen. */
function firstLines(text: string): string {
  return text.length <= SUMMARY_IN_VIEW
    ? text
    : (/^.*(?:[.。]\s|\n)/s.exec(text.slice(0, SUMMARY_IN_VIEW))?.[0] ?? text.slice(0, SUMMARY_IN_VIEW));
}

export function branchHeadline(proof: Proof): string {
  const held = proof.gates.filter(({ outcome }) => outcome === 'held');
  return {
    failed: '❌ Not proven',
    held: held.every(({ gate }) => gate === 'witness')
      ? '✋ No witness, and `require: proof` asks for one'
      : held.some(({ gate }) => gate === 'tests' || gate === 'machinery')
        ? '✋ Changes what the tests expect'
        : '✋ Needs approval',
    passed: completionOf(proof) === 'proven' ? '✅ Proven' : '☑️ Checked, with no witness',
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

/** GitHub takes 140 characters here, and none from outside the basic plane. */
export function proofStatus(goal: Goal): string {
  return clip(plainLine(statusText(goal), 140).replace(/[\u{10000}-\u{10ffff}]/gu, '?'), 140);
}

function statusText({ proof, work: { plan } }: Goal): string {
  const [witness] = proof?.witnesses ?? [];
  if (proof?.approvedBy) return `Exception approved by ${proof.approvedBy}; the other gates passed`;
  if (witness) return `Proven: ${describeWitness(witness, 60)}`;
  if (plan?.checks.length === 0) return 'Judged by the verifier alone: there are no checks';
  return 'Checked: nothing broke, and nothing shows that the change works';
}

export function commitMessage(goal: Goal, summary: string, coAuthor: string | undefined): string {
  const body = plainLine(summary, 1500);
  const [sentence = ''] = body.split(/(?<=\.) /);
  const subject =
    sentence.length > 0 && sentence.length <= 72 ? sentence.replace(/\.$/, '') : plainLine(pullRequestTitle(goal), 72);
  const trailers = [`Goal: ${goal.id}, turn ${goal.spent.turns}`, ...(coAuthor ? [`Co-authored-by: ${coAuthor}`] : [])];
  return `${[subject, body.replace(/\.$/, '') !== subject && body, trailers.join('\n')].filter(Boolean).join('\n\n')}\n`;
}
