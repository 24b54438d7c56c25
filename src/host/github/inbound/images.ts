import type { Repository } from '../../../git/repository.ts';
import { type InboxMessage, type Order, ordersIn } from '../../../goal/state/orders.ts';
import { type Attachment, attachmentsOf } from '../api/attachments.ts';
import type { Review } from '../api/pulls.ts';
import type { Bot } from '../context.ts';
import type { EntryOrder, InboxEntry } from './entry.ts';
import type { Remark } from './remarks/remark.ts';

/** The orders whose words reach the worker. */
const WORDED: readonly Order['kind'][] = ['set', 'edit', 'extend', 'steer', 'resume', 'reopen'];

/** An entry has an order only if a writer gave it, so its images have the same trust as its words. */
export async function withImages(
  { github }: Bot,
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

export async function reviewAttachments({ poster }: Bot, thread: number, review: Review): Promise<Attachment[]> {
  const lines = (await poster.lineComments(thread, review)).filter((line) => line.pull_request_review_id === review.id);
  return [
    ...attachmentsOf({ kind: 'review', id: review.id, thread }, review),
    ...lines.flatMap((line) => attachmentsOf({ kind: 'line comment', id: line.id, thread }, line)),
  ];
}
