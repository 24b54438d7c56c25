import * as z from 'zod';
import { type Reason, reasons } from '../../lib/errors/reasons.ts';
import { reportSchema } from './review.ts';

export const stopSchema = z.object({
  reason: z.enum(Object.keys(reasons) as [Reason]),
  detail: z.string(),
  /** Command output or an outside service's own words. */
  output: z.string().optional(),
  /** What to do, in place of the reason's usual advice. */
  advice: z.string().optional(),
  /** For `repository_budget`: the US dollars that the next call may cost. */
  needs: z.number().optional(),
  at: z.number().optional(),
});
export type Stop = z.infer<typeof stopSchema>;

const replySchema = z.object({
  /** The line comment and its file. A reply to a review as a whole, or to CI, has neither. */
  comment: z.number().optional(),
  path: z.string().optional(),
  commit: z.string(),
  hasChanged: z.boolean(),
  /** The worker's words. */
  account: z.string(),
  /** The verifier's words. */
  evidence: z.string().optional(),
  /** A line that is proposed for `AGENTS.md`. */
  rule: z.string().optional(),
  /** The thread is resolved after the reply. */
  isMet: z.boolean().optional(),
});
export type ThreadReply = z.infer<typeof replySchema>;

const contentSchema = z.discriminatedUnion('kind', [
  z.object({ kind: z.literal('answer'), text: z.string() }),
  // A model's answer to a side question.
  z.object({ kind: z.literal('aside'), text: z.string() }),
  z.object({ kind: z.literal('reply'), reply: replySchema }),
  z.object({ kind: z.literal('turn'), turn: z.number(), stop: stopSchema.optional() }),
  z.object({ kind: z.literal('review'), report: reportSchema, stop: stopSchema }),
  z.object({ kind: z.literal('stop'), stop: stopSchema }),
]);
export type NoticeContent = z.infer<typeof contentSchema>;

/** Where an answer goes. `reviewThread` is the first comment of a thread on some lines. */
export const addressSchema = z.object({
  key: z.string(),
  thread: z.number().optional(),
  reviewThread: z.number().optional(),
});

/** A message that waits to be posted. Saving comes first, so a crash can neither lose nor repeat it. */
export const noticeSchema = z.intersection(addressSchema, contentSchema);
export type Notice = z.infer<typeof noticeSchema>;

export function answer(text: string): NoticeContent {
  return { kind: 'answer', text };
}

export function stopIn(notice: NoticeContent): Stop | undefined {
  return 'stop' in notice ? notice.stop : undefined;
}
