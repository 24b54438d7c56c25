import type { Repository } from '../../git/repository.ts';
import { type Attachment, attachmentsOf } from '../../github/attachments.ts';
import type { Review } from '../../github/pulls.ts';
import type { InboxMessage, Order } from '../../goal/orders.ts';
import type { Bot } from '../context.ts';
import type { EntryOrder, InboxEntry } from './entry.ts';

/** The orders whose words reach the worker. */
const WORDED: readonly Order['kind'][] = ['set', 'edit', 'steer', 'resume', 'reopen'];

/** An entry has an order only if a writer gave it, so its images have the same trust as its words. */
export async function withImages(
  { github }: Bot,
  repository: Repository,
  entry: InboxEntry,
  { attachments: ofBackground = [], ...order }: EntryOrder,
): Promise<Pick<InboxMessage, 'order' | 'images'>> {
  if (!WORDED.includes(order.kind)) return { order };
  const attachments = [...((await entry.attachments?.()) ?? []), ...ofBackground];
  return { order, images: await github.attachments.download(attachments, (bytes) => repository.writeBlob(bytes)) };
}

export async function reviewAttachments({ poster }: Bot, thread: number, review: Review): Promise<Attachment[]> {
  const lines = (await poster.lineFeed(thread).read()).filter((line) => line.pull_request_review_id === review.id);
  return [
    ...attachmentsOf({ kind: 'review', id: review.id, thread }, review),
    ...lines.flatMap((line) => attachmentsOf({ kind: 'line comment', id: line.id, thread }, line)),
  ];
}
