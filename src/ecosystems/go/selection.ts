import { posix } from 'node:path';
import { hasOption, isWithin, readArguments, type Syntax, wordsOf } from '../../lib/text/arguments.ts';
import { literal } from '../../lib/text/shell.ts';
import type { Project } from '../project.ts';
import type { Call, Narrowed, SelectionRules } from '../selection-rules.ts';

const SYNTAX: Syntax = {
  valued:
    /^--?(?:run|skip|tags|timeout|count|p|parallel|cpu|bench|benchtime|shuffle|mod|vet|\w+flags|cover(?:profile|mode|pkg))$/,
  flags: /^--?(?:v|race|short|cover|failfast|json|trimpath|benchmem|fullpath)$/,
};
const MOST_NAMED = 100;
const NO_PACKAGE = /(?:^|\/)(?:testdata\/|vendor\/|[_.])/;

export const selection: SelectionRules = {
  narrow,
  onlyNamed,
  builds: ({ name, args }) => name === 'go' && args[0]?.value === 'build',
};

/** A package's test files are compiled together, so the package is what is selected. */
async function narrow(
  { name, args: [action, ...args] }: Call,
  paths: readonly string[],
  project: Project,
): Promise<Narrowed | undefined> {
  const read = name === 'go' && action?.value === 'test' ? readArguments(args, SYNTAX) : undefined;
  if (!read || hasOption(read.options, /^-(?:args|C|c)$/)) return undefined;
  const patterns = read.operands.length > 0 ? read.operands.map(({ value }) => value) : ['.'];
  if (!patterns.every((pattern) => /^\.(?:\/[\w-][\w.-]*)*(?:\/|\/\.\.\.)?$/.test(pattern))) return undefined;
  const modules = project.files.filter((path) => path.endsWith('/go.mod')).map((path) => posix.dirname(path));
  if (modules.length > 0 && project.has('go.work')) return undefined;
  const isListed = (path: string, pattern: string): boolean =>
    pattern.endsWith('/...')
      ? isWithin(path, pattern.slice(0, -4)) && !NO_PACKAGE.test(path)
      : posix.relative(`/${pattern}`, `/${posix.dirname(path)}`) === '';
  const files = paths.filter(
    (path) =>
      path.endsWith('_test.go') &&
      patterns.some((pattern) => isListed(path, pattern)) &&
      !modules.some((module) => isWithin(path, module)),
  );
  const packages = new Set(files.map((path) => (path.includes('/') ? `./${posix.dirname(path)}` : '.')));
  return { args: [...literal('test'), ...wordsOf(read.options), ...literal(...packages)], files, isIsolated: true };
}

/** A panic ends all tests of a package. The variable reaches a `go test` behind `make` too. */
function onlyNamed(command: string, names: readonly string[]): string {
  const tests = [...new Set(names.map((name) => name.replace(/\/.*/, '')))].slice(0, MOST_NAMED);
  const areGoTests = tests.length > 0 && tests.every((name) => /^(?:Test|Example|Fuzz)\w*$/.test(name));
  return areGoTests ? `export GOFLAGS="\${GOFLAGS:-} -run=^(${tests.join('|')})\\$" && ${command}` : command;
}
