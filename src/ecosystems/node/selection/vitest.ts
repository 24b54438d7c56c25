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
import { lineOf, literal } from '../../../lib/text/shell.ts';
import type { Project } from '../../project.ts';
import type { Call, Narrowed } from '../../selection-rules.ts';
import { readSettings, stringsAt } from './settings.ts';
import { plainTests, TEST_NAME } from './test-files.ts';

const SYNTAX: Syntax = {
  valued:
    /^(?:-[ctr]|--(?:config|root|dir|project|reporter|environment|pool|mode|exclude|maxWorkers|testTimeout|retry))$/,
  flags: /^--(?:run|coverage|typecheck|globals|passWithNoTests|no-[\w-]+)$/,
};
/** Blocks that have an `include` of their own. */
const OTHER_BLOCKS =
  /\b(?:coverage|typecheck|optimizeDeps|deps|benchmark)\s*:\s*\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}/g;

export async function narrowVitest(
  { args }: Call,
  paths: readonly string[],
  project: Project,
): Promise<Narrowed | undefined> {
  const read = readArguments(args, SYNTAX);
  if (!read || hasOption(read.options, /^(?:-r|--(?:root|shard|changed|dir))$/)) return undefined;
  const { options, operands } = read;
  const [first = ''] = operands.map(({ value }) => value);
  if (/^(?:watch|dev|bench|related|list|typecheck)$/.test(first)) return undefined;
  const given = valuesOf(options, /^(?:-c|--config)$/);
  const whole = await readSettings(project, 'vitest', /^vite(?:st)?\.(?:config|workspace)\.\w+$/, given);
  const settings = whole.replace(OTHER_BLOCKS, '');
  // Each project has its own settings, and Vitest applies them to the files that it is given.
  const isSpread =
    /\b(?:projects|workspace|root|dir)\s*:|mergeConfig|from ['"]\./.test(settings) ||
    project.files.some((path) => path.startsWith('vitest.workspace.'));
  const included = (isSpread ? undefined : stringsAt(settings, 'include')) ?? [];
  const excluded = [
    ...((isSpread ? undefined : stringsAt(settings, 'exclude')) ?? []),
    ...valuesOf(options, /^--exclude$/),
  ];
  const filters = expandOperands(operands.slice(first === 'run' ? 1 : 0), project.files);
  const isRun = (path: string): boolean =>
    (included.length > 0 ? matchesAny(path, included) : TEST_NAME.test(path)) &&
    !matchesAny(path, excluded) &&
    (filters.length === 0 || filters.some((filter) => path.includes(filter) || isWithin(path, filter)));
  const files = await plainTests(paths.filter(isRun), project);
  // A colon starts a line number.
  if (files.some((path) => path.includes(':'))) return undefined;
  const others = isSpread ? project.files.filter((path) => /(?:^|\/)vite(?:st)?\.[\w.]+$/.test(path)) : [];
  const texts = [lineOf(args), whole, ...(await Promise.all(others.map(project.read)))];
  return {
    args: [
      ...literal('run', ...files.map(asOperand)),
      ...wordsOf(options, /^--(?:run$|coverage|passWithNoTests)/),
      ...literal('--coverage.enabled=false'),
    ],
    files,
    isIsolated: !texts.some((text) => /isolate(?!d|["']?\s*:\s*true)|single(?:Thread|Fork)/.test(text)),
  };
}
