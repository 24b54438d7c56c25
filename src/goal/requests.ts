import { clipMiddle } from '../text/clip.ts';
import type { ChangeRequest, Goal } from './goal.ts';
import { answer, type Notice, type NoticeContent } from './notice.ts';
import type { Proof } from './proof/evidence.ts';
import { transition } from './transition.ts';
import type { Turn } from './turn.ts';

export const MOST_REPAIRS = 3;
const LONGEST_LIST = 48_000;

/** A review, a failed CI run or a conflict gives a goal more to do. */
export interface Reopening {
  kind: 'reopen';
  cause: 'person' | 'bot' | 'ci' | 'conflict';
  /** Completes "Reopened for". */
  why: string;
  requests: Pick<ChangeRequest, 'text' | 'place'>[];
}

/** The requests are kept even where the goal stays stopped, so that `resume` finds them. */
export function reopen(goal: Goal, { cause, why, requests }: Reopening, at: string): [Goal, NoticeContent?] {
  if (goal.status === 'cleared') return [goal];
  const added = requests.map(
    (request, index): ChangeRequest => ({ ...request, label: `R${goal.requests.length + index + 1}`, state: 'new' }),
  );
  const noted = {
    ...goal,
    requests: [...goal.requests, ...added],
    repairs: goal.repairs + Number(cause === 'ci' && goal.status === 'complete'),
  };
  const reopened = transition(noted, { type: 'reopen', byPerson: cause === 'person' });
  if (reopened !== noted) {
    const inbox = goal.status === 'complete' ? { ...goal.inbox, activeSince: at } : goal.inbox;
    return [{ ...reopened, inbox }, answer(`Reopened for ${why}. It will be proven afresh, within the same budget.`)];
  }
  const isWaiting = goal.status !== 'active' && cause === 'person';
  return [noted, isWaiting ? answer(`The goal is stopped, so ${why} waits for \`/goal resume\`.`) : undefined];
}

export function withState(
  requests: readonly ChangeRequest[],
  labels: readonly string[],
  state: ChangeRequest['state'],
): ChangeRequest[] {
  return requests.map((request) => (labels.includes(request.label) ? { ...request, state } : request));
}

/** Each gets an equal share of the space, so that none is left out. */
export function listRequests(requests: readonly ChangeRequest[], limit = LONGEST_LIST): string {
  const each = Math.max(300, Math.floor(Math.min(limit, LONGEST_LIST) / requests.length));
  return requests.map(({ label, text }) => `${label}: ${clipMiddle(text, each)}`).join('\n\n');
}

const LABELS = /((?:\bR\d+(?:,|\/| and|, and)? ?)+)[*)]* ?[:：–—-]\**/;

/** The latest thing that the worker's summaries say of a request: what follows its label, up to the next label. */
function accountOf({ label }: ChangeRequest, journal: readonly Turn[]): string | undefined {
  const parts = journal.flatMap(({ summary }) => summary.split(LABELS).slice(1));
  const at = parts.findLastIndex((part, index) => index % 2 === 0 && part.split(/\W+/).includes(label));
  const [account] = at < 0 ? [] : (parts[at + 1] ?? '').trim().split(/\n\s*\n/);
  return account?.replace(/\s[\s*(-]{0,8}$/, '').trim() || undefined;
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
    const reply = {
      comment: place.comment,
      path: place.path,
      commit,
      hasChanged: changed.includes(label),
      account,
      evidence,
    };
    return [{ key: `${origin}/${label}`, thread: place.pull, kind: 'reply', reply }];
  });
}
