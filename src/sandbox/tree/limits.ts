import { lstatSync, type Stats } from 'node:fs';

const MB = 1024 * 1024;
export const LARGEST_FILE = 100 * MB;
export const LARGEST_NEW_FILE = 50 * MB;
const MOST_NEW_BYTES = 200 * MB;

export interface FileToAdd {
  rawPath: string;
  bytes: number;
  /** Why the file cannot be committed. */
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

export function inspectFile(folder: string, rawPath: string, largest: number): FileToAdd {
  const refuse = (why: string): FileToAdd => ({ rawPath, bytes: 0, why });
  let stats: Stats | undefined;
  try {
    stats = statOf(folder, rawPath);
  } catch {
    return refuse('it cannot be read');
  }
  if (!stats || stats.isSymbolicLink()) return { rawPath, bytes: 0 };
  if (stats.isDirectory()) return refuse('it is a git repository of its own; remove its `.git`');
  if (!stats.isFile() || (stats.mode & 0o400) === 0) return refuse('it is not a readable file');
  return stats.size > largest ? refuse(`it is over ${largest / MB} MB`) : { rawPath, bytes: stats.size };
}

/** New files over `MOST_NEW_BYTES` in all are a command's output. Large files are left out first, then the largest folders. */
export function limitTotalSize(files: readonly FileToAdd[]): FileToAdd[] {
  const sizeOf = (some: readonly FileToAdd[]): number => some.reduce((sum, { bytes }) => sum + bytes, 0);
  if (sizeOf(files) <= MOST_NEW_BYTES) return [...files];
  const why = `the new files come to over ${MOST_NEW_BYTES / MB} MB`;
  const small = files.filter(({ bytes }) => bytes <= MB);
  const folders = [...Map.groupBy(small, ({ rawPath }) => /^[^/]*\//.exec(rawPath)?.[0]).values()];
  let room = MOST_NEW_BYTES;
  const kept = new Set(
    folders.sort((a, b) => sizeOf(a) - sizeOf(b)).flatMap((some) => ((room -= sizeOf(some)) >= 0 ? some : [])),
  );
  return files.map((file) => (kept.has(file) ? file : { ...file, why }));
}
