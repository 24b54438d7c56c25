import {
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
import { readSettings, stringsAt } from './settings.ts';
import { plainTests, TEST_NAME } from './test-files.ts';

const SYNTAX: Syntax = {
  valued: /^(?:-[ctw]|--(?:config|env|testEnvironment|maxWorkers|testTimeout|testNamePattern|coverageDirectory))$/,
  flags:
    /^(?:-i|--(?:ci|coverage|runInBand|verbose|silent|forceExit|detectOpenHandles|passWithNoTests|colors?|no-\w+))$/,
};
const CHOOSES_FILES =
  /^(?:-o|--(?:test-?(?:path|match|regex)|root|(?:select|ignore)?-?projects|shard|only|changed|find|run-?tests|watch|last))/i;

export async function narrowJest(
  { args }: Call,
  paths: readonly string[],
  project: Project,
): Promise<Narrowed | undefined> {
  const read = readArguments(args, SYNTAX);
  if (!read || hasOption(read.options, CHOOSES_FILES)) return undefined;
  const { options, operands } = read;
  const given = valuesOf(options, /^(?:-c|--config)$/);
  const settings = await readSettings(project, 'jest', /^jest\.config\.\w+$/, given);
  const isTest = given.some((path) => /[/{]/.test(path.replace(/^\.\//, ''))) ? undefined : testMatcher(settings);
  const filters = patterns(expandOperands(operands, project.files), 'i');
  if (!isTest || !filters) return undefined;
  const isWanted = (path: string): boolean =>
    filters.length === 0 || filters.some((filter) => filter.test(`/${path}`) || filter.test(`./${path}`));
  const files = await plainTests(paths.filter(isTest).filter(isWanted), project);
  // The paths come first, since an option such as `--reporters` takes every word after it.
  const exact = files.map((path) => `/${path.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}$`);
  const rest = wordsOf(options, /^--(?:coverage|collectCoverage|passWithNoTests)$/);
  return {
    args: [...literal(...exact), ...rest, ...literal('--coverage=false')],
    files,
    // A worker runs several files, but each with modules and globals of its own.
    isIsolated: !/\brunner["']?\s*:/.test(settings),
  };
}

function testMatcher(settings: string): ((path: string) => boolean) | undefined {
  if (/\b(?:projects|rootDir)["']?\s*:(?!\s*["']\.\/?["'])/.test(settings)) return undefined;
  const fromRoot = (key: string, root: string): string[] | undefined =>
    stringsAt(settings, key)?.map((text) => text.replace(/<rootDir>\/?/, root));
  const globs = fromRoot('testMatch', '');
  const roots = fromRoot('roots', '');
  const wanted = patterns(stringsAt(settings, 'testRegex'));
  // Jest applies these itself, so a list that cannot be read does no harm.
  const ignored = patterns(fromRoot('testPathIgnorePatterns', '^/')) ?? [];
  if (!globs || !roots || !wanted || globs.some((glob) => glob.startsWith('!'))) return undefined;
  const isNamed = (path: string): boolean =>
    globs.length + wanted.length === 0
      ? TEST_NAME.test(path) || /(?:^|\/)__tests__\//.test(path)
      : matchesAny(path, globs) || wanted.some((pattern) => pattern.test(`/${path}`));
  return (path) =>
    isNamed(path) &&
    (roots.length === 0 || roots.some((root) => isWithin(path, root))) &&
    !ignored.some((pattern) => pattern.test(`/${path}`));
}

function patterns(sources: readonly string[] | undefined, flags?: string): RegExp[] | undefined {
  try {
    return sources?.map((source) => new RegExp(source, flags));
  } catch {
    return undefined;
  }
}
