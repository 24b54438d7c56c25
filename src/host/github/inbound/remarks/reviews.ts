import { findCommand } from '../../../../goal/contract/find-command.ts';
import { awaitsApproval, type Goal, isUnfinished } from '../../../../goal/state/goal.ts';
import { limitIn, type Order, several } from '../../../../goal/state/message.ts';
import { asksForAnswer, type Prose, type Reading } from '../../../../goal/state/reading.ts';
import { count } from '../../../../lib/text/clip.ts';
import { visibleComment } from '../../../../lib/text/markdown.ts';
import type { Review } from '../../api/reviews.ts';
import type { HostContext } from '../../context.ts';
import { reviewAttachments } from '../background.ts';
import { type InboxEntry, type ProseOrder, wasFinishedAt } from '../entry.ts';
import { approvalOrder } from '../interpret.ts';
import { isOpenToUs } from '../ownership.ts';
import { postBefore } from './prose.ts';
import { type Remark, reviewRemarks, reviewThreadOf } from './remark.ts';
import { bodyRequest, type NewRequest, threadRequest } from './review-requests.ts';

/** What a review says besides its commands. A pending review has no time yet, and is no entry. */
export function reviewEntry(context: HostContext, pull: number, review: Review): InboxEntry | undefined {
  const { id, user: author, submitted_at: at } = review;
  if (!at) return undefined;
  const order: InboxEntry['order'] = async (goal) =>
    goal && !goal.review && !wasFinishedAt(goal, at) && (await context.writers.includes(author))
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

/** A thread that a review started or added to, or the review's body. */
type Part = Prose['parts'][number] & { request: NewRequest };

const FORMS: Record<string, string> = {
  APPROVED: 'a review that approves',
  CHANGES_REQUESTED: 'a review that requests changes',
};

async function reviewOrder(
  context: HostContext,
  pull: number,
  review: Review & { submitted_at: string },
  goal: Goal,
): Promise<Order | ProseOrder | undefined> {
  const { state, user } = review;
  if (state === 'DISMISSED' || goal.status === 'cleared') return undefined;
  const isBot = user?.type === 'Bot';
  const remarks = reviewRemarks(context, pull, review, await context.poster.lineComments(pull, review));
  const plain = remarks.filter(({ body }) => !('words' in (findCommand(body, context.settings.command) ?? {})));
  const threads = await openThreads(context, goal, review, plain);
  const text = visibleComment(plain.find(({ line }) => !line)?.body ?? '');
  // A bot's overview is no reason to work, and neither is anything that it says while it approves.
  const isBodyForUs = text !== '' && (!isBot || state === 'CHANGES_REQUESTED' || threads.length > 0);
  const parts = [...threads, ...(isBodyForUs ? [{ text, request: bodyRequest(review, text) }] : [])];
  if (isBot && state === 'APPROVED') return undefined;

  // An approval from before the exception was shown is no approval of it.
  const hasSeenIt =
    review.commit_id === goal.work.head && Date.parse(review.submitted_at) + 1000 > (goal.stop?.at ?? 0);
  const approval =
    state === 'APPROVED' && hasSeenIt && awaitsApproval(goal) ? await approvalOrder(context, goal) : undefined;
  const isEmptyDemand = state === 'CHANGES_REQUESTED' && remarks.length === 0;
  const isHeard =
    (parts.length > 0 || isEmptyDemand) && isOpenToUs(context, goal, await context.github.pulls.get(pull));
  if (!isHeard) return approval;
  if (isEmptyDemand)
    return { kind: 'answer', text: 'That review requests changes and names none, so nothing changed.' };
  const form = `${FORMS[state] ?? 'a review'}${isBot ? ', by a bot' : ''}, on the agent's pull request`;
  return {
    prose: { form, parts, isBotsReview: isBot },
    orderFor: async (reading) => several(approval, readOrder(review, parts, reading, goal)),
  };
}

function readOrder({ state, user }: Review, parts: readonly Part[], reading: Reading, goal: Goal): Order | undefined {
  const asking = parts.filter((_, index) => !reading.idleParts.includes(index));
  const requests = asking.map(({ request }) => request);
  const isBot = user?.type === 'Bot';
  if (reading.intent === 'none') return undefined;
  const reopening: Order = {
    kind: 'reopen',
    cause: isBot ? 'bot' : 'person',
    why: `the review by ${user?.login}`,
    requests,
  };
  // What a review says beside its stop is kept for a resume.
  if (reading.intent === 'stop') return several(isUnfinished(goal) && reopening, { kind: 'stop', reason: 'requested' });
  if (reading.intent === 'review' && !isBot)
    return { kind: 'review', text: asking.map(({ text }) => text).join('\n\n') };
  if (asksForAnswer(reading))
    return several(...requests.map(({ text, place }): Order => ({ kind: 'side', text, reviewThread: place?.comment })));
  if (state === 'APPROVED') {
    const text = `The review approves, so its ${count(requests.length, 'remark')} did not reopen the work. \`/goal address the review\` takes ${requests.length > 1 ? 'them' : 'it'} up.`;
    return { kind: 'answer', text };
  }
  const limits = isBot ? [] : parts.map(({ text }) => limitIn(text, { isCommand: false }));
  return several(reopening, ...limits);
}

/** One part for each thread that the review started or added to, unless a person resolved it. */
async function openThreads(
  context: HostContext,
  goal: Goal,
  review: Review,
  remarks: readonly Remark[],
): Promise<Part[]> {
  const onLines = remarks.filter(({ line }) => line);
  const [first] = onLines;
  if (!first) return [];
  const closed = await resolvedByPeople(context, goal, first.thread);
  const parts: Part[] = [];
  for (const [root = 0, inThread] of Map.groupBy(onLines, reviewThreadOf)) {
    const latest = inThread.at(-1)?.line;
    if (!latest || closed.includes(root)) continue;
    parts.push({
      text: inThread.map(({ body }) => visibleComment(body)).join('\n\n'),
      after: await postBefore(context, inThread[0] ?? first),
      request: await threadRequest(context, first.thread, review, latest),
    });
  }
  return parts;
}

/** A reply does not open a thread again, so one that Goalkeeper resolved is still listened to. */
export async function resolvedByPeople({ github }: HostContext, { display }: Goal, pull: number): Promise<number[]> {
  const threads = await github.reviews.threads(pull);
  return threads
    .filter(({ isResolved, root }) => isResolved && !display.resolved?.includes(root))
    .map(({ root }) => root);
}
