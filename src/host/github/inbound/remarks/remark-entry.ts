import { type Command, parseCommand, tryParseCommand } from '../../../../goal/contract/command.ts';
import { findCommand } from '../../../../goal/contract/find-command.ts';
import { afterPrefix } from '../../../../goal/contract/invocation.ts';
import { type Goal, isUnfinished, wasUnfinishedAt } from '../../../../goal/state/goal.ts';
import { limitIn, type Order, ordersIn, several } from '../../../../goal/state/message.ts';
import { AS_WORK, asksForAnswer, asksForReview, type Reading } from '../../../../goal/state/reading.ts';
import { InputError } from '../../../../lib/errors/errors.ts';
import { visibleComment } from '../../../../lib/text/markdown.ts';
import type { Issue } from '../../api/threads.ts';
import type { HostContext } from '../../context.ts';
import { isUnderWay } from '../../review/stored.ts';
import { remarkAttachments, withBackground } from '../background.ts';
import { type InboxEntry, type ProseOrder, wasFinishedAt } from '../entry.ts';
import { isQuery, orderFor, pauseOrder, type Query } from '../interpret.ts';
import type { GoalLookup } from '../ownership.ts';
import { postBefore } from './prose.ts';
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
  const order: InboxEntry['order'] = async (goal) => {
    const found = findCommand(remark.body, context.settings.command);
    if ((!found && remark.review) || !(await context.writers.includes(author))) return undefined;
    if (goal?.review) return found && 'words' in found ? orderToReview(goal, found.words, at) : undefined;
    // No job was started for such a command if the workflow's `if:` let it by, and the goal may have moved on since.
    const isStale =
      !options.asTriggered &&
      context.clock.now() - Date.parse(at) > STALE_MS &&
      (remark.review !== undefined || afterPrefix(remark.body, context.settings.command) === undefined);
    if (!found || 'doubt' in found) {
      const doubt = author?.type !== 'Bot' && !isStale && found?.doubt;
      const told: Order | undefined = doubt ? { kind: 'answer', text: `No command was applied. ${doubt}` } : undefined;
      return (!remark.review && commentOrder(goal, visibleComment(remark.body), at, told)) || told;
    }
    if (await remark.wasEdited()) return { kind: 'answer', text: EDITED };

    const isOnPull = Boolean(options.asTriggered?.pull_request) || thread === goal?.display.pullRequest?.number;
    const command = parseCommand(found.words, wasUnfinishedAt(goal, at), isOnPull);
    const { preamble } = found;
    if (isQuery(command)) return isStale ? undefined : commentOrder(goal, preamble, at);
    if (isStale) return { kind: 'answer', text: STALE };
    options.acknowledge?.(remark);
    const alternative = command.kind === 'objective' ? command.command : undefined;
    const obey = async (reading: Reading): Promise<Order | undefined> =>
      several(
        await commandOrder(context, { id, goal }, remark, (reading.isCommand && alternative) || command, {
          ...options,
          reading,
        }),
        preamble !== '' && reading.intent === 'work' && { kind: 'steer', text: preamble },
        limitIn(preamble),
      );
    if (command.kind !== 'objective') return obey(AS_WORK);
    const part = { text: `${preamble}\n\n${command.text}`.trim(), after: await postBefore(context, remark) };
    const prose = { form: 'a comment to the agent', parts: [part], mayBeCommand: alternative !== undefined };
    return { prose, orderFor: obey };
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

/** Of all the commands on its pull request, a review hears only a stop. Triage says whether a sentence is one. */
function orderToReview(review: Goal, words: string, at: string): Order | ProseOrder | undefined {
  if (!isUnderWay(review) || wasFinishedAt(review, at)) return undefined;
  const command = tryParseCommand(words, true, true);
  const stop: Order = { kind: 'stop', reason: 'cleared' };
  if (command?.kind !== 'objective') return isStop(command) ? stop : undefined;
  return {
    prose: { form: 'a comment to the agent', parts: [{ text: words }] },
    orderFor: async ({ intent }) => (intent === 'stop' ? stop : undefined),
  };
}

export function isStop(command: Command | undefined): boolean {
  return command?.kind === 'pause' || command?.kind === 'clear';
}

/**
 * What a comment with no command does to an unfinished goal, after what its author is `told`. A stopped goal spends
 * nothing, so it keeps the words for its resume.
 */
function commentOrder(goal: Goal | undefined, text: string, at: string, told?: Order): Order | ProseOrder | undefined {
  if (text === '' || !isUnfinished(goal) || wasFinishedAt(goal, at)) return undefined;
  const steering = several({ kind: 'steer', text }, limitIn(text, { isCommand: false }));
  if (goal.status !== 'active') return several(told, steering);
  const orderFor = async (reading: Reading): Promise<Order | undefined> => {
    if (reading.intent === 'work') return several(told, steering);
    if (reading.intent === 'stop') return pauseOrder(goal, text);
    if (asksForReview(reading, goal)) return several(told, { kind: 'review', text });
    // A labelled limit holds whatever the model makes of the rest.
    return several(told, asksForAnswer(reading) && { kind: 'side', text }, limitIn(text, { isCommand: false }));
  };
  return { prose: { form: 'a comment in the thread', parts: [{ text }] }, orderFor };
}

async function commandOrder(
  context: HostContext,
  { id, goal }: GoalLookup,
  remark: Remark,
  command: Exclude<Command, Query>,
  { asTriggered, reading }: RemarkOptions & { reading: Reading },
): Promise<Order | undefined> {
  const { thread, at, comment, line, review } = remark;
  const home = goal?.thread ?? thread;
  const issue = async (): Promise<Issue> =>
    asTriggered?.number === home ? asTriggered : uneditedIssue(context, home, at);
  const given = await orderFor(context, command, { id, goal, issue, seen: { at, commit: review?.commit_id } }, reading);
  const order = await withBackground(context, given, { goal, thread: asTriggered ?? thread, at, comment });
  if (!line || !review || order.kind === 'review') return order;

  // Words on some lines make sense only beside those lines, and what was said about them.
  const request = await threadRequest(context, thread, review, line);
  if (order.kind === 'side') return { ...order, text: request.text };
  const orders = ordersIn(order);
  if (command.kind !== 'objective' || reading.intent !== 'work' || orders.every(({ kind }) => kind === 'answer'))
    return asksForAnswer(reading) ? several(order, { kind: 'steer', text: request.text }) : order;
  return several(...orders.filter(({ kind }) => kind === 'set' || kind === 'extend' || kind === 'limit'), {
    kind: 'reopen',
    cause: 'person',
    requests: [request],
    why: `the comment by ${remark.user?.login}`,
  });
}

/** A review's commands come before its requests, so that those join the goal that they set. A stop has the last word. */
function rankOf({ settings }: HostContext, { comment = 0, review, body }: Remark): number {
  if (!review) return comment;
  const found = findCommand(body, settings.command);
  return review.id + (found && 'words' in found && isStop(tryParseCommand(found.words, true)) ? 0.5 : -0.5);
}

async function uneditedIssue({ github: { threads } }: HostContext, thread: number, at: string): Promise<Issue> {
  const issue = await threads.issue(thread);
  if (Date.parse(await threads.editedAt(issue)) >= Date.parse(at))
    throw new InputError('The issue was edited after that command. Read it, and post the command again.');
  return issue;
}
