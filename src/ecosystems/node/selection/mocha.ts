import { posix } from 'node:path';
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
import { readSettings, stringsAt } from './settings.ts';
import { plainTests, SCRIPT } from './test-files.ts';

const SYNTAX: Syntax = {
  valued:
    /^(?:-[rRtsugfjnO]|--(?:require|reporter|timeout|slow|ui|f?grep|jobs|config|file|ignore|exclude|extension|retries|spec|import|loader|globals?|node-option|reporter-options?))$/,
  flags:
    /^(?:-[bcp]|--(?:recursive|exit|bail|check-leaks|colors?|parallel|forbid-\w+|full-trace|sort|invert|no-[\w-]+))$/,
};

export async function narrowMocha(
  { args }: Call,
  paths: readonly string[],
  project: Project,
): Promise<Narrowed | undefined> {
  const read = readArguments(args, SYNTAX);
  if (!read || project.has('test/mocha.opts') || hasOption(read.options, /^--(?:opts|package|no-config)$/))
    return undefined;
  const { options, operands } = read;
  const settings = await readSettings(project, 'mocha', /^\.mocharc\.\w+$/, valuesOf(options, /^--config$/));
  const [configured, ignored, extensions] = ['spec', '(?:ignore|exclude)', 'extension'].map((key) =>
    stringsAt(settings, key),
  );
  if (!configured || !ignored || !extensions) return undefined;
  ignored.push(...valuesOf(options, /^--(?:ignore|exclude)$/));
  extensions.push(...valuesOf(options, /^--extension$/).flatMap((list) => list.split(',')));
  const endings = extensions.length > 0 ? extensions : ['.js', '.cjs', '.mjs'];
  const isRecursive = hasOption(options, /^--recursive$/) || /recursive["']?\s*:\s*true/.test(settings);
  const named = [...expandOperands(operands, project.files), ...valuesOf(options, /^--spec$/), ...configured];
  const isIn = (place: string, path: string): boolean =>
    matchesAny(path, [place]) ||
    (isWithin(path, place) &&
      endings.some((ending) => path.endsWith(ending)) &&
      (isRecursive || posix.relative(`/${place}`, `/${posix.dirname(path)}`) === ''));
  const loadedBy = (named.length > 0 ? named : ['test']).map((place) =>
    project.files.filter((path) => SCRIPT.test(path) && isIn(place, path)),
  );
  // Tests that a build writes are not in the tree.
  if (loadedBy.some((found) => found.length === 0)) return undefined;
  const loaded = [...new Set(loadedBy.flat())].filter((path) => !matchesAny(path, ignored));
  const plain = await plainTests(loaded, project);
  const files = paths.filter((path) => plain.includes(path));
  // The other files that mocha loads may set globals and root hooks.
  const kept = loaded.filter((path) => files.includes(path) || !plain.includes(path));
  return { args: [...wordsOf(options, /^--spec$/), ...literal(...kept.map(asOperand))], files, isIsolated: false };
}
