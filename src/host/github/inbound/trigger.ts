import type { components } from '@octokit/openapi-webhooks-types';
import { PROBE_ID } from '../../../goal/state/goal-id.ts';
import type { LineComment, Review } from '../api/reviews.ts';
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
  check_suite: Webhook<'check-suite-completed'>;
  check_run: Webhook<'check-run-completed'>;
  merge_group: Webhook<'merge-group-checks-requested'>;
}

interface Event {
  name: string;
  payload: { sender?: Account; pull_request?: { head?: { sha: string } | null } };
}

function isEvent<Name extends keyof Payloads>(
  event: Event,
  ...names: Name[]
): event is { name: Name; payload: Payloads[Name] } {
  return names.some((name) => name === event.name);
}

export type CiRun = Payloads['workflow_run']['workflow_run'];

/** The commit that a workflow or a check has tested. It has no `branch` if it is a fork's. */
export interface Tested {
  head: string;
  branch?: string;
  run?: CiRun;
}

export interface ObjectiveTrigger {
  kind: 'objective';
  text: string;
  name: string;
  sender: Account;
  thread?: Issue;
  /** The pull request's latest commit, as the event showed it. */
  head?: string;
  /** The event is a comment or a review, which any account can post. */
  isRemark?: boolean;
  tested?: Tested;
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
  | ObjectiveTrigger
  | { kind: 'queue'; group: Schemas['merge-group'] }
  | { kind: 'carry_on'; goal: string }
  | { kind: 'sweep' };

/** The inputs that say what a job is for. */
type JobInputs = Record<'goal' | 'objective' | 'name', string>;

export function readTrigger(eventName: string, payload: object, inputs: JobInputs): Trigger | undefined {
  const { goal, objective, name } = inputs;
  if (goal !== '') return goal === PROBE_ID ? undefined : { kind: 'carry_on', goal };
  const event: Event = { name: eventName, payload };
  const sender = event.payload.sender ?? null;
  const hasObjective = objective !== '' || name !== '';

  if (isEvent(event, 'merge_group')) return { kind: 'queue', group: event.payload.merge_group };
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
  if (hasObjective) return objectiveIn(event, inputs);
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

/** The workflow's objective, for a new comment or review on a pull request. A command in it comes first. */
export function remarkObjective(eventName: string, payload: object, inputs: JobInputs): ObjectiveTrigger | undefined {
  const trigger = objectiveIn({ name: eventName, payload }, inputs);
  return trigger.isRemark && trigger.thread?.pull_request && trigger.text && !trigger.name ? trigger : undefined;
}

function objectiveIn(event: Event, { objective, name }: JobInputs): ObjectiveTrigger {
  const { sender = null, pull_request: pull } = event.payload;
  const isRemark = /comment|review/.test(event.name);
  const place = { thread: issueIn(event), head: pull?.head?.sha, tested: testedIn(event) };
  return { kind: 'objective', text: objective, name, sender, isRemark, ...place };
}

/** A run's own list of pull requests is empty for a fork's, and may name another repository's, so the branch is used. */
function testedIn(event: Event): Tested | undefined {
  if (isEvent(event, 'workflow_run')) {
    const run = event.payload.workflow_run;
    const isOwn = run.head_repository?.id === run.repository?.id;
    return { head: run.head_sha, branch: (isOwn && run.head_branch) || undefined, run };
  }
  const suite = isEvent(event, 'check_run')
    ? event.payload.check_run.check_suite
    : isEvent(event, 'check_suite') && event.payload.check_suite;
  return suite ? { head: suite.head_sha ?? '', branch: suite.head_branch ?? undefined } : undefined;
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
  if (isEvent(event, 'issues', 'issue_comment')) return event.payload.issue;
  const isPull = isEvent(
    event,
    'pull_request',
    'pull_request_target',
    'pull_request_review',
    'pull_request_review_comment',
  );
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
