import type { components } from '@octokit/openapi-webhooks-types';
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

type Schemas = components['schemas'];
type Webhook<Name extends string> = Schemas[Extract<keyof Schemas, `webhook-${Name}`>];

interface Payloads {
  issue_comment: Webhook<`issue-comment-${string}`>;
  issues: Webhook<`issues-${'opened' | 'closed' | 'labeled' | 'unlabeled'}`>;
  pull_request: Webhook<`pull-request-${'opened' | 'closed' | 'labeled' | 'unlabeled'}`>;
  pull_request_target: Payloads['pull_request'];
  pull_request_review: Webhook<`pull-request-review-${'submitted' | 'dismissed'}`>;
  pull_request_review_comment: Webhook<`pull-request-review-comment-${string}`>;
  workflow_run: Webhook<'workflow-run-completed'>;
}

interface Event {
  name: string;
  payload: { sender?: Account };
}

function isEvent<Name extends keyof Payloads>(
  event: Event,
  ...names: Name[]
): event is { name: Name; payload: Payloads[Name] } {
  return names.some((name) => name === event.name);
}

export type CiRun = Payloads['workflow_run']['workflow_run'];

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

/** The inputs that say what a job is for. */
type JobInputs = Record<'goal' | 'objective' | 'name', string>;

export function readTrigger(
  eventName: string,
  payload: object,
  { goal, objective, name }: JobInputs,
): Trigger | undefined {
  if (goal !== '') return goal === PROBE_ID ? undefined : { kind: 'carry_on', goal };
  const event: Event = { name: eventName, payload };
  const sender = event.payload.sender ?? null;
  const hasObjective = objective !== '' || name !== '';

  if (isEvent(event, 'issue_comment')) {
    const { action, issue, comment } = event.payload;
    return action === 'created' ? { kind: 'comment', issue, comment } : undefined;
  }
  if (isEvent(event, 'pull_request_review')) {
    const { action, pull_request: pull, review } = event.payload;
    const trigger = action === 'submitted' ? reviewTrigger(pull, { review }) : undefined;
    return trigger ?? { kind: 'activity', thread: threadOf(asIssue(pull)) };
  }
  if (isEvent(event, 'pull_request_review_comment') && !hasObjective) {
    const { action, pull_request: pull, comment: line } = event.payload;
    return action === 'created' ? reviewTrigger(pull, { line }) : undefined;
  }

  const thread = issueIn(event);
  if (thread && isEvent(event, 'issues', 'pull_request')) {
    if (event.payload.action === 'closed') return { kind: 'activity', thread: threadOf(thread) };
    if (event.payload.action === 'unlabeled')
      return { kind: 'activity', thread: threadOf(thread), label: event.payload.label?.name };
  }
  if (hasObjective) return { kind: 'objective', text: objective, name, sender, thread };
  if (isEvent(event, 'workflow_run')) {
    const run = event.payload.workflow_run;
    return mayHaveFailed(run.conclusion) ? { kind: 'ci', run } : undefined;
  }
  if (isEvent(event, 'issues') && event.payload.action === 'labeled') {
    const { issue, label } = event.payload;
    return label && { kind: 'label', issue, label: label.name, sender, at: issue.updated_at };
  }
  return eventName === 'schedule' || eventName === 'workflow_dispatch' ? { kind: 'sweep' } : undefined;
}

/** A fork's review events have a token that cannot answer. */
function reviewTrigger(
  pull: Payloads['pull_request_review' | 'pull_request_review_comment']['pull_request'],
  posted: { review: Review } | { line: LineComment },
): Trigger | undefined {
  if (pull.head?.repo?.id !== pull.base?.repo?.id) return undefined;
  const labels = pull.labels?.map(({ name }) => name) ?? [];
  return { kind: 'review', issue: asIssue(pull), ...posted, branch: pull.head?.ref ?? '', labels };
}

function issueIn(event: Event): Issue | undefined {
  if (isEvent(event, 'issues')) return event.payload.issue;
  const isPull = isEvent(event, 'pull_request', 'pull_request_target', 'pull_request_review_comment');
  return isPull ? asIssue(event.payload.pull_request) : undefined;
}

function asIssue(pull: Issue): Issue {
  return { ...pull, pull_request: {} };
}

export function threadOf({ number, pull_request, body }: Issue): Thread {
  return { number, isPull: pull_request !== undefined, body };
}

export function isSameLabel(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}
