import { clipMiddle } from '../../lib/text/clip.ts';
import { type ChangeRequest, type Goal, isAnswered } from './goal.ts';
import { answer, type NoticeContent } from './notice.ts';
import { type VerifierFinding, withReviewed } from './proof/findings.ts';
import { transition } from './transition.ts';

export const MOST_REPAIRS = 3;
const LONGEST_LIST = 48_000;

/** A review, a failed CI run or a conflict gives a goal more to do. */
export interface Reopening {
  kind: 'reopen';
  cause: 'person' | 'bot' | 'ci' | 'base';
  /** Completes "Reopened for". */
  why: string;
  /** `finding` is what a review reproduced in the request's thread. It binds the work. */
  requests: (Pick<ChangeRequest, 'text' | 'place'> & { finding?: VerifierFinding })[];
}

/** The requests are kept even where the goal stays stopped, so that `resume` finds them. */
export function reopen(goal: Goal, { cause, why, requests }: Reopening, at: string): [Goal, NoticeContent?] {
  if (goal.status === 'cleared' || isAnswered(goal)) return [goal];
  const added = requests.map(
    ({ text, place }, index): ChangeRequest => ({
      text,
      place,
      label: `R${goal.requests.length + index + 1}`,
      state: 'new',
    }),
  );
  const reviewed = requests.flatMap(({ finding }) => finding ?? []);
  const noted = {
    ...goal,
    findings: withReviewed(goal.findings, reviewed),
    requests: [...goal.requests, ...added],
    repairs: goal.repairs + Number(cause === 'ci' && goal.status === 'complete'),
  };
  const title = cause === 'base' ? undefined : why.charAt(0).toUpperCase() + why.slice(1);
  const reopened = transition(noted, { type: 'reopen', byPerson: cause === 'person', title });
  if (reopened !== noted) {
    const inbox = goal.status === 'complete' ? { ...goal.inbox, activeSince: at } : goal.inbox;
    return [
      { ...reopened, inbox },
      answer(`Reopened for ${why}. The new work will be proven, within the same budget.`),
    ];
  }
  const isWaiting = goal.status !== 'active' && cause === 'person';
  return [noted, isWaiting ? answer(`The goal is stopped, so ${why} waits for \`/goal resume\`.`) : undefined];
}

export function openRequests({ requests }: Goal): ChangeRequest[] {
  return requests.filter(({ state }) => state === 'new' || state === 'delivered');
}

/** A person resolved these review threads, so what they asked for is no longer part of the goal. */
export function withdraw(goal: Goal, threads: readonly number[]): Goal {
  const dropped = openRequests(goal).filter(({ place }) => place && threads.includes(place.comment));
  const notes = dropped
    .filter(({ state }) => state === 'delivered')
    .map(({ label }) => `A maintainer resolved ${label}, so it is no longer asked for.`);
  const labels = dropped.map(({ label }) => label);
  return { ...goal, requests: withState(goal.requests, labels, 'withdrawn'), feedback: [...goal.feedback, ...notes] };
}

export function withState(
  requests: readonly ChangeRequest[],
  labels: readonly string[],
  state: ChangeRequest['state'],
): ChangeRequest[] {
  return requests.map((request) =>
    labels.includes(request.label) && request.state !== 'withdrawn' ? { ...request, state } : request,
  );
}

/** Each request gets an equal share of the space, so that none is left out. */
export function listRequests(requests: readonly ChangeRequest[], limit = LONGEST_LIST): string {
  const each = Math.max(300, Math.floor(Math.min(limit, LONGEST_LIST) / requests.length));
  return requests.map(({ label, text }) => `${label}: ${clipMiddle(text, each)}`).join('\n\n');
}
