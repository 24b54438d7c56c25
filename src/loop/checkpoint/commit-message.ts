import type { Goal } from '../../goal/state/goal.ts';
import { latestWith } from '../../goal/state/turn.ts';
import { plainLine, withOwnIssue } from '../../lib/markdown/escape.ts';
import { printable } from '../../lib/markdown/inert.ts';
import { clip } from '../../lib/text/clip.ts';

const LONGEST_SUBJECT = 72;
const CONVENTIONAL = /^(?:build|chore|ci|deps|docs|feat|fix|perf|refactor|revert|style|test)(?:\([^)]*\))?!?: \S/;
/** Who made a commit is not the worker's to say. */
const OWN_TRAILER = /^(?:signed-off-by|co-authored-by): |^Goal: \S+, turn \d/i;

/** A request's label, such as R1, is known only to the worker. */
const LABELLED = /^\W*R\d+(?:(?:,| and|, and) R\d+)*\W*:\W*/;

function withoutLabel(subject: string): string {
  if (!LABELLED.test(subject)) return subject;
  const rest = subject.replace(LABELLED, '');
  return rest.split(' ').length > 2 && !/\bR\d+:/.test(rest) ? rest : 'Address review comments';
}

function isConventional(subject: string): boolean {
  return CONVENTIONAL.test(subject);
}

export function hasSignOff(words: string): boolean {
  return /^signed-off-by: /im.test(words);
}

/** The worker's words as a commit message: its lines are kept, and GitHub acts on none of them. */
export function commitMessage(goal: Goal, words: string, people: { coAuthor?: string; signOff?: string }): string {
  const [subject = '', ...rest] = clip(printable(words), 6000)
    .split('\n')
    .filter((line) => !OWN_TRAILER.test(line.trim()))
    .map((line) => line.trim() && /^ {0,8}/.exec(line)?.[0] + plainLine(line, 2000))
    .join('\n')
    .trim()
    .split('\n');
  const text = [
    withoutLabel(subject) || plainLine(goal.contract.title, LONGEST_SUBJECT),
    rest.join('\n').replace(/^\n+/, ''),
  ];
  const trailers = [
    `Goal: ${goal.id}, turn ${goal.spent.turns}`,
    people.coAuthor && `Co-authored-by: ${people.coAuthor}`,
    people.signOff && `Signed-off-by: ${people.signOff}`,
  ];
  const parts = [
    // Only the pull request closes the issue, since a later turn may leave work out and a commit cannot be reworded.
    ...text.map((part) => withOwnIssue(part, goal.thread, false)),
    trailers.filter(Boolean).join('\n'),
  ];
  return `${parts.filter(Boolean).join('\n\n')}\n`;
}

/** Words for a commit that the worker gave no message for. `recent` are the repository's own subjects. */
export function wordsFromSummary(summary: string, title: string, recent: readonly string[]): string {
  const body = clip(summary.replace(/\s+/g, ' ').trim(), 1500);
  const sentence = withoutLabel(body.split(/(?<=\.) /)[0] ?? '');
  // "Done." names no change.
  const fits = !/^[a-z.!]*$/i.test(sentence) && sentence.length <= LONGEST_SUBJECT;
  const subject = fits ? sentence.replace(/\.$/, '') : clip(title, LONGEST_SUBJECT);
  const needsType = recent.filter(isConventional).length > recent.length / 2 && !isConventional(subject);
  return [
    needsType
      ? clip(`chore: ${subject.replace(/^\p{Lu}(?=\p{Ll})/u, (first) => first.toLowerCase())}`, LONGEST_SUBJECT)
      : subject,
    body.replace(/\.$/, '') !== subject && body,
  ]
    .filter(Boolean)
    .join('\n\n');
}

/** The worker's title, or else its first conventional subject, or else the goal's title. */
export function pullRequestTitle(goal: Goal): string {
  const subject = goal.journal.find((turn) => isConventional(turn.subject ?? ''))?.subject;
  const workers = plainLine(latestWith(goal, 'title')?.title ?? subject ?? '', 200);
  if (workers) return withOwnIssue(workers, goal.thread, false);
  const title = plainLine(goal.contract.title, 200) || 'Goal';
  return /^\p{Ll}+ /u.test(title) ? title.charAt(0).toUpperCase() + title.slice(1) : title;
}
