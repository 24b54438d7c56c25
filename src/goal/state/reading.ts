import * as z from 'zod';
import { type Amounts, amountsSchema } from '../budget/limits.ts';

export const intents = ['work', 'question', 'review', 'stop', 'none'] as const;

/** A writer's words that are no exact command, as triage is given them. */
export interface Prose {
  /** What kind of post it is, such as "a review that approves". */
  form: string;
  /** A bot's review may ask for work or for an answer. It stops and restricts nothing. */
  isBotsReview?: boolean;
  /** The first word may name a command, or be the verb of the sentence. */
  mayBeCommand?: boolean;
  /** A review has a part for its body and for each thread. `after` is the post that a part replies to. */
  parts: { text: string; after?: string }[];
}

/** What a model took a writer's prose to mean. */
export interface Reading {
  intent: (typeof intents)[number];
  amounts: Partial<Amounts>;
  protect: string[];
  isPartial: boolean;
  /** A goal that covers a part of its issue is now to cover all of it. */
  isWhole?: boolean;
  /** The words only point at their thread, as "fix this" does. */
  isBare?: boolean;
  /** The first word names a command. */
  isCommand?: boolean;
  /** The indexes of the parts that ask for nothing. */
  idleParts: number[];
  /** Words that may state a limit or a path did not fit the call. */
  isShortened: boolean;
}

/** Stands in for a reading that could not be had. */
export const AS_WORK: Reading = {
  intent: 'work',
  amounts: {},
  protect: [],
  isPartial: false,
  idleParts: [],
  isShortened: false,
};

/** Words that the goal has taken, and that triage reads before any more work is paid for. */
export const unreadSchema = z.object({
  key: z.string(),
  text: z.string(),
  /** A limit in the words counts from this spend. Without it, the words are the goal's own text and limit the whole. */
  since: amountsSchema.optional(),
  /** What a writer has granted since, which the words no longer limit. */
  granted: amountsSchema.partial().optional(),
  /** The words set the goal. After a `command` such as `set`, they cannot turn out to ask for nothing. */
  opens: z.enum(['objective', 'command']).optional(),
});
export type Unread = z.infer<typeof unreadSchema>;

/** What the card repeats of the readings so far. */
export const understoodSchema = z.object({
  amounts: amountsSchema.partial(),
  /** The amounts that were not applied, since they are more than the limits allow. */
  refused: amountsSchema.partial(),
  protect: z.array(z.string()),
  isShortened: z.boolean(),
});

export function asksForAnswer({ intent }: Reading): boolean {
  return intent === 'question' || intent === 'review';
}

/** Where there is no pull request, words that ask for a review are a question. */
export function asksForReview({ intent }: Reading, goal: { display: { pullRequest?: object } } | undefined): boolean {
  return intent === 'review' && goal?.display.pullRequest !== undefined;
}

/** Nothing is shown of a goal until its words are known to ask for something. */
export function isUnopened({ unread = [] }: { unread?: Unread[] }): boolean {
  return unread.some(({ opens }) => opens);
}
