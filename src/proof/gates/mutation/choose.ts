import { type Mutant, mutantsOf } from '../../../ecosystems/mutants/index.ts';
import type { FileChange } from '../../../git/repository.ts';
import type { Candidate } from '../../candidate.ts';
import { isCode } from '../../file-kinds.ts';
import { originalsOf } from '../../originals/originals.ts';

export const MOST_FILES = 200;

export interface PlacedMutant extends Mutant {
  change: FileChange;
}

/** The mutants of the changed source lines, in an order that covers files and lines evenly wherever it is cut off. */
export async function chooseMutants(candidate: Candidate): Promise<PlacedMutant[]> {
  const { repository, commit } = candidate;
  const files: PlacedMutant[][][] = [];
  for (const change of await changedCode(candidate)) {
    const text = (await repository.blobAt(commit, change.path, 2 ** 20))?.toString() ?? '';
    const mutants = (await mutantsOf(change.path, text, await addedLines(candidate, change))).map((mutant) => ({
      ...mutant,
      change,
    }));
    files.push(spread([...Map.groupBy(mutants, ({ line }) => line).values()]));
  }
  return inTurn(inTurn(files));
}

export async function changedCode(candidate: Candidate): Promise<FileChange[]> {
  const { source } = (await originalsOf(candidate)).restore;
  return source.filter(({ path, after }) => isCode(path) && after?.mode.startsWith('100')).slice(0, MOST_FILES);
}

export async function addedLines(
  { repository, baseline, commit }: Candidate,
  { path }: FileChange,
): Promise<Set<number>> {
  const diff = await repository.git(['diff-tree', '-p', '-U0', '-w', baseline.commit, commit, '--', path]);
  const hunks = [...diff.matchAll(/^@@ \S+ \+(\d+)(?:,(\d+))? @@/gm)];
  return new Set(
    hunks.flatMap(([, start, length = 1]) =>
      Array.from({ length: Number(length) }, (_, index) => Number(start) + index),
    ),
  );
}

/** The first of each list, then the second of each, and so on. */
export function inTurn<T>(lists: readonly (readonly T[])[]): T[] {
  return lists
    .flatMap((list) => list.map((item, index) => ({ item, index })))
    .sort((a, b) => a.index - b.index)
    .map(({ item }) => item);
}

/** Reorders a list so that every start of it samples the whole. */
export function spread<T>(items: readonly T[]): T[] {
  if (items.length <= 2) return [...items];
  const half = Math.ceil(items.length / 2);
  return inTurn([spread(items.slice(0, half)), spread(items.slice(half))]);
}
