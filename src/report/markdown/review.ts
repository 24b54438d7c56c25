import type { Goal } from '../../goal/state/goal.ts';
import type { Stop } from '../../goal/state/notice.ts';
import { placeOf } from '../../goal/state/proof/findings.ts';
import type { Report } from '../../goal/state/review.ts';
import { code, fenced, inline } from '../../lib/markdown/escape.ts';
import { type Block, details, list, page, titled } from '../../lib/markdown/layout.ts';
import { differenceTable } from '../../proof/gates/verifier/evidence.ts';
import { describeEarlyEnd, reviewHeadline, reviewLead, shownDifferences } from '../review.ts';
import { commitLink, type Site, withCommand } from './site.ts';
import { spendLine } from './spend.ts';

type Finding = Report['findings'][number];

/** A command that is longer than this is folded. */
const LINES_IN_VIEW = 12;

/** The review's body, with the findings that have no line comment. */
export function reviewBody(goal: Goal, report: Report, stop: Stop, site: Site): string {
  const { commit, base, failure, findings, sections } = report;
  const inBody = findings.filter(({ isInDiff }) => !isInDiff);
  return page(
    `### ${reviewHeadline(report, stop)}`,
    inline(reviewLead(report), 2500),
    earlyEnd(stop, site),
    failure && inline(failure.note, 1000),
    failure?.detail && details('What fails', fenced(failure.detail, 6000)),
    ...inBody.map((finding) => findingText(finding, 40_000 / inBody.length)),
    differenceTable(shownDifferences(report)),
    ...sections.map(({ title, notes }) => titled(title, list(notes.map((note) => inline(note, 900))))),
    footer(goal, site, `${commitLink(commit, site)} against ${commitLink(base, site)} · `),
  );
}

/** For a review that stopped before it had any result. */
export function unstartedReview(goal: Goal, stop: Stop, site: Site): string {
  return page('### ⏸️ Review: nothing was checked', earlyEnd(stop, site), footer(goal, site));
}

/** The job's summary, which has every finding in full. */
export function reviewSummary(goal: Goal, site: Site): string {
  const { stop, review } = goal;
  const report = review?.result?.report;
  if (!stop) return 'Another run carries the review on.';
  return report ? reviewBody(goal, withoutLineComments(report), stop, site) : unstartedReview(goal, stop, site);
}

export function withoutLineComments(report: Report): Report {
  return { ...report, findings: report.findings.map((finding) => ({ ...finding, isInDiff: false })) };
}

/** On a fork's pull request, a reply under the comment starts no job. */
export function findingComment(finding: Finding, site: Site, isOnFork = false): string {
  const offer = isOnFork
    ? 'For a patch, a maintainer can post `/goal <what to fix>` as an ordinary comment.'
    : 'Reply `/goal fix this` to have it fixed, or `/goal approve` if it is meant.';
  const advice = site.onlyReviews
    ? 'A maintainer can comment `/goal review` once it is fixed, or `/goal approve` if it is meant.'
    : offer;
  return page(findingText(finding, 20_000), `<sub>${withCommand(advice, site)}</sub>`);
}

/** GitHub can apply a suggestion only from a comment on its lines. `fenced` gives no other text that power. */
function findingText(finding: Finding, room: number): string {
  const { label, text, reproduction, suggestion, isInDiff } = finding;
  if (!reproduction) return '';
  const { command, output, isRegression } = reproduction;
  const place = !isInDiff && placeOf(finding);
  const script = fenced(command, room * 0.6, 'sh');
  return page(
    `**${label}: ${isRegression ? 'Regression' : 'Fault'}**${place ? ` in ${code(place)}` : ''}. ${inline(text, 700)}`,
    command.split('\n').length > LINES_IN_VIEW ? details('The command that shows it', script) : script,
    `Before the change, where it ${isRegression ? 'passes' : 'fails too'}:`,
    fenced(output.before, room * 0.1),
    'With the change:',
    fenced(output.after, room * 0.1),
    suggestion !== undefined &&
      `With these lines ${place ? `in place of ${code(place)}` : 'instead'}, the command passes and no check does worse:`,
    suggestion !== undefined && fenced(suggestion).replace('text', isInDiff ? 'suggestion' : 'text'),
  );
}

function earlyEnd(stop: Stop, site: Site): Block {
  const why = describeEarlyEnd(stop);
  const next =
    stop.reason === 'repository_budget'
      ? 'The schedule starts it again when there is room.'
      : `\`/goal review\` starts it again${stop.reason.startsWith('max_') ? ', and a `Budget:` line gives it more' : ''}.`;
  return why && page(`${inline(why, 1500)} ${withCommand(next, site)}`, stop.output && fenced(stop.output));
}

function footer(goal: Goal, site: Site, lead = ''): string {
  return `<sub>${lead}${spendLine(goal)} · [Log](${site.runUrl})</sub>`;
}
