import { type Command, parseCommand } from '../../../../goal/contract/command.ts';
import { findCommand } from '../../../../goal/contract/find-command.ts';
import { afterPrefix } from '../../../../goal/contract/invocation.ts';
import { remarkKind } from '../../../../goal/contract/remark-kind.ts';
import { type Goal, isUnfinished, wasUnfinishedAt } from '../../../../goal/state/goal.ts';
import { limitIn, type Order, ordersIn, several } from '../../../../goal/state/orders.ts';
import { InputError } from '../../../../lib/errors/errors.ts';
import { visibleComment } from '../../../../lib/text/markdown.ts';
import { describePlace } from '../../api/pulls.ts';
import type { Issue } from '../../api/threads.ts';
import type { HostContext } from '../../context.ts';
import { remarkAttachments, withBackground } from '../background.ts';
import { type InboxEntry, wasFinishedAt } from '../entry.ts';
import { isQuery, orderFor, type Query } from '../interpret.ts';
import type { GoalLookup } from '../ownership.ts';
import { type Remark, reviewThreadOf } from './remark.ts';
import { threadRequest } from './review-requests.ts';

const STALE_MS = 24 * 3600_000;
const EDITED = 'That command was edited before it was read, so it was not applied. Post it again as a new comment.';
const STALE =
  'That command was not read when it was posted, so it is not applied now. Post it again if it still holds.';

interface RemarkOptions {
  /** The issue from this job's own payload. */
  asTriggered?: Issue;
  acknowledge?: (remark: Remark) => void;
}

/** A remark's command, or the steering in a comment that has none. The rest of a review is read as a whole. */
export function remarkEntry(context: HostContext, id: string, remark: Remark, options: RemarkOptions): InboxEntry {
  const { key, at, thread, comment, user: author } = remark;
  const order = async (goal: Goal | undefined): Promise<Order | undefined> => {
    const found = findCommand(remark.body, context.settings.command);
    if ((!found && remark.review) || !(await context.writers.includes(author))) return undefined;
    // No job was started for such a command if the workflow's `if:` let it by, and the goal may have moved on since.
    const isStale =
      !options.asTriggered &&
      context.clock.now() - Date.parse(at) > STALE_MS &&
      (remark.review !== undefined || afterPrefix(remark.body, context.settings.command) === undefined);
    if (!found || 'doubt' in found) {
      const doubt = author?.type !== 'Bot' && !isStale && found?.doubt;
      const steering = !remark.review && isUnfinished(goal) && steeringFor(goal, visibleComment(remark.body), at);
      return several(doubt ? { kind: 'answer', text: `No command was applied. ${doubt}` } : undefined, steering);
    }
    if (await remark.wasEdited()) return { kind: 'answer', text: EDITED };

    const command = parseCommand(found.words, wasUnfinishedAt(goal, at));
    const { preamble } = found;
    const steering: Order | false = preamble !== '' &&
      remarkKind(preamble) !== 'praise' && { kind: 'steer', text: preamble };
    if (isQuery(command)) return isUnfinished(goal) && !isStale ? several(steering) : undefined;
    if (isStale) return { kind: 'answer', text: STALE };
    options.acknowledge?.(remark);
    return several(await commandOrder(context, { id, goal }, remark, command, options), steering, limitIn(preamble));
  };
  return {
    key,
    at,
    rank: rankOf(context, remark),
    comment,
    thread,
    reviewThread: reviewThreadOf(remark),
    author,
    order,
    attachments: async () => remarkAttachments(remark),
  };
}

/** Praise would cost a running goal a model call. To a stopped one it may be the answer to a question. */
export function steeringFor(goal: Goal, text: string, at: string, isBot = false): Order | undefined {
  const isIdle = text === '' || (goal.status === 'active' && remarkKind(text) === 'praise');
  return isIdle || wasFinishedAt(goal, at)
    ? undefined
    : several({ kind: 'steer', text }, !isBot && limitIn(text, { isCommand: false }));
}

async function commandOrder(
  context: HostContext,
  { id, goal }: GoalLookup,
  remark: Remark,
  command: Exclude<Command, Query>,
  { asTriggered }: RemarkOptions,
): Promise<Order | undefined> {
  const { thread, at, comment, line, review } = remark;
  const home = goal?.thread ?? thread;
  const issue = async (): Promise<Issue> =>
    asTriggered?.number === home ? asTriggered : uneditedIssue(context, home, at);
  const given = await orderFor(context, command, { id, goal, issue });
  const order = await withBackground(context, given, { goal, thread: asTriggered ?? thread, at, comment });
  if (!line || !review) return order;

  // Words on some lines make sense only beside those lines.
  if (order.kind === 'side') return { ...order, text: `${describePlace(line)}\n${order.text}` };
  const orders = ordersIn(order);
  if (command.kind !== 'objective' || orders.every(({ kind }) => kind === 'answer')) return order;
  const requests = [await threadRequest(context, thread, review, line)];
  return several(...orders.filter(({ kind }) => kind === 'set' || kind === 'extend' || kind === 'limit'), {
    kind: 'reopen',
    cause: 'person',
    requests,
    why: `the comment by ${remark.user?.login}`,
  });
}

/** A review's commands come before its requests, so that those join the goal that they set. A stop has the last word. */
function rankOf({ settings }: HostContext, { comment = 0, review, body }: Remark): number {
  if (!review) return comment;
  const found = findCommand(body, settings.command);
  const isStop = found && 'words' in found && /^(?:stop|cancel|pause|clear|reset)\b/i.test(found.words);
  const kind = isStop && parseCommand(found.words, true).kind;
  return review.id + (kind === 'pause' || kind === 'clear' ? 0.5 : -0.5);
}

async function uneditedIssue({ github: { threads } }: HostContext, thread: number, at: string): Promise<Issue> {
  const issue = await threads.issue(thread);
  if (Date.parse(await threads.editedAt(issue)) >= Date.parse(at))
    throw new InputError('The issue was edited after that command. Read it, and post the command again.');
  return issue;
}
