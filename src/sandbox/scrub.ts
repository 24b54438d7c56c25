import * as fs from 'node:fs';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { collect, GENERATED_FOLDERS } from '../ecosystems/rules.ts';
import { spellingsOf } from '../lib/text/secrets.ts';

/** A spelling that is short, or a plain word, may be in a file by chance. */
const PLAIN = /^(?:.{0,7}|[a-z]{8,12})$/;
/** A shorter piece of base64 is in most files by chance. */
const SHORTEST_ENCODED = 5;
/** The clock that stamps files lags behind `Date.now()`, and some file systems keep only whole seconds. */
const CLOCK_SLACK_MS = 2000;
const PIECE = 16 * 1024 * 1024;
const DOWNLOADS = [...GENERATED_FOLDERS, 'site-packages', ...collect(({ environment }) => environment?.caches)];

interface Patterns {
  /** For any file. */
  long: RegExp;
  /** For text that is no package's. Also finds a short value, where that stands as a word by itself. */
  all: RegExp;
}

/**
 * Takes the values, in all their spellings, out of the files that have changed in `folders` since a time. No command may
 * be running, and no link is followed. `areDownloads` means that the folders hold only packages.
 * Returns the function that does the same for a text.
 */
export async function removeValues(
  values: readonly string[],
  folders: readonly string[],
  { since, areDownloads = false }: { since: number; areDownloads?: boolean },
): Promise<(text: string) => string> {
  if (values.length === 0) return (text) => text;
  const patterns = patternsFor(values);
  const inFiles = areDownloads ? { ...patterns, all: patterns.long } : patterns;
  for (const folder of folders) await scrubFolder(asBytes(folder), '/', inFiles, since - CLOCK_SLACK_MS);
  return (text) => Buffer.from(asBytes(text).replace(patterns.all, ''), 'latin1').toString();
}

/** Names and contents are searched with one character for each byte, since neither has to be UTF-8. */
function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

function patternsFor(values: readonly string[]): Patterns {
  const lines = values.flatMap((value) => value.split(/\r?\n/)).map((line) => line.trim().toWellFormed());
  const spellings = [...new Set(lines.flatMap(spellingsOf))].filter(Boolean).sort((a, b) => b.length - a.length);
  const literal = (text: string): string => asBytes(text).replace(/[\\^$.*+?()[\]{}|]/g, '\\$&');
  const long = spellings.filter((text) => !PLAIN.test(text)).map(literal);
  const short = spellings
    .filter((text) => PLAIN.test(text))
    .flatMap((text) => {
      if (lines.includes(text)) return `(?<![A-Za-z\\d])${literal(text)}(?![A-Za-z\\d])`;
      return text.length >= SHORTEST_ENCODED ? literal(text) : [];
    });
  const anyOf = (sources: string[]): RegExp => new RegExp(sources.join('|') || '(?!)', 'g');
  return { long: anyOf(long), all: anyOf([...long, ...short]) };
}

async function scrubFolder(root: string, folder: string, patterns: Patterns, since: number): Promise<void> {
  const pathOf = (name: string): Buffer => Buffer.from(root + folder + name, 'latin1');
  const isDownload = DOWNLOADS.some((name) => folder.includes(`/${name}/`));
  const { mode } = fs.lstatSync(pathOf(''));
  if ((mode & 0o700) !== 0o700) fs.chmodSync(pathOf(''), mode | 0o700);
  for (const name of fs.readdirSync(pathOf(''), 'latin1')) {
    const path = pathOf(name);
    const stats = fs.lstatSync(path);
    const isNew = stats.ctimeMs >= since;
    const label = stats.isSymbolicLink() ? `${name} ${fs.readlinkSync(path, 'latin1')}` : name;
    if (isNew && label.search(patterns.long) >= 0) fs.rmSync(path, { recursive: true });
    else if (stats.isDirectory()) await scrubFolder(root, `${folder}${name}/`, patterns, since);
    else if (isNew && stats.isFile()) scrubFile(path, stats, isDownload ? patterns.long : patterns.all, patterns.long);
  }
  await nextTurn();
}

/** A binary file keeps its length, since its parts are found by their offsets. */
function scrubFile(path: Buffer, { mode }: fs.Stats, inText: RegExp, inBinary: RegExp): void {
  const isLocked = (mode & 0o600) !== 0o600;
  if (isLocked) fs.chmodSync(path, mode | 0o600);
  const bytes = fs.readFileSync(path);
  if (bytes.length <= PIECE && !bytes.includes(0)) {
    const text = bytes.toString('latin1');
    if (text.search(inText) >= 0) fs.writeFileSync(path, text.replace(inText, ''), 'latin1');
  } else if (overwrite(bytes, inBinary)) fs.writeFileSync(path, bytes);
  if (isLocked) fs.chmodSync(path, mode);
}

/** Returns whether anything was found. The pieces overlap, so that no spelling falls between two. */
function overwrite(bytes: Buffer, pattern: RegExp): boolean {
  let isFound = false;
  for (let start = 0; start < bytes.length; start += PIECE) {
    for (const match of bytes.toString('latin1', start, start + PIECE + pattern.source.length).matchAll(pattern)) {
      bytes.fill('x', start + match.index, start + match.index + match[0].length);
      isFound = true;
    }
  }
  return isFound;
}
