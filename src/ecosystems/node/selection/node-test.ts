import {
  asOperand,
  expandOperands,
  hasOption,
  isWithin,
  matchesAny,
  readArguments,
  type Syntax,
  valuesOf,
  wordsOf,
} from '../../../lib/text/arguments.ts';
import { literal } from '../../../lib/text/shell.ts';
import type { Project } from '../../project.ts';
import type { Call, Narrowed } from '../../selection-rules.ts';
import { plainTests } from './test-files.ts';

export const NODE: Syntax = {
  valued:
    /^(?:-[rC]|--(?:require|import|(?:experimental-)?loader|conditions|env-file|(?:experimental-)?test-(?:reporter[\w-]*|\w+-pattern|concurrency|timeout|isolation|shard|global-setup|coverage-\w+)))$/,
  flags: /^--(?:test|test-only|test-force-exit|experimental-[\w-]+|no-[\w-]+|enable-source-maps|expose-gc|trace-\w+)$/,
};
const FOUND = /(?:^|\/)test\/|(?:^|\/)test(?:-[^/]+)?\.\w+$|[._-]test\.\w+$/;

export async function narrowNodeTest(
  { name, args }: Call,
  paths: readonly string[],
  project: Project,
): Promise<Narrowed | undefined> {
  const { options = [], operands = [] } = readArguments(args, NODE) ?? {};
  if (!hasOption(options, /^--test$/) || hasOption(options, /shard|config-file/)) return undefined;
  const places = expandOperands(operands, project.files);
  // Tests that a build writes are not in the tree, and their sources cannot be named.
  const reaches = (place: string, path: string): boolean => isWithin(path, place) || matchesAny(path, [place]);
  if (!places.every((place) => project.files.some((path) => reaches(place, path)))) return undefined;
  const isRun = (path: string): boolean =>
    places.length === 0
      ? FOUND.test(path)
      : places.some((place) => matchesAny(path, [place]) || (isWithin(path, place) && FOUND.test(path)));
  const files = await plainTests(paths.filter(isRun), project);
  // Node 21 and later take an operand for a glob. Which endings Node finds by itself depends on its version.
  const isDoubtful = (path: string): boolean =>
    /[*?[\]{}()!\\]/.test(path) || (name === 'node' && places.length === 0 && !/\.[cm]?js$/.test(path));
  if (files.some(isDoubtful)) return undefined;
  return {
    args: [...wordsOf(options, /test-coverage/), ...literal(...files.map(asOperand))],
    files,
    isIsolated: !valuesOf(options, /test-isolation$/).includes('none'),
  };
}
