import * as z from 'zod';
import { differenceSchema, verifierFindingSchema } from './proof/findings.ts';

/** A review is stored as a goal, under this and a name. No issue, name or step can have such an id. */
export const REVIEW_PREFIX = 'review.';

/** What one review tells, in plain text. Whatever an earlier review has told is left out. */
export const reportSchema = z.object({
  commit: z.string(),
  /** The merge base. */
  base: z.string(),
  /** `passed` means that all ran and nothing stands against the commit. `failed` needs a finding or a broken check. */
  outcome: z.enum(['passed', 'failed', 'open']),
  /** What was tried, and whether a test fails without the change. */
  summary: z.string(),
  /** The reproduced findings. A line comment can only be made on one that `isInDiff`. */
  findings: z.array(verifierFindingSchema.extend({ isInDiff: z.boolean() })),
  /** The labels of the earlier findings that are gone now, and of those that are not. */
  fixed: z.array(z.string()),
  unfixed: z.array(z.string()),
  /** The checks that the change breaks. */
  failure: z.object({ note: z.string(), detail: z.string().optional() }).optional(),
  differences: z.array(differenceSchema),
  sections: z.array(z.object({ title: z.string(), notes: z.array(z.string()) })),
  /** The commit of the review before this one. */
  since: z.string().optional(),
});
export type Report = z.infer<typeof reportSchema>;

/** What a review leaves for the next one. */
const historySchema = z.object({
  commit: z.string(),
  /** Digests of the hunks of the diff that the verifier judged. Unlike a commit, they outlast a force-push. */
  hunks: z.array(z.string()).optional(),
  /** Digests of the notes and the differences that have been told. */
  told: z.array(z.string()),
  /** The commits on which a finding was reproduced or a check broke. */
  refuted: z.array(z.string()),
});
export type History = z.infer<typeof historySchema>;

export const reviewSchema = z.object({
  commit: z.string(),
  /** What the writer asked to have looked at. */
  text: z.string(),
  pull: z.number().optional(),
  /** In a terminal, the commit that the base's name stood for. */
  baseTip: z.string().optional(),
  history: historySchema.optional(),
  /** What has been found so far. It counts as told only once the review stops, and the report is in the outbox. */
  result: z
    .object({ report: reportSchema, history: historySchema, findings: z.array(verifierFindingSchema) })
    .optional(),
});
export type ReviewState = z.infer<typeof reviewSchema>;

/** Words to a goal that triage read as asking for a review of its pull request. The host starts that. */
export const askedReviewSchema = z.object({
  key: z.string(),
  at: z.string(),
  author: z.object({ login: z.string(), id: z.number() }),
  text: z.string(),
  thread: z.number().optional(),
});
