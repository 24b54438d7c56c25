import * as z from 'zod';
import { messageOf } from '../errors/errors.ts';
import { type Goal, goalSchema } from '../goal/goal.ts';

export const STATE_VERSION = 1;
export const STATE_FILES = ['goal.json', 'journal.jsonl', 'baseline.json'] as const;
/** Work that is not on the branch, as a patch against the goal's `head`. */
export const PATCH_FILE = 'work.patch';

export type StateFiles = Record<(typeof STATE_FILES)[number], string>;

/** The state cannot be opened. It is never overwritten. */
export class UnreadableState extends Error {}

export function encode(
  { journal, baseline, ...goal }: Goal,
  json: (value: unknown, indent?: number) => string,
): StateFiles {
  return {
    'goal.json': `${json({ version: STATE_VERSION, ...goal }, 2)}\n`,
    'journal.jsonl': journal.map((turn) => `${json(turn)}\n`).join(''),
    'baseline.json': `${json(baseline ?? null)}\n`,
  };
}

export function decode(ref: string, files: ReadonlyMap<string, string>): Goal {
  const damaged = (fault: string): UnreadableState =>
    new UnreadableState(
      `The goal stored in \`${ref}\` is damaged: ${fault}. It was left untouched. Point the ref at an earlier commit of its history, or delete it to start again; the branch is not affected.`,
    );
  const parse = <T>(name: keyof StateFiles, read: (text: string) => T): T => {
    const text = files.get(name);
    if (text === undefined) throw damaged(`\`${name}\` is missing`);
    try {
      return read(text);
    } catch (error) {
      throw damaged(
        `\`${name}\` is not valid (${error instanceof z.ZodError ? 'it has no version' : messageOf(error)})`,
      );
    }
  };

  const stored = parse('goal.json', (text) => z.looseObject({ version: z.int().positive() }).parse(JSON.parse(text)));
  if (stored.version > STATE_VERSION) {
    throw new UnreadableState(
      `The goal in \`${ref}\` was stored by a newer Goalkeeper (state version ${stored.version}; this one reads up to ${STATE_VERSION}). It was left untouched. Update the action to carry on.`,
    );
  }
  const result = goalSchema.safeParse({
    ...stored,
    journal: parse('journal.jsonl', (text) =>
      text
        .split('\n')
        .filter(Boolean)
        .map((line): unknown => JSON.parse(line)),
    ),
    baseline: parse('baseline.json', (text): unknown => JSON.parse(text) ?? undefined),
  });
  if (!result.success) throw damaged(`\`${result.error.issues[0]?.path.join('.')}\` is not valid`);
  return result.data;
}
