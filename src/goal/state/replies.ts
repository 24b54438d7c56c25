import type { ChangeRequest, Goal } from './goal.ts';
import type { Notice } from './notice.ts';
import type { Proof } from './proof/evidence.ts';
import type { Turn } from './turn.ts';

const LABELS = /((?:\bR\d+(?:,|\/| and|, and)? ?)+)[*)]* ?[:：–—-]\**/;
const DONE = /^\W*done\b/i;
const DECLINED =
  /^\W*no\b|\b(?:not|cannot|kept|keep(?:ing)?|left|leav(?:e|ing)|unchanged|declined?|skipped|disagree|out of scope|as is|no change|partly)\b|n['’]t\b|没有|沒有|不/i;

/** The latest thing that the worker's summaries say of a request: what follows its label, up to the next label. */
function accountOf({ label }: ChangeRequest, journal: readonly Turn[]): string | undefined {
  const parts = journal.flatMap(({ summary }) => summary.split(LABELS).slice(1));
  const at = parts.findLastIndex((part, index) => index % 2 === 0 && part.split(/\W+/).includes(label));
  const [account] = at < 0 ? [] : (parts[at + 1] ?? '').trim().split(/\n\s*\n/);
  return account?.replace(/\s[\s*(-]{0,8}$/, '').trim() || undefined;
}

/** A summary without what it says to single requests, which is posted in their threads. */
export function withoutAccounts(summary: string): string {
  const paragraphs = summary.split(/\n\s*\n/).map((text) => {
    const [before = '', label] = text.split(LABELS);
    return label ? before.replace(/[\s*(-]+$/, '') : text.trim();
  });
  return paragraphs.filter(Boolean).join('\n\n');
}

/** A thread is resolved only where git and the worker's words agree that the request was met. In doubt it stays open. */
function isMet({ isQuestion, place }: ChangeRequest, account: string, hasChanged: boolean, commit: string): boolean {
  if (isQuestion || place?.commit === commit) return false;
  return DONE.test(account) || (hasChanged && !DECLINED.test(account));
}

/** A reply for each review thread among `requests`. `changed` are the labels of those whose file has changed. */
export function repliesTo(
  requests: readonly ChangeRequest[],
  { origin, journal }: Goal,
  { commit, verdict }: Proof,
  changed: readonly string[],
): Notice[] {
  return requests.flatMap((request): Notice[] => {
    const { label, place } = request;
    if (!place) return [];
    const named = new RegExp(`\\b${label}\\b`, 'i');
    const evidence = verdict?.criteria?.find(({ requirement }) => named.test(requirement))?.evidence;
    const account = accountOf(request, journal) ?? (evidence ? '' : (journal.at(-1)?.summary ?? ''));
    const hasChanged = changed.includes(label);
    const reply = {
      comment: place.comment,
      path: place.path,
      commit,
      hasChanged,
      account,
      evidence,
      isMet: isMet(request, account, hasChanged, commit),
    };
    return [{ key: `${origin}/${label}`, thread: place.pull, kind: 'reply', reply }];
  });
}
