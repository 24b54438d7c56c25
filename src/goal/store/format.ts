import * as z from 'zod';
import { messageOf } from '../../lib/errors/errors.ts';
import { FORK_PATCH_FILE } from '../state/fork.ts';
import { type Goal, goalSchema } from '../state/goal.ts';
import { isKept, leftOut } from '../state/images/thread-images.ts';
import { LEFT_OUT_FILE, patchOf } from '../state/left-out.ts';
import { withoutPlan } from '../state/work.ts';
import { fromV1 } from './migrations/from-v1.ts';
import { fromV2 } from './migrations/from-v2.ts';

type Json = Record<string, unknown>;

/** Each migration takes a state to the next version, starting with version 1. */
const MIGRATIONS: readonly ((stored: Json) => Json)[] = [fromV1, fromV2];

export const STATE_VERSION = MIGRATIONS.length + 1;
/** What is long and seldom changes has a file of its own, so that a save does not send it again. */
export const STATE_FILES = ['goal.json', 'journal.jsonl', 'baseline.json', 'background.json', 'runs.json'] as const;
/** Work that is not on the branch, as a patch against the goal's head. */
const PATCH_FILE = 'work.patch';

function imageFile({ id }: { id: string }): string {
  return `image-${id}`;
}

/** The files that the goal knows only by their blobs. */
export function blobsOf({ work: { patch }, images = [], fork }: Goal): [name: string, blob: string][] {
  const blobs = images.filter(isKept).map((image): [string, string] => [imageFile(image), image.blob]);
  if (fork?.work) blobs.push([FORK_PATCH_FILE, fork.work.patch], ['fork.pack', fork.work.pack]);
  return patch ? [[PATCH_FILE, patch], ...blobs] : blobs;
}

type StateFile = (typeof STATE_FILES)[number];

/** A state that cannot be opened, and so is never overwritten. */
export class UnreadableState extends Error {}

export function encode({
  journal,
  background,
  runs,
  work: current,
  ...goal
}: Goal): Record<StateFile, string> & { [LEFT_OUT_FILE]?: string } {
  // The run that carries on has to take the baseline, and would take one with no results for finished.
  const { baseline, patch: _patch, ...work } = current.baseline?.isPending ? withoutPlan(current) : current;
  const json = (value: unknown, indent?: number): string => JSON.stringify(value, undefined, indent);
  return {
    'goal.json': `${json({ version: STATE_VERSION, ...goal, work }, 2)}\n`,
    'journal.jsonl': journal.map((turn) => `${json(turn)}\n`).join(''),
    'baseline.json': `${json(baseline ?? null)}\n`,
    'background.json': `${json(background ?? null)}\n`,
    'runs.json': `${json(runs)}\n`,
    ...(patchOf(goal.leftOut) && { [LEFT_OUT_FILE]: patchOf(goal.leftOut) }),
  };
}

/** `blobs` has the blob of each file of the state. */
export function decode(
  ref: string,
  files: ReadonlyMap<string, string>,
  blobs: ReadonlyMap<string, string> = new Map(),
): Goal {
  const damaged = (fault: string): UnreadableState =>
    new UnreadableState(
      `The goal stored in \`${ref}\` is damaged: ${fault}. It was left untouched. Point the ref at an earlier commit of its history, or delete it to start again; the branch is not affected.`,
    );
  const parse = <T>(name: StateFile, read: (text: string) => T): T => {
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
  const optional = (text: string): unknown => JSON.parse(text) ?? undefined;
  const lines = (text: string): unknown[] => text.split('\n').filter(Boolean).map(optional);

  const stored = parse('goal.json', (text) => z.looseObject({ version: z.int().positive() }).parse(JSON.parse(text)));
  if (stored.version > STATE_VERSION) {
    throw new UnreadableState(
      `The goal in \`${ref}\` was stored by a newer Goalkeeper (state version ${stored.version}; this one reads up to ${STATE_VERSION}). It was left untouched. Update the action to carry on.`,
    );
  }
  const whole: Json = {
    ...stored,
    journal: parse('journal.jsonl', lines),
    baseline: parse('baseline.json', optional),
    background: stored.version > 1 ? parse('background.json', optional) : undefined,
    runs: stored.version > 1 ? parse('runs.json', optional) : {},
  };
  try {
    const { baseline, work, ...goal } = MIGRATIONS.slice(stored.version - 1).reduce((state, up) => up(state), whole);
    const parsed = goalSchema.parse({ ...goal, work: { ...(work as Json), baseline, patch: blobs.get(PATCH_FILE) } });
    // Someone may have taken an image out of the state, and the next save could not name it.
    const images = parsed.images?.map((image) =>
      isKept(image) && blobs.get(imageFile(image)) !== image.blob ? leftOut(image, 'unavailable') : image,
    );
    return images ? { ...parsed, images } : parsed;
  } catch (error) {
    throw error instanceof z.ZodError ? damaged(`\`${error.issues[0]?.path.join('.')}\` is not valid`) : error;
  }
}
