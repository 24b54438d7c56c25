import type { Stop } from '../goal/state/notice.ts';
import type { Report } from '../goal/state/review.ts';
import { type Consequence, reasons } from '../lib/errors/reasons.ts';
import { count } from '../lib/text/clip.ts';

const MOST_ASKED = 2;

export function reviewHeadline(report: Report, stop: Stop): string {
  const { findings, unfixed, failure, sections, differences, since } = report;
  const faults = [
    findings.length > 0 && `${count(findings.length, since ? 'new fault' : 'fault')} reproduced`,
    unfixed.length > 0 && `${count(unfixed.length, 'earlier fault')} not fixed`,
    failure && 'the checks fail',
  ].filter(Boolean);
  if (faults.length > 0) return `❌ Review: ${faults.join(', ')}`;
  if (stop.reason !== 'reviewed') return '⏸️ Review: not finished';
  const hasNotes = sections.length > 0 || differences.some(({ isAsked }) => isAsked === false);
  if (hasNotes) return '💬 Review: no fault reproduced, with notes';
  return `${report.outcome === 'passed' ? '✅' : '☑️'} Review: nothing ${since ? 'new ' : ''}to report`;
}

/** The sentences on the earlier findings, and on what was tried. */
export function reviewLead({ fixed, unfixed, summary }: Report): string {
  const earlier = Object.entries({ Fixed: fixed, 'Not fixed': unfixed }).filter(([, labels]) => labels.length > 0);
  return [...earlier.map(([word, labels]) => `${word}: ${labels.join(', ')}.`), summary].join(' ');
}

/** Differences that were asked for are no news by themselves, and a row that a finding shows is not repeated. */
export function shownDifferences({ differences, findings, failure, sections }: Report): Report['differences'] {
  const shown = findings.map(({ reproduction }) => reproduction?.output.after).join('\n');
  const asked = differences.filter(({ isAsked }) => isAsked);
  const unasked = differences.filter(({ isAsked, input }) => !isAsked && !(input && shown.includes(`${input} => `)));
  const hasNews = failure || findings.length + sections.length + unasked.length > 0;
  return hasNews ? [...unasked, ...asked.slice(0, MOST_ASKED)] : [];
}

/** Why a review ended early. */
export function describeEarlyEnd({ reason, detail }: Stop): string | undefined {
  const { title, headline }: Consequence = reasons[reason];
  return reason === 'reviewed' ? undefined : `The review ended early. ${title ?? headline}. ${detail}`.trim();
}
