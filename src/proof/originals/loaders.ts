import { posix } from 'node:path';
import { collect } from '../../ecosystems/rules.ts';
import type { Repository } from '../../git/repository.ts';
import { isCode } from '../file-kinds.ts';

const IMPORTS = collect(({ source }) => source?.imports);
/** Files with these names are imported by their folder's name. */
const INDEX = /^(?:index|__init__|mod)$/;

const withoutEnding = (path: string): string => path.replace(/\.\w+$/, '');

function quotedIn(source: string): string[] {
  return [...source.matchAll(/["'`]([^"'`\n]{1,200})["'`]/g)].flatMap(([, text = '']) => text.split(' '));
}

function importedBy(source: string): string[] {
  return IMPORTS.flatMap((importsOf) => importsOf(source));
}

/** Quoted paths and imports. */
export function mentionsIn(source: string): string[] {
  return [...new Set([...quotedIn(source), ...importedBy(source)])];
}

/** For each of `paths`, the files of code in the tree that import it or name it. */
export async function loadersOf(
  repository: Repository,
  tree: string,
  paths: readonly string[],
): Promise<Map<string, string[]>> {
  if (paths.length === 0) return new Map();
  const words = paths.map((path) => posix.basename(moduleOf(path))).filter((word) => !word.includes('\n'));
  const hits = await repository.git(['grep', '-l', '-z', '-I', '-F', '-f', '-', tree], {
    input: words.join('\n'),
    accept: [1],
  });
  const files = hits.split('\0').map((hit) => hit.slice(tree.length + 1));
  const sources = await repository.readAll(tree, files.filter(isCode));
  // A quoted word, as in `mode === 'test'`, is no path.
  const mentions = [...sources].map(([file, source]) => ({
    file,
    mentions: [...quotedIn(source).filter((text) => /[./]/.test(text)), ...importedBy(source)],
  }));
  const loaders = (path: string): string[] =>
    mentions
      .filter(({ file, mentions: all }) => file !== path && all.some((mention) => leadsTo(path, file, mention)))
      .map(({ file }) => file);
  return new Map(paths.map((path) => [path, loaders(path)]));
}

/** The path by which a file is imported. */
function moduleOf(path: string): string {
  return INDEX.test(withoutEnding(posix.basename(path))) ? posix.dirname(path) : withoutEnding(path);
}

function leadsTo(path: string, from: string, mention: string): boolean {
  const targets = [path, withoutEnding(path), moduleOf(path)];
  const beside = posix.join(posix.dirname(from), mention);
  // TypeScript imports `a.ts` as `a.js`.
  if (targets.includes(beside) || (isCode(beside) && targets.includes(withoutEnding(beside)))) return true;
  // A path from some root of the project may start with an alias. One word alone says too little.
  const fromRoot = mention.replace(/^[@~#]\//, '');
  return /^\w.*\//.test(fromRoot) && targets.some((target) => `/${target}`.endsWith(`/${fromRoot}`));
}
