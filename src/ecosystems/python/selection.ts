import { posix } from 'node:path';
import {
  asOperand,
  expandOperands,
  hasOption,
  isWithin,
  leadingOptions,
  matchesAny,
  readArguments,
  type Syntax,
  valuesOf,
  wordsOf,
} from '../../lib/text/arguments.ts';
import { lineOf, literal, type Word } from '../../lib/text/shell.ts';
import type { Project } from '../project.ts';
import type { Call, Narrowed, SelectionRules, Wrapped } from '../selection-rules.ts';

const PYTEST: Syntax = {
  valued:
    /^(?:-[kmpconWr]|--(?:cov(?:-report|-config|-fail-under)?|tb|maxfail|durations|timeout|junit-?xml|ignore(?:-glob)?|deselect|rootdir|dist|color|import-mode|basetemp))$/,
  flags:
    /^(?:-[qvxsl]+|-r\w+|-n\w+|--(?:verbose|quiet|exitfirst|strict[\w-]*|doctest-modules|cov-branch|no-[\w-]+|disable-warnings))$/,
};
const RUN: Syntax = {
  valued: /^(?:-p|--(?:python|with|with-requirements|group|only-group|extra|env-file))$/,
  flags:
    /^(?:-q|--(?:locked|frozen|dev|isolated|offline|active|quiet|all-\w+|no-(?:sync|dev|project|default-groups)))$/,
};
const PYTHON: Syntax = {
  valued: /^(?:-[WX]|--(?:source|rcfile|include|omit))$/,
  flags: /^(?:-[bBuIOpa]+|-[WX].+|--(?:branch|append|parallel-mode))$/,
};
const SETTINGS = ['pytest.toml', 'pytest.ini', '.pytest.ini', 'pyproject.toml', 'tox.ini', 'setup.cfg'];
const SECTION = /^\[(?:pytest|tool:pytest|tool\.pytest(?:\.ini_options)?)\]\s*\n((?:(?!\[).*\n?)*)/m;

export const selection: SelectionRules = { unwrap, narrow };

function unwrap(words: readonly Word[]): Wrapped | undefined {
  const [program = '', action] = words.map(({ value }) => posix.basename(value));
  const upTo = (rest: Word[] | undefined): Wrapped | undefined =>
    rest && { partial: words.slice(0, words.length - rest.length), rest };
  if (/^(?:uv|poetry|pdm|pipenv|hatch)$/.test(program) && action === 'run')
    return upTo(leadingOptions(words.slice(2), RUN)?.rest);
  const start = /^python[\d.]*$/.test(program) ? 1 : program === 'coverage' && action === 'run' ? 2 : undefined;
  const module = words.findIndex(({ value }) => value === '-m');
  if (start === undefined || module < 0) return undefined;
  return leadingOptions(words.slice(start, module), PYTHON)?.rest.length === 0
    ? upTo(words.slice(module + 1))
    : undefined;
}

async function narrow({ name, args }: Call, paths: readonly string[], project: Project): Promise<Narrowed | undefined> {
  const read = /^py\.?test$/.test(name) ? readArguments(args, PYTEST) : undefined;
  if (!read || hasOption(read.options, /^(?:-[co]|--(?:pyargs|override-ini|config-file|lf|last-failed))$/))
    return undefined;
  const { options, operands } = read;
  const texts = await Promise.all(SETTINGS.map(project.read));
  const settings = texts.map((text) => SECTION.exec(text)?.[1]).find((text) => text !== undefined) ?? '';
  const added = listAt(settings, 'addopts').join(' ');
  if (/--pyargs/.test(added) || operands.some(({ value }) => value.includes('::'))) return undefined;

  const places = operands.length > 0 ? expandOperands(operands, project.files) : listAt(settings, 'testpaths');
  const names = listAt(settings, 'python_files');
  const ignored = [
    ...valuesOf(options, /^--ignore/),
    ...[...added.matchAll(/--ignore(?:-glob)?[= ](\S+)/g)].map(([, place = '']) => place),
  ];
  const skipped = ['.*', ...listAt(settings, 'norecursedirs')].map((folder) => `**/${folder}/**/*`);
  const isIn = (path: string, place: string): boolean =>
    isWithin(path, place) || matchesAny(path, [place, `${place}/**`]);
  const files = paths.filter(
    (path) =>
      /(?<!conftest|__init__)\.py$/.test(path) &&
      matchesAny(
        path,
        (names.length > 0 ? names : ['test_*.py', '*_test.py']).map((glob) => `**/${glob}`),
      ) &&
      (places.length === 0 || places.some((place) => isIn(path, place))) &&
      !ignored.some((place) => isIn(path, place)) &&
      !matchesAny(path, skipped),
  );
  const sources = await Promise.all(files.map(project.read));
  const plain = files.filter((_, index) => /^\s*(?:(?:async )?def test|class \w*Test)/m.test(sources[index] ?? ''));
  if (plain.some((path) => /\[|::/.test(path)) || (await isCollectedOtherwise(plain, project))) return undefined;
  const coverage = /--cov\b/.test(`${lineOf(args)} ${added}`) ? ['--no-cov'] : [];
  return {
    args: [...literal(...plain.map(asOperand), ...coverage), ...wordsOf(options)],
    files: plain,
    isIsolated: false,
  };
}

/** A file that is named is run even if a conftest.py leaves it out. Settings in its folder would change its name. */
async function isCollectedOtherwise(paths: readonly string[], project: Project): Promise<boolean> {
  const above = project.files.filter((file) => paths.some((path) => isWithin(path, posix.dirname(file))));
  if (above.some((file) => file.includes('/') && [...SETTINGS, 'setup.py'].includes(posix.basename(file)))) return true;
  const hooks = await Promise.all(above.filter((file) => posix.basename(file) === 'conftest.py').map(project.read));
  return hooks.some((text) => /collect_ignore|pytest_ignore_collect/.test(text));
}

/** The words of a setting, in INI or TOML. */
function listAt(settings: string, key: string): string[] {
  const value = new RegExp(String.raw`^${key}\s*=(.*(?:\n(?![\w.-]+\s*=).*)*)`, 'm').exec(settings)?.[1] ?? '';
  return value.replace(/#.*/g, '').match(/[^\s"',[\]]+/g) ?? [];
}
