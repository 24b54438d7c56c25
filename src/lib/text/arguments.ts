import { posix } from 'node:path';
import picomatch from 'picomatch';
import { isComputed, type Word } from './shell.ts';

export interface Option {
  name: string;
  value?: string;
  words: Word[];
}

/** Which options take the next word, and which are known not to. */
export interface Syntax {
  valued: RegExp;
  flags: RegExp;
}

export interface Arguments {
  options: Option[];
  operands: Word[];
}

/** `undefined` if a word could be either an option's value or an operand, or is only known to the shell. */
export function readArguments(words: readonly Word[], syntax: Syntax): Arguments | undefined {
  const found: Arguments = { options: [], operands: [] };
  let rest = words;
  while (rest.length > 0) {
    const leading = leadingOptions(rest, syntax);
    if (!leading) return undefined;
    found.options.push(...leading.options);
    found.operands.push(...leading.rest.slice(0, 1));
    rest = leading.rest.slice(1);
  }
  return found.operands.some(isComputed) ? undefined : found;
}

/** The options before the first operand, and the words from there on. */
export function leadingOptions(
  words: readonly Word[],
  { valued, flags }: Syntax,
): { options: Option[]; rest: Word[] } | undefined {
  const options: Option[] = [];
  const rest = [...words];
  while (rest[0]?.value.startsWith('-')) {
    const next = rest[1];
    const [, name = '', attached] = /^([^=]*)(?:=(.*))?$/s.exec(rest[0].value) ?? [];
    const isOpen = attached === undefined && next !== undefined;
    const takesNext = isOpen && valued.test(name);
    if (name === '--' || (isOpen && !takesNext && !flags.test(name) && !next?.value.startsWith('-'))) return undefined;
    options.push({ name, value: takesNext ? next?.value : attached, words: rest.splice(0, takesNext ? 2 : 1) });
  }
  return { options, rest };
}

export function hasOption(options: readonly Option[], name: RegExp): boolean {
  return options.some((option) => name.test(option.name));
}

export function valuesOf(options: readonly Option[], name: RegExp): string[] {
  return options.flatMap((option) => (name.test(option.name) ? (option.value ?? []) : []));
}

/** The options as words again, less those that are `dropped`. */
export function wordsOf(options: readonly Option[], dropped?: RegExp): Word[] {
  return options.flatMap(({ name, words }) => (dropped?.test(name) ? [] : words));
}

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
