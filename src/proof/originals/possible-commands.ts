import { simpleCommands } from '../../lib/text/shell.ts';

/** A script's own folder, or a variable that starts a path. Either is taken for the current folder. */
const UNKNOWN_FOLDER = /\$\(dirname [^)]*\)|\$\{?\w+(?:%[^}]*)?\}?(?="?\/)/g;

/** The words of everything that a script may run. It errs towards too much: a script that is missed is not restored. */
export function possibleCommands(script: string): string[][] {
  const text = script.replace(UNKNOWN_FOLDER, '.');
  // Quoted text and here-documents may be commands too, as in `sh -c "a && b"`, but need not be valid shell.
  const pieces = simpleCommands(text)?.flatMap(({ assignments, words, documents }) => [
    [...assignments, ...words].join(' '),
    ...documents,
  ]);
  return (pieces ?? [text]).flatMap(splitLoosely);
}

/** Splits at every operator, quoted or not, and takes `--option=value` for two words. */
function splitLoosely(text: string): string[][] {
  return text
    .replace(/^[ \t]*#.*|\\\n|["']/gm, '')
    .split(/[\n;&|()`]+/)
    .map((statement) => statement.trim().split(/\s+|(?<=^--[\w-]+|\s--[\w-]+)=/));
}
