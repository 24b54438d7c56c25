import picomatch from 'picomatch';
import { parse } from 'smol-toml';
import type { Project } from './project.ts';
import { asTable, type Table } from './restoring.ts';

/** How one project installs and tests itself. Paths and commands start at the project's folder. */
export interface Conventions {
  /** The file that these conventions follow from. */
  from: string;
  tools: string[];
  setup: string[];
  tests: string[];
  /** Marks a guess, which is dropped when another ecosystem is sure of the folder, or has tests for it. */
  unless?: 'other-ecosystem' | 'other-check' | undefined;
}

export interface Place {
  isRoot: boolean;
  /** The folders below that hold projects of their own, in the same ecosystem. */
  inner: readonly string[];
}

/** A file's name, and how to find a version in its text. */
export type Pin = readonly [file: string, version: (text: string) => string | undefined];

/** What a language's projects do when CI does not say. Each `Project` here is a view of one folder. */
export interface ConventionRules {
  /** Names of files that mark a project's folder. Without it, only the root is read. */
  manifest?: RegExp;
  read: (project: Project, place: Place) => Promise<Conventions | undefined> | Conventions | undefined;
  /** Whether a project's commands also cover the one in this folder below it. By default they do not. */
  covers?: (project: Project, folder: string) => Promise<boolean> | boolean;
  /** By tool, the files that may pin its version. The first with an answer decides. */
  pins?: Readonly<Record<string, readonly Pin[]>>;
}

const OTHER_CODE =
  /(?:^|\/)(?:[._][^/]*|(?:[^/]*[-_])?(?:examples?|samples?|demos?|fixtures?|templates?|bench(?:es|marks?)?)|vendor(?:ed)?|third[-_]?party|3rdparty|externals?|extern|deps|node_modules|test[-_]?data|playgrounds?|docs?|fuzz)\//i;

/** Examples, fixtures and other people's code, whose tests say nothing of the project. */
export function isOtherCode(path: string): boolean {
  return OTHER_CODE.test(path);
}

/** The project's files, without those of the projects inside it. */
export function ownFiles({ files }: Project, { inner }: Place): string[] {
  return files.filter((path) => !inner.some((folder) => path.startsWith(`${folder}/`)));
}

/** Whether a workspace's list of globs names a folder. */
export function isListed(globs: unknown, folder: string): boolean {
  const patterns = (Array.isArray(globs) ? globs : []).map((glob) => String(glob).replace(/^(!?)\.\/|\/$/g, '$1'));
  const matches = (glob: string): boolean => glob !== '' && picomatch.isMatch(folder, glob);
  const isExcluded = patterns.some((glob) => glob.startsWith('!') && matches(glob.slice(1)));
  return !isExcluded && patterns.some((glob) => !glob.startsWith('!') && matches(glob));
}

/** A file that does not parse reads as empty, since a goal may be to fix it. */
export function readToml(text: string): Table {
  try {
    return parse(text);
  } catch {
    return {};
  }
}

export function keysOf(value: unknown): string[] {
  return Object.keys(asTable(value));
}

/** Finds the first group of a pattern. */
export function capture(pattern: RegExp): Pin[1] {
  return (text) => pattern.exec(text)?.[1];
}
