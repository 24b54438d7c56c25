import {
  asOperand,
  expandOperands,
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
import { plainTests } from './test-files.ts';

const SYNTAX: Syntax = {
  valued: /^(?:-[cmT]|--(?:config|concurrency|match|timeout|node-arguments))$/,
  flags: /^(?:-[svt]|--(?:serial|verbose|tap|fail-fast|color|no-[\w-]+))$/,
};
const FOUND = /^(?:src\/|source\/)?test\.\w+$|(?:^|\/)(?:tests?\/|__tests__\/|test-[^/]*$)|\.(?:spec|test)\.\w+$/;
const HELPER_FOLDER = /(?:^|\/)(?:tests?|__tests__)\/(?:.*\/)?(?:__)?(?:helper|fixture)s?(?:__)?\//;
const IGNORED = /(?:^|\/)_(?!_)/;

export async function narrowAva(
  { args }: Call,
  paths: readonly string[],
  project: Project,
): Promise<Narrowed | undefined> {
  const read = readArguments(args, SYNTAX);
  if (!read) return undefined;
  const settings = await readSettings(project, 'ava', /^ava\.config\.\w+$/, valuesOf(read.options, /^--config$/));
  const globs = stringsAt(settings, 'files');
  const places = expandOperands(read.operands, project.files);
  if (!globs || places.some((place) => /^!|:/.test(place))) return undefined;
  const wanted = globs.filter((glob) => !glob.startsWith('!'));
  const unwanted = globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1));
  const isRun = (path: string): boolean =>
    (wanted.length > 0 ? matchesAny(path, wanted) : FOUND.test(path) && !HELPER_FOLDER.test(path)) &&
    !IGNORED.test(path) &&
    !matchesAny(path, unwanted) &&
    (places.length === 0 || places.some((place) => isWithin(path, place) || matchesAny(path, [place])));
  const files = await plainTests(paths.filter(isRun), project);
  // An operand is a glob, and a colon starts a line number.
  if (files.some((path) => /[*?[\]{}()!\\:]/.test(path))) return undefined;
  return { args: [...literal(...files.map(asOperand)), ...wordsOf(read.options)], files, isIsolated: true };
}
