import { findCommand } from '../../../goal/contract/find-command.ts';
import { answerComment } from '../../../report/markdown/comments.ts';
import { markerOf } from '../api/marker.ts';
import type { Account, Issue } from '../api/threads.ts';
import type { HostContext } from '../context.ts';
import { labelKey } from './entry.ts';
import { commentRemark, type Remark, react, reviewRemarks, reviewThreadOf } from './remarks/remark.ts';
import { isSameLabel, type Trigger } from './trigger.ts';

/** A command or a label that is meant for Goalkeeper. */
export interface CommandEvent {
  /** Absent for a label. */
  remark?: Remark;
  issue: Issue;
  key: string;
  at: string;
  author: Account;
  /** Answers where the command was given, once however often the job is run. */
  reply: (body: string, kind?: string) => Promise<unknown>;
}

/** Reacts to the writers' commands or label in an event, and turns anyone else's away. */
export async function admitCommands(context: HostContext, trigger: Trigger): Promise<CommandEvent[]> {
  const { github, settings, writers, site } = context;
  const admitted: CommandEvent[] = [];
  for (const event of await eventsIn(context, trigger)) {
    const { remark, author, issue, reply } = event;
    const found = remark ? findCommand(remark.body, settings.command) : {};
    if (!found) continue;
    const isWriter = await writers.includes(author);
    // Answering a bot could start a conversation with no end.
    const isPerson = author?.type !== 'Bot';
    if ('doubt' in found && !(isWriter && isPerson)) continue;
    const content = isWriter ? 'eyes' : 'confused';
    await (remark
      ? react(context, remark, content)
      : github.threads.react({ issue: issue.number }, content).catch(() => {}));
    if (isWriter) admitted.push(event);
    else if (isPerson)
      await reply(answerComment('Only people with write access can give Goalkeeper orders, so nothing changed.', site));
  }
  return admitted;
}

async function eventsIn(context: HostContext, trigger: Trigger): Promise<CommandEvent[]> {
  if (trigger.kind !== 'comment' && trigger.kind !== 'label' && trigger.kind !== 'review') return [];
  const { issue } = trigger;
  const event = (key: string, at: string, author: Account, remark?: Remark): CommandEvent => {
    const place = { thread: issue.number, since: at, reviewThread: remark && reviewThreadOf(remark) };
    const reply: CommandEvent['reply'] = (body, kind = 'reply') =>
      context.poster.answerOnce(place, `${key}/${kind}`, body);
    return { remark, issue, key, at, author, reply };
  };
  if (trigger.kind === 'label')
    return isSameLabel(trigger.label, context.settings.label)
      ? [event(labelKey(trigger.at), trigger.at, trigger.sender)]
      : [];
  const remarks =
    trigger.kind === 'comment'
      ? [asPosted(commentRemark(context, issue.number, trigger.comment))]
      : await remarksIn(context, trigger);
  return remarks
    .filter(({ body }) => markerOf(body) === undefined)
    .map((remark) => event(remark.key, remark.at, remark.user, remark));
}

async function remarksIn(context: HostContext, trigger: Extract<Trigger, { kind: 'review' }>): Promise<Remark[]> {
  const { settings, poster } = context;
  const { issue, review, line, branch, labels } = trigger;
  if (review) {
    const remarks = reviewRemarks(context, issue.number, review, await poster.lineComments(issue.number, review));
    return remarks.map((remark) => (remark.line ? remark : asPosted(remark)));
  }
  // On a goal's pull request, the review's own event starts a job too.
  if (!line || branch.startsWith(settings['branch-prefix']) || labels.some((name) => isSameLabel(name, settings.label)))
    return [];
  const its = (await poster.reviewFeed(issue.number).read()).find(({ id }) => id === line.pull_request_review_id);
  return its ? reviewRemarks(context, issue.number, { ...its, body: '' }, [line]).map(asPosted) : [];
}

/** A payload shows a text as it was posted, whatever was edited since. */
function asPosted(remark: Remark): Remark {
  return { ...remark, wasEdited: async () => false };
}
