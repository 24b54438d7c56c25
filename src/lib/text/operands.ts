import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Word } from './shell-chain.ts';

/** The path is this file, or is somewhere in this folder. */
export function isWithin(path: string, place: string): boolean {
  const normal = posix.join(place, '.').replace(/\/$/, '');
  return normal === '.' || `${path}/`.startsWith(`${normal}/`);
}

export function matchesAny(path: string, globs: readonly string[]): boolean {
  return globs.some((glob) => glob !== '' && picomatch.isMatch(path, glob, { dot: true }));
}

/** The operands as the program gets them. To the shell `**` is `*`, and a glob that matches nothing is passed on. */
export function expandOperands(operands: readonly Word[], files: readonly string[]): string[] {
  return operands.flatMap(({ text, value }) => {
    const isGlob = text === value && /[*?[]/.test(value);
    const matches = isGlob ? picomatch(value.replace(/\*+/g, '*')) : undefined;
    const found = matches ? files.filter((path) => matches(path)) : [];
    return found.length > 0 ? found : [value];
  });
}

/** A relative path that no program takes for an option. */
export function asOperand(path: string): string {
  return path.replace(/^[-@+]/, './$&');
}
