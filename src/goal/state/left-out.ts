import * as z from 'zod';
import { listSome } from '../../lib/text/clip.ts';

/** Something that the worker did to a file, and that is in no commit. */
export const leftOutSchema = z.object({
  path: z.string(),
  /** Completes "was left out of the commit:". For a secret, only a part of the file was. */
  why: z.string(),
  /** The change, for `git apply`, where a person could use it. */
  diff: z.string().optional(),
});
export type LeftOut = z.infer<typeof leftOutSchema>;

/** The file of the state from which a person can apply the patches. */
export const LEFT_OUT_FILE = 'left-out.patch';

/** The patch of one file may have this many bytes. */
export const LONGEST_PATCH = 50_000;

const MOST_REASONS = 5;
const MOST_KEPT = 200;

/** The list after a turn. What the turn left out replaces what is known of those paths, and `settled` paths go. */
export function mergeLeftOut(
  earlier: readonly LeftOut[] = [],
  latest: readonly LeftOut[] = [],
  settled: readonly string[] = [],
): LeftOut[] | undefined {
  const replaced = new Set([...settled, ...latest.map(({ path }) => path)]);
  const all = [...earlier.filter(({ path }) => !replaced.has(path)), ...latest];
  // An entry with a patch is always kept, since the work would be lost with it.
  const kept = all.filter(({ diff }, index) => diff !== undefined || index < MOST_KEPT);
  return kept.length > 0 ? kept : undefined;
}

/** A sentence for each reason. */
export function describeLeftOut(files: readonly LeftOut[]): string[] {
  const reasons = [...Map.groupBy(files, ({ why }) => why)];
  const others = reasons.slice(MOST_REASONS).flatMap(([, some]) => some);
  const groups = [
    ...reasons.slice(0, MOST_REASONS),
    ...(others.length > 0 ? [['git cannot take it', others] as const] : []),
  ];
  const sentences = groups.map(([why, some]) => {
    const paths = listSome(some.map(({ path }) => path));
    return `${some.length > 1 ? 'Each of ' : ''}${paths} was left out of the commit: ${why}.`;
  });
  return files.length < MOST_KEPT ? sentences : [...sentences, `There may be more: ${MOST_KEPT} files are recorded.`];
}

export function patchOf(files: readonly LeftOut[] = []): string {
  return files.map(({ diff = '' }) => diff).join('');
}
