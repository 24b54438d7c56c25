import * as z from 'zod';
import { clip } from '../../lib/text/clip.ts';
import { visibleText } from '../../lib/text/markdown.ts';
import { amountsSchema } from '../budget/limits.ts';
import { checkResultSchema } from './checks.ts';
import { attemptSchema } from './metric/attempt.ts';
import { gateResultSchema } from './proof/evidence.ts';

/** What the worker says to one request. `noted` is for a remark that needs no reply. */
export const replySchema = z.object({
  request: z.string(),
  outcome: z.enum(['done', 'declined', 'answered', 'noted']),
  text: z.string().optional(),
  /** A line that the worker proposes for `AGENTS.md`. */
  rule: z.string().optional(),
});
export type Reply = z.infer<typeof replySchema>;

/** A finding of the verifier that the worker holds to be wrong. */
export const contestSchema = z.object({ finding: z.string(), reason: z.string() });

/** What the worker says of its turn, which is never evidence. */
export const claimSchema = z.object({
  summary: z.string(),
  proposal: z.enum(['complete', 'answered', 'blocked', 'continue']),
  changedTests: z.string().optional(),
  commitMessage: z.string().optional(),
  /** For the pull request, and about the whole change. */
  title: z.string().optional(),
  description: z.string().optional(),
  /** What the worker guessed where the request was unclear. A later list replaces an earlier one. */
  assumptions: z.array(z.string()).optional(),
  replies: z.array(replySchema).optional(),
  contests: z.array(contestSchema).optional(),
});
export type Claim = z.infer<typeof claimSchema>;

/** A commit that the worker made in its checkout. */
const workerCommitSchema = z.object({ message: z.string(), paths: z.array(z.string()), isMerge: z.boolean() });
export type WorkerCommit = z.infer<typeof workerCommitSchema>;

const endedTurnSchema = claimSchema.extend({
  number: z.number(),
  model: z.string().optional(),
  /** The id of the part of the goal that the turn worked on. */
  part: z.string().optional(),
  /** The worker's own commits, until the turn's work is pushed. */
  commits: z.array(workerCommitSchema).optional(),
  /** The subject of the worker's first message. */
  subject: z.string().optional(),
  /** The branch that the worker merged. */
  merged: z.string().optional(),
  commit: z.string().optional(),
  changes: z.object({ files: z.number(), added: z.number(), removed: z.number() }).optional(),
  /** The mode has decided whether to keep the turn's change. A turn that changed nothing has no `attempt`. */
  isTried: z.literal(true).optional(),
  attempt: attemptSchema.optional(),
  /** What Goalkeeper itself did or noticed at the checkpoint. */
  notes: z.array(z.string()),
  /** A sentence on the files that are not in the work because `setup` or a check generates them. */
  leftOut: z.array(z.string()).optional(),
  /** The goal's spend when the turn ended. */
  spent: amountsSchema,
});

export const turnSchema = z.discriminatedUnion('phase', [
  // The turn's work is saved, and its checkpoint is still due. A run that finds such a turn carries on from there.
  endedTurnSchema.extend({ phase: z.literal('saved') }),
  endedTurnSchema.extend({ phase: z.literal('cut_short') }),
  endedTurnSchema.extend({
    phase: z.literal('judged'),
    checks: z.array(checkResultSchema),
    gates: z.array(gateResultSchema),
  }),
]);
export type Turn = z.infer<typeof turnSchema>;
export type SavedTurn = Extract<Turn, { phase: 'saved' }>;
export type JudgedTurn = Extract<Turn, { phase: 'judged' }>;

/** The turn whose checkpoint is due, if there is one. */
export function pendingTurn({ journal }: { journal: readonly Turn[] }): SavedTurn | undefined {
  const last = journal.at(-1);
  return last?.phase === 'saved' ? last : undefined;
}

/** For code that runs only at a checkpoint. */
export function turnAtCheckpoint(goal: { journal: readonly Turn[] }): SavedTurn {
  const turn = pendingTurn(goal);
  if (!turn) throw new Error('No turn is waiting for its checkpoint.');
  return turn;
}

export function latestWith(
  { journal }: { journal: readonly Turn[] },
  field: 'title' | 'description' | 'summary',
): Turn | undefined {
  return journal.findLast((turn) => turn[field]);
}

export function assumptionsOf({ journal }: { journal: readonly Turn[] }): string[] {
  return journal.findLast(({ assumptions }) => assumptions)?.assumptions ?? [];
}

/** What a turn's checkpoint found. A turn that had none has no findings. */
export function findingsOf(turn: Turn): Pick<JudgedTurn, 'checks' | 'gates'> {
  return turn.phase === 'judged' ? turn : { checks: [], gates: [] };
}

export const LESSON = /^[ \t*-]*Lessons?\**[:：]\** *(.+)$/gim;
const MOST_LESSONS = 12;

export function lessonsOf(journal: readonly Pick<Turn, 'summary'>[]): string[] {
  const noted = journal.flatMap(({ summary }) =>
    [...summary.matchAll(LESSON)].map(([, lesson = '']) => `- ${clip(lesson.trim(), 200)}`),
  );
  return [...new Set(noted)].slice(-MOST_LESSONS);
}

/** A line of a task list: what leads up to its box, the mark in the box, and its words. */
export const BOX = /^([ \t]*(?:[-*+]|\d{1,3}[.)]) +)\[([ xX])\] +(\S.*?)\s*$/;

const MOST_BOXES = 30;

/** The words of each box that the worker ticked in its description. Each is a claim for the verifier. */
export function tickedBoxes(description = ''): string[] {
  const lines = visibleText(description).split('\n');
  const boxes = lines.flatMap((line) => {
    const [, , mark, words] = BOX.exec(line) ?? [];
    return words && mark !== ' ' ? [words] : [];
  });
  return [...new Set(boxes)].slice(0, MOST_BOXES);
}
