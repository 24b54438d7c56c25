import { posix } from 'node:path';
import { afterOptions, asOperand, type Syntax } from '../../lib/text/arguments.ts';
import type { Word } from '../../lib/text/shell.ts';
import type { Runner, SelectionRules, Wrapped } from '../selection-rules.ts';

const RUN: Syntax = {
  valued: /^(?:-p|--(?:python|with|with-requirements|group|only-group|extra|env-file))$/,
  flags:
    /^(?:-q|--(?:locked|frozen|dev|isolated|offline|active|quiet|all-\w+|no-(?:sync|dev|project|default-groups)))$/,
};
const PYTHON: Syntax = {
  valued: /^(?:-[WX]|--(?:source|rcfile|include|omit))$/,
  flags: /^(?:-[bBuIOpa]+|-[WX].+|--(?:branch|append|parallel-mode))$/,
};

const pytest: Runner = {
  call: /^py\.?test(?= |$)/,
  template: '{files} {options}',
  holdsTests,
  settingsFiles: /^(?:\.?pytest\.\w+|pyproject\.toml|tox\.ini|setup\.cfg)$/,
  address: (files, { settings }) => {
    const measuresCoverage = /^(?:py\.?test .*|addopts\s*=(?:.*\n[ \t])*.*)--cov\b/m.test(settings);
    return [...files.map(asOperand), ...(measuresCoverage ? ['--no-cov'] : [])];
  },
  named: (names) => ['-k', names.join(' or ')],
  bail: '-x',
};

const django: Runner = {
  call: /^(?:(?:python[\d.]*|coverage run) (?:\.\/)?)?manage\.py test(?= |$)/,
  template: '{files} {options}',
  holdsTests,
  address: (files) => files.map((path) => asOperand(path).replace(/\.py$/, '').replaceAll('/', '.')),
  named: (names) => names.flatMap((name) => ['-k', name]),
  bail: '--failfast',
};

export const selection: SelectionRules = { unwrap, runners: [pytest, django] };

function holdsTests(path: string, source: string): boolean {
  const isNamed = /(?:^|\/)(?:test[^/]*|[^/]*_tests?|tests?\/(?:.*\/)?(?!conftest|_)[^/]*)\.py$/.test(path);
  // The settings may give test files any other name.
  if (!isNamed) return path.endsWith('.py') && /^def test_/m.test(source) && /^\s+assert /m.test(source);
  return /^\s*(?:(?:async )?def test|class \w*Test)/m.test(source);
}

function unwrap(words: readonly Word[]): Wrapped | undefined {
  const [program = '', action] = words.map(({ value }) => posix.basename(value));
  const upTo = (rest: Word[] | undefined): Wrapped | undefined =>
    rest && { partial: words.slice(0, words.length - rest.length), rest };
  if (/^(?:uv|poetry|pdm|pipenv|hatch)$/.test(program) && action === 'run')
    return upTo(afterOptions(words.slice(2), RUN));
  const start = /^python[\d.]*$/.test(program) ? 1 : program === 'coverage' && action === 'run' ? 2 : undefined;
  const module = words.findIndex(({ value }) => value === '-m');
  if (start === undefined || module < 0) return undefined;
  return afterOptions(words.slice(start, module), PYTHON)?.length === 0 ? upTo(words.slice(module + 1)) : undefined;
}
