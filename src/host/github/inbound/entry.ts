import type { Goal } from '../../../goal/state/goal.ts';
import type { Order } from '../../../goal/state/message.ts';
import type { Prose, Reading } from '../../../goal/state/reading.ts';
import type { Clock } from '../../../lib/clock.ts';
import type { Attachment } from '../api/attachments.ts';
import { justBefore } from '../api/feed.ts';
import type { Account } from '../api/threads.ts';

/** An order, with the images of the background that it brings. */
export type EntryOrder = Order & { attachments?: Attachment[] };

/** Words whose order depends on what triage makes of them. */
export interface ProseOrder {
  prose: Prose;
  orderFor: (reading: Reading) => Promise<EntryOrder | undefined>;
}

/** Something that happened, not yet read for its meaning. */
export interface InboxEntry {
  key: string;
  at: string;
  /** Orders entries of the same second. */
  rank: number;
  /** The comment's id, for an ordinary comment. */
  comment?: number;
  thread?: number;
  reviewThread?: number;
  author: Account;
  order: (goal: Goal | undefined) => Promise<EntryOrder | ProseOrder | undefined>;
  /** The images in its own words. */
  attachments?: () => Promise<Attachment[]>;
}

/** A label's event has no id in its payload. */
export function labelKey(at: string): string {
  return `label-${at}`;
}

/** An entry for something that this job found out by itself, which no other run can see. */
export function ownEntry(clock: Clock, key: string, order: InboxEntry['order']): InboxEntry {
  return { key, at: justBefore(clock.now(), 0), rank: Number.MAX_SAFE_INTEGER, author: null, order };
}

/** Whether the goal was finished at `at`. A remark or a closing from then was not meant for its present work. */
export function wasFinishedAt({ inbox }: Goal, at: string): boolean {
  return Date.parse(at) < Date.parse(inbox.activeSince);
}
