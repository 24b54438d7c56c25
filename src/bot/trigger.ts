import type { Account, Comment, Issue } from '../github/threads.ts';

/** The event that started this job. Its payload shows the text as it stood then, whatever was edited since. */
export type Trigger =
  | { kind: 'comment'; issue: Issue; comment: Comment }
  | { kind: 'label'; issue: Issue; label: string; sender: Account; at: string }
  /** Something was closed, unlabelled or reviewed. The inbox finds out what. */
  | { kind: 'activity'; thread: number; isPull: boolean; label?: string }
  | { kind: 'carry_on'; goal: string }
  | { kind: 'sweep' };

interface Payload {
  action?: string;
  issue?: Issue & { updated_at: string };
  comment?: Comment;
  label?: { name: string };
  pull_request?: { number: number };
  sender?: Account;
}

export function readTrigger(eventName: string, payload: object, goal: string): Trigger | undefined {
  const { action, issue, comment, label, pull_request: pull, sender = null } = payload as Payload;
  if (goal !== '') return { kind: 'carry_on', goal };
  if (eventName === 'schedule' || eventName === 'workflow_dispatch') return { kind: 'sweep' };
  if (eventName === 'issue_comment' && action === 'created' && issue && comment)
    return { kind: 'comment', issue, comment };
  if (pull && (eventName === 'pull_request_review' || (eventName === 'pull_request' && action === 'closed')))
    return { kind: 'activity', thread: pull.number, isPull: true };
  if (eventName !== 'issues' || !issue) return undefined;
  if (action === 'labeled' && label) return { kind: 'label', issue, label: label.name, sender, at: issue.updated_at };
  return action === 'closed' || action === 'unlabeled'
    ? { kind: 'activity', thread: issue.number, isPull: false, label: label?.name }
    : undefined;
}

export function isSameLabel(one: string, other: string): boolean {
  return one.toLowerCase() === other.toLowerCase();
}
