import { findCommand } from '../../../../goal/contract/find-command.ts';
import { remarkKind } from '../../../../goal/contract/remark-kind.ts';
import { awaitsApproval, type Goal, isUnfinished } from '../../../../goal/state/goal.ts';
import { limitIn, type Order, several } from '../../../../goal/state/orders.ts';
import { count } from '../../../../lib/text/clip.ts';
import { visibleComment } from '../../../../lib/text/markdown.ts';
import type { Review } from '../../api/pulls.ts';
import type { HostContext } from '../../context.ts';
import { reviewAttachments } from '../background.ts';
import { type InboxEntry, wasFinishedAt } from '../entry.ts';
import { approvalOrder } from '../interpret.ts';
import { isOpenToUs } from '../ownership.ts';
import { type Remark, reviewRemarks, reviewThreadOf } from './remark.ts';
import { steeringFor } from './remark-entry.ts';
import { bodyRequest, type NewRequest, threadRequest } from './review-requests.ts';

/** What a review says besides its commands. A pending review has no time yet, and is no entry. */
export function reviewEntry(context: HostContext, pull: number, review: Review): InboxEntry | undefined {
  const { id, user: author, submitted_at: at } = review;
  if (!at) return undefined;
  const order: InboxEntry['order'] = async (goal) =>
    goal && !wasFinishedAt(goal, at) && (await context.writers.includes(author))
      ? reviewOrder(context, pull, { ...review, submitted_at: at }, goal)
      : undefined;
  return {
    key: `review-${id}`,
    at,
    rank: id,
    thread: pull,
    author,
    order,
    attachments: () => reviewAttachments(context, pull, review),
  };
}

async function reviewOrder(
  context: HostContext,
  pull: number,
  review: Review & { submitted_at: string },
  goal: Goal,
): Promise<Order | undefined> {
  const { state, user } = review;
  if (state === 'DISMISSED' || goal.status === 'cleared') return undefined;
  const isBot = user?.type === 'Bot';
  const remarks = reviewRemarks(context, pull, review, await context.poster.lineComments(pull, review));
  const plain = remarks.filter(({ body }) => !('words' in (findCommand(body, context.settings.command) ?? {})));
  const threads = await openThreads(context, goal, review, plain);
  const words = visibleComment(plain.find(({ line }) => !line)?.body ?? '');
  const kind = words === '' ? 'praise' : remarkKind(words);
  const whole = kind === 'praise' ? [] : [bodyRequest(review, words)];

  // A bot's overview, and a person's remark that asks for nothing, are no reason to work.
  const isBodyForUs = state === 'CHANGES_REQUESTED' || (!isBot && kind !== 'statement');
  const asked = [...threads, ...(isBodyForUs ? whole : [])];
  const wishes = asked.filter(({ isQuestion }) => !isQuestion);
  const isEmptyDemand = state === 'CHANGES_REQUESTED' && remarks.length === 0;
  const isHeard =
    (asked.length > 0 || isEmptyDemand) && isOpenToUs(context, goal, await context.github.pulls.get(pull));
  const questions = isHeard ? asked.filter(({ isQuestion }) => isQuestion).map(sideQuestion) : [];

  if (state === 'APPROVED') {
    // An approval from before the exception was shown is no approval of it.
    const hasSeenIt =
      review.commit_id === goal.work.head && Date.parse(review.submitted_at) + 1000 > (goal.stop?.at ?? 0);
    const text = `The review approves, so its ${count(wishes.length, 'suggestion')} did not reopen the work. \`/goal address the review\` takes ${wishes.length > 1 ? 'them' : 'it'} up.`;
    return several(
      !isBot && hasSeenIt && awaitsApproval(goal) && (await approvalOrder(context, goal)),
      isHeard && !isBot && wishes.length > 0 && { kind: 'answer', text },
      ...(isBot ? [] : questions),
    );
  }
  if (isHeard && wishes.length > 0) {
    const why = `the review by ${user?.login}`;
    const requests = [...threads, ...whole];
    const limits = isBot ? [] : plain.map(({ body }) => limitIn(visibleComment(body), { isCommand: false }));
    return several({ kind: 'reopen', cause: isBot ? 'bot' : 'person', why, requests }, ...limits);
  }
  if (isHeard && isEmptyDemand)
    return { kind: 'answer', text: 'That review requests changes and names none, so nothing changed.' };
  return several(
    ...questions,
    !isBodyForUs && isUnfinished(goal) && steeringFor(goal, words, review.submitted_at, isBot),
  );
}

function sideQuestion({ text, place }: NewRequest): Order {
  return { kind: 'side', text, reviewThread: place?.comment };
}

/** One request for each thread that the review started or added to, unless it holds only praise or a person resolved it. */
async function openThreads(
  context: HostContext,
  goal: Goal,
  review: Review,
  remarks: readonly Remark[],
): Promise<NewRequest[]> {
  const meant = remarks.filter(({ line, body }) => line && remarkKind(visibleComment(body)) !== 'praise');
  const [first] = meant;
  if (!first) return [];
  const closed = await resolvedByPeople(context, goal, first.thread);
  const requests: NewRequest[] = [];
  for (const [root = 0, inThread] of Map.groupBy(meant, reviewThreadOf)) {
    const latest = inThread.at(-1)?.line;
    if (latest && !closed.includes(root)) requests.push(await threadRequest(context, first.thread, review, latest));
  }
  return requests;
}

/** A reply does not open a thread again, so one that Goalkeeper resolved is still listened to. */
export async function resolvedByPeople({ github }: HostContext, { display }: Goal, pull: number): Promise<number[]> {
  const threads = await github.pulls.reviewThreads(pull);
  return threads
    .filter(({ isResolved, root }) => isResolved && !display.resolved?.includes(root))
    .map(({ root }) => root);
}
