import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Word } from './shell.ts';

/** Which options take the next word, and which are known not to. */
export interface Syntax {
  valued: RegExp;
  flags: RegExp;
}

/** The words from the first operand on. `undefined` if a word could be either an option's value or an operand. */
export function afterOptions(words: readonly Word[], { valued, flags }: Syntax): Word[] | undefined {
  const rest = [...words];
  while (rest[0]?.value.startsWith('-')) {
    const [{ value: name }, next] = rest;
    const isOpen = !name.includes('=') && next !== undefined;
    const takesNext = isOpen && valued.test(name);
    if (name === '--' || (isOpen && !takesNext && !flags.test(name) && !next?.value.startsWith('-'))) return undefined;
    rest.splice(0, takesNext ? 2 : 1);
  }
  return rest;
}

/** The path is this file, or is somewhere in this folder. */
export function isWithin(path: string, place: string): boolean {
  const normal = posix.join(place, '.').replace(/\/$/, '');
  return normal === '.' || `${path}/`.startsWith(`${normal}/`);
}

export function matchesAny(path: string, globs: readonly string[]): boolean {
  return globs.some((glob) => glob !== '' && picomatch.isMatch(path, glob, { dot: true }));
}

/** A relative path that no program takes for an option. */
export function asOperand(path: string): string {
  return path.replace(/^[-@+]/, './$&');
}
