import { styleText } from 'node:util';
import type { Stop } from '../../goal/state/notice.ts';
import { placeOf } from '../../goal/state/proof/findings.ts';
import type { Report } from '../../goal/state/review.ts';
import { describeDifference } from '../../proof/gates/verifier/evidence.ts';
import { describeEarlyEnd, reviewHeadline, reviewLead, shownDifferences } from '../review.ts';
import { forTerminal, indented, oneLine, paragraphs } from './text.ts';

export function reviewReport(report: Report | undefined, stop: Stop): string {
  const why = describeEarlyEnd(stop);
  const earlyEnd = paragraphs(why && forTerminal(why), stop.output && indented(stop.output));
  if (!report) return paragraphs(styleText('bold', '⏸️ Review: nothing was checked'), earlyEnd);
  const { commit, base, failure, findings, sections } = report;
  const differences = { title: 'What behaves differently', notes: shownDifferences(report).map(describeDifference) };
  return paragraphs(
    [
      styleText('bold', reviewHeadline(report, stop)),
      `${commit.slice(0, 7)} against ${base.slice(0, 7)}. ${oneLine(reviewLead(report), 2500)}`,
    ],
    earlyEnd,
    failure && [oneLine(failure.note, 1000), indented(failure.detail ?? '')],
    ...findings.map(findingLines),
    ...[differences, ...sections].map(
      ({ title, notes }) => notes.length > 0 && [`${title}:`, ...notes.map((note) => `- ${oneLine(note, 900)}`)],
    ),
  );
}

function findingLines(finding: Report['findings'][number]): string[] {
  const { label, text, reproduction, suggestion } = finding;
  const parts = Object.entries({
    Command: reproduction?.command,
    [`Before the change, where it ${reproduction?.isRegression ? 'passes' : 'fails too'}`]: reproduction?.output.before,
    'With the change': reproduction?.output.after,
    'With these lines instead, the command passes and no check does worse': suggestion,
  });
  return [
    oneLine([label, placeOf(finding), text].filter(Boolean).join(': '), 1000),
    ...parts.flatMap(([title, part]) => (part === undefined ? [] : [`  ${title}:`, indented(part)])),
  ];
}
