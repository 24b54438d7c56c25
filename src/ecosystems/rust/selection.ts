import { posix } from 'node:path';
import { hasOption, type Option, readArguments, type Syntax, valuesOf, wordsOf } from '../../lib/text/arguments.ts';
import { lineOf, literal, type Word } from '../../lib/text/shell.ts';
import type { Project } from '../project.ts';
import type { Call, Narrowed, SelectionRules } from '../selection-rules.ts';
import { type Target, targetOf } from './targets.ts';

const SYNTAX: Syntax = {
  valued: /^(?:-[pFj]|--(?:package|exclude|features|target|profile|jobs|test|bin|color|target-dir|manifest-path))$/,
  flags:
    /^(?:-[qrv]+|--(?:workspace|all|all-\w+|no-[\w-]+|locked|frozen|offline|release|verbose|quiet|lib|bins|tests|doc))$/,
};
const TARGETS = /^--(?:lib|bins?|tests?|doc|examples?|bench(?:es)?|all-targets)$/;

export const selection: SelectionRules = {
  narrow,
  namingArguments,
  builds: ({ name, args }) => name === 'cargo' && args[0]?.value === 'build',
};

/** Cargo stops at the first target that fails, and names no test of the others. */
function namingArguments({ name, args }: Call): Word[] | undefined {
  const isTest = name === 'cargo' && /^(?:\+\S+ )?test(?: |$)/.test(lineOf(args));
  return isTest && !/fail-fast| --(?: |$)|[$`]/.test(lineOf(args)) ? literal('--no-fail-fast') : undefined;
}

/** The packages stay as they are chosen, since choosing fewer would change the features that they are built with. */
async function narrow({ name, args }: Call, paths: readonly string[], project: Project): Promise<Narrowed | undefined> {
  const start = args[0]?.value.startsWith('+') ? 2 : 1;
  if (name !== 'cargo' || args[start - 1]?.value !== 'test') return undefined;
  const dashes = args.findIndex(({ value }) => value === '--');
  const end = dashes < 0 ? args.length : dashes;
  const read = readArguments(args.slice(start, end), SYNTAX);
  if (!read || hasOption(read.options, /^--(?:manifest-path|no-run)$/) || !project.has('Cargo.toml')) return undefined;
  const { options, operands } = read;
  const root = await project.read('Cargo.toml');
  const chosen = valuesOf(options, /^(?:-p|--package)$/);
  if (/^default-members/m.test(root) || chosen.some((one) => /[*?@]/.test(one))) return undefined;
  const isAll = hasOption(options, /^--(?:workspace|all)$/) || (chosen.length === 0 && !/^\[package\]/m.test(root));
  const isChosen = ({ packageName, manifest }: Target): boolean =>
    isAll
      ? !valuesOf(options, /^--exclude$/).includes(packageName)
      : chosen.includes(packageName) || (chosen.length === 0 && posix.dirname(manifest) === '.');

  const files: string[] = [];
  const flags = new Map<string, string[]>();
  for (const path of paths.filter((one) => one.endsWith('.rs'))) {
    const target = await targetOf(path, project);
    if (target === 'unknown') return undefined;
    if (!target || !isChosen(target) || !isAskedFor(target, options)) continue;
    files.push(path);
    for (const flag of target.flags) flags.set(flag.join(' '), flag);
  }
  const own = [...operands, ...wordsOf(options, TARGETS), ...literal(...[...flags.values()].flat())];
  return { args: [...args.slice(0, start), ...own, ...args.slice(end)], files, isIsolated: true };
}

function isAskedFor({ flags }: Target, options: readonly Option[]): boolean {
  if (!hasOption(options, TARGETS) || hasOption(options, /^--(?:tests|all-targets)$/)) return true;
  return flags.every(([flag, target]) =>
    options.some(({ name, value }) => name === `${flag}s` || (name === flag && value === target)),
  );
}
