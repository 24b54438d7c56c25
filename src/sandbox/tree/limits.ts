import { lstatSync, type Stats } from 'node:fs';

const MB = 1024 * 1024;
export const LARGEST_FILE = 100 * MB;
export const LARGEST_NEW_FILE = 50 * MB;
const MOST_NEW_BYTES = 200 * MB;

export interface Candidate {
  rawPath: string;
  bytes: number;
  /** Why it cannot be committed. */
  why?: string;
}

function statOf(folder: string, rawPath: string): Stats | undefined {
  return lstatSync(Buffer.concat([Buffer.from(`${folder}/`), Buffer.from(rawPath, 'latin1')]), {
    throwIfNoEntry: false,
  });
}

export function exists(folder: string, rawPath: string): boolean {
  try {
    return statOf(folder, rawPath) !== undefined;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code !== 'ENOTDIR';
  }
}

export function examine(folder: string, rawPath: string, largest: number): Candidate {
  const unfit = (why: string): Candidate => ({ rawPath, bytes: 0, why });
  let stats: Stats | undefined;
  try {
    stats = statOf(folder, rawPath);
  } catch {
    return unfit('it cannot be read');
  }
  if (!stats || stats.isSymbolicLink()) return { rawPath, bytes: 0 };
  if (stats.isDirectory()) return unfit('it is a git repository of its own; remove its `.git`');
  if (!stats.isFile() || (stats.mode & 0o400) === 0) return unfit('it is not a readable file');
  return stats.size > largest ? unfit(`it is over ${largest / MB} MB`) : { rawPath, bytes: stats.size };
}

/** So much is a command's output, and no one's writing. The large files go first, and then the heaviest folders. */
export function withinTotal(files: readonly Candidate[]): Candidate[] {
  const weigh = (some: readonly Candidate[]): number => some.reduce((sum, { bytes }) => sum + bytes, 0);
  if (weigh(files) <= MOST_NEW_BYTES) return [...files];
  const why = `the new files come to over ${MOST_NEW_BYTES / MB} MB`;
  const small = files.filter(({ bytes }) => bytes <= MB);
  const folders = [...Map.groupBy(small, ({ rawPath }) => /^[^/]*\//.exec(rawPath)?.[0]).values()];
  let room = MOST_NEW_BYTES;
  const kept = new Set(
    folders.sort((a, b) => weigh(a) - weigh(b)).flatMap((some) => ((room -= weigh(some)) >= 0 ? some : [])),
  );
  return files.map((file) => (kept.has(file) ? file : { ...file, why }));
}
