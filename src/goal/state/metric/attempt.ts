import * as z from 'zod';
import { gainSchema } from './gain.ts';

/** What a ratchet made of a turn's change. */
export const attemptSchema = z.object({
  outcome: z.enum(['kept', 'dropped']),
  /** The worker's summary of the change, shortened. */
  summary: z.string(),
  /** Why the change was kept or dropped. */
  note: z.string(),
  gain: gainSchema.optional(),
  /** What failed, until the worker has been told. */
  output: z.string().optional(),
});
export type Attempt = z.infer<typeof attemptSchema>;

export const ratchetSchema = z.object({
  /** The worker's pushes that have been neither kept nor dropped. */
  untried: z.array(z.object({ parent: z.string(), commit: z.string() })),
  /** The tree of the latest change that was kept. */
  tree: z.string().optional(),
  /** The numbers of the turns that were kept. */
  kept: z.array(z.number()),
  /** Turns in a row that brought nothing to keep. */
  misses: z.number(),
  /** A review asked for the untried work, so it needs no gain. */
  isAsked: z.boolean().optional(),
  /** The best tree went to its proof. From then on the goal works like any other. */
  isOver: z.boolean().optional(),
});
export type Ratchet = z.infer<typeof ratchetSchema>;
