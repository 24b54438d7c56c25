import { lineOf, literal, type Word } from '../../lib/text/shell.ts';
import type { Project } from '../project.ts';
import type { Call, Runner, SelectionRules } from '../selection-rules.ts';

/** The packages stay as they are chosen, since choosing fewer would change the features that they are built with. */
const cargoTest: Runner = {
  call: /^cargo (?:\+\S+ )?test(?= |$)/,
  template: '{files} {options}',
  dropped: /^--(?:lib|bins|tests|doc|examples|benches|all-targets)$/,
  holdsTests: (path, source) => path.endsWith('.rs') && /#\[(?:\w+::)*(?:\w*test|test_case)\b/.test(source),
  address: (files, { project }) =>
    [...new Set(files.flatMap((path) => targetsOf(path, project)))].flatMap((target) => target.split(' ')),
  isolates: () => true,
  named: (names) => ['--', ...names],
};

export const selection: SelectionRules = {
  runners: [cargoTest],
  namingArguments,
  builds: ({ name, args }) => name === 'cargo' && args[0]?.value === 'build',
};

/** Cargo stops at the first target that fails, and names no test of the others. */
function namingArguments({ name, args }: Call): Word[] | undefined {
  const isTest = name === 'cargo' && /^(?:\+\S+ )?test(?: |$)/.test(lineOf(args));
  return isTest && !/fail-fast| --(?: |$)|[$`]/.test(lineOf(args)) ? literal('--no-fail-fast') : undefined;
}

/** A module may belong to both a library and a program. */
function targetsOf(path: string, { has }: Project): string[] {
  const source = /^(?:.*\/)?src\//.exec(path)?.[0];
  if (!source) return [`--test ${/([^/]+?)(?:\/main)?\.rs$/.exec(path)?.[1]}`];
  const isInLibrary = has(`${source}lib.rs`) && !/src\/(?:main\.rs|bin\/)/.test(path);
  const isInProgram = !isInLibrary || (has(`${source}main.rs`) && path !== `${source}lib.rs`);
  return [...(isInLibrary ? ['--lib'] : []), ...(isInProgram ? ['--bins'] : [])];
}
