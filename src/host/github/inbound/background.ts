import type { Repository } from '../../../git/repository.ts';
import type { Goal } from '../../../goal/state/goal.ts';
import { type InboxMessage, type Order, ordersIn } from '../../../goal/state/message.ts';
import { type Attachment, attachmentsOf } from '../api/attachments.ts';
import type { Review } from '../api/reviews.ts';
import type { Issue } from '../api/threads.ts';
import type { HostContext } from '../context.ts';
import { readBackground } from '../references/background.ts';
import type { EntryOrder, InboxEntry } from './entry.ts';
import type { Remark } from './remarks/remark.ts';

/** Where and when an order was given. */
export interface Occasion {
  goal: Goal | undefined;
  /** The thread, as its event showed it if this job has that event. */
  thread: Issue | number | undefined;
  at: string;
  comment?: number;
}

/** An order that gives a goal its text also gives it the discussion so far. */
export async function withBackground(
  context: HostContext,
  order: Order,
  { goal, thread, at, comment }: Occasion,
): Promise<EntryOrder> {
  if (order.kind !== 'set' && order.kind !== 'edit' && order.kind !== 'extend') return order;
  const here = typeof thread === 'object' ? thread.number : thread;
  const keepsPull = order.kind !== 'set' || order.reuseBranch;
  const numbers = new Set([goal?.thread, keepsPull ? goal?.display.pullRequest?.number : undefined, here]);
  const background = await readBackground(context.github, {
    threads: [...numbers].flatMap((number) => (number === here ? thread : number) ?? []),
    text: [order.kind === 'extend' && goal?.contract.text, order.contract.text].filter(Boolean).join('\n\n'),
    followsLinks: true,
    at,
    comment,
    command: context.settings.command,
    isWriter: (account) => context.writers.includes(account),
  });
  return { ...order, ...background };
}

/** The orders whose words reach the worker. */
const WORDED: readonly Order['kind'][] = ['set', 'edit', 'extend', 'steer', 'resume', 'reopen'];

/** An entry has an order only if a writer gave it, so its images have the same trust as its words. */
export async function withImages(
  { github }: HostContext,
  repository: Repository,
  entry: InboxEntry,
  order: EntryOrder,
): Promise<Pick<InboxMessage, 'order' | 'images'>> {
  const orders: EntryOrder[] = ordersIn(order);
  if (!orders.some(({ kind }) => WORDED.includes(kind))) return { order };
  const ofBackground = orders.flatMap((each) => each.attachments ?? []);
  const attachments = [...((await entry.attachments?.()) ?? []), ...ofBackground];
  return { order, images: await github.attachments.download(attachments, (bytes) => repository.writeBlob(bytes)) };
}

export function remarkAttachments(remark: Remark): Attachment[] {
  const { thread, line, review, comment = 0 } = remark;
  if (line) return attachmentsOf({ kind: 'line comment', id: line.id, thread }, remark);
  return attachmentsOf({ kind: review ? 'review' : 'comment', id: review?.id ?? comment, thread }, remark);
}

export async function reviewAttachments(
  { poster }: HostContext,
  thread: number,
  review: Review,
): Promise<Attachment[]> {
  const lines = (await poster.lineComments(thread, review)).filter((line) => line.pull_request_review_id === review.id);
  return [
    ...attachmentsOf({ kind: 'review', id: review.id, thread }, review),
    ...lines.flatMap((line) => attachmentsOf({ kind: 'line comment', id: line.id, thread }, line)),
  ];
}
