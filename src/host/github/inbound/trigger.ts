import { PROBE_ID } from '../../../goal/state/goal-id.ts';
import type { LineComment, Review } from '../api/pulls.ts';
import { mayHaveFailed } from '../api/runs.ts';
import type { Account, Comment, Issue } from '../api/threads.ts';

/** An issue or a pull request, as an event shows it. */
export interface Thread {
  number: number;
  isPull: boolean;
  body?: string | null;
}

export interface CiRun {
  id: number;
  name: string;
  run_attempt?: number;
  workflow_id: number;
  path?: string;
  head_sha: string;
  head_branch: string;
  conclusion: string | null;
}

/** The event that started this job. Its payload shows the text as it stood then, whatever was edited since. */
export type Trigger =
  | { kind: 'comment'; issue: Issue; comment: Comment }
  | { kind: 'label'; issue: Issue; label: string; sender: Account; at: string }
  /** A review was submitted, or one line comment of it was posted. */
  | { kind: 'review'; issue: Issue; review?: Review; line?: LineComment; branch: string; labels: string[] }
  /** Something was closed, unlabelled or reviewed. The inbox finds out what. */
  | { kind: 'activity'; thread: Thread; label?: string }
  | { kind: 'ci'; run: CiRun }
  | { kind: 'objective'; text: string; name: string; sender: Account; thread?: Issue }
  | { kind: 'carry_on'; goal: string }
  | { kind: 'sweep' };

interface Payload {
  action?: string;
  issue?: Issue & { updated_at: string };
  comment?: LineComment;
  review?: Review;
  label?: { name: string };
  pull_request?: Issue &
    Partial<Record<'head' | 'base', { ref: string; repo: { id: number } | null }>> & { labels?: { name: string }[] };
  workflow_run?: CiRun;
  sender?: Account;
}

/** The inputs that say what a job is for. */
export type Purpose = Record<'goal' | 'objective' | 'name', string>;

export function readTrigger(
  eventName: string,
  payload: object,
  { goal, objective, name }: Purpose,
): Trigger | undefined {
  const {
    action,
    issue,
    comment,
    review,
    label,
    pull_request: pull,
    workflow_run: run,
    sender = null,
  } = payload as Payload;
  if (goal === PROBE_ID) return undefined;
  if (goal !== '') return { kind: 'carry_on', goal };
  if (eventName === 'issue_comment')
    return action === 'created' && issue && comment ? { kind: 'comment', issue, comment } : undefined;

  const subject = issue ?? (pull && { ...pull, pull_request: {} });
  const hasEnded = /^(?:issues|pull_request)$/.test(eventName) && (action === 'closed' || action === 'unlabeled');
  if (subject && hasEnded) return { kind: 'activity', thread: threadOf(subject), label: label?.name };
  const isLineComment = eventName === 'pull_request_review_comment' && objective === '' && name === '';
  if (subject && pull && (isLineComment || eventName === 'pull_request_review')) {
    // A fork's review events have a token that cannot answer.
    const isNew = (action === 'submitted' || action === 'created') && pull.head?.repo?.id === pull.base?.repo?.id;
    const [branch, labels] = [pull.head?.ref ?? '', pull.labels?.map((known) => known.name) ?? []];
    if (isNew) return { kind: 'review', issue: subject, review, line: comment, branch, labels };
    return isLineComment ? undefined : { kind: 'activity', thread: threadOf(subject) };
  }

  if (objective !== '' || name !== '') return { kind: 'objective', text: objective, name, sender, thread: subject };
  if (eventName === 'schedule' || eventName === 'workflow_dispatch') return { kind: 'sweep' };
  if (eventName === 'workflow_run') return run && mayHaveFailed(run.conclusion) ? { kind: 'ci', run } : undefined;
  const isLabelled = eventName === 'issues' && action === 'labeled';
  return isLabelled && issue && label
    ? { kind: 'label', issue, label: label.name, sender, at: issue.updated_at }
    : undefined;
}

export function threadOf({ number, pull_request, body }: Issue): Thread {
  return { number, isPull: pull_request !== undefined, body };
}

export function isSameLabel(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}
