import {
  expandOperands,
  hasOption,
  isWithin,
  readArguments,
  type Syntax,
  wordsOf,
} from '../../../lib/text/arguments.ts';
import { literal } from '../../../lib/text/shell.ts';
import type { Project } from '../../project.ts';
import type { Call, Narrowed } from '../../selection-rules.ts';
import { plainTests } from './test-files.ts';

const SYNTAX: Syntax = {
  valued: /^(?:-[tr]|--(?:preload|timeout|test-name-pattern|rerun-each|reporter[\w-]*|coverage-\w+|env-file))$/,
  flags: /^--(?:coverage|todo|only|concurrent|smol)$/,
};

export async function narrowBun(
  { args: [action, ...args] }: Call,
  paths: readonly string[],
  project: Project,
): Promise<Narrowed | undefined> {
  const read = action?.value === 'test' ? readArguments(args, SYNTAX) : undefined;
  if (!read || hasOption(read.options, /^(?:-c|--(?:config|cwd|shard))$/)) return undefined;
  // No option turns off a threshold that the settings turn on.
  const settings = await project.read('bunfig.toml');
  const hasThreshold = /^coverage\s*=\s*true/m.test(settings) && settings.includes('coverageThreshold');
  if (hasThreshold || /^(?:root|pathIgnorePatterns)\s*=/m.test(settings)) return undefined;
  const filters = expandOperands(read.operands, project.files);
  const isRun = (path: string): boolean =>
    /[._](?:test|spec)\.\w+$/.test(path) &&
    (filters.length === 0 || filters.some((filter) => path.includes(filter) || isWithin(path, filter)));
  const files = await plainTests(paths.filter(isRun), project);
  const named = literal(...files.map((path) => `./${path}`));
  return { args: [...literal('test'), ...named, ...wordsOf(read.options, /^--coverage/)], files, isIsolated: false };
}
