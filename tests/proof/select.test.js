import { excerptOf } from '../../src/ecosystems/failure-excerpt.ts';
import { compareTests } from '../../src/proof/checks/compare-tests.ts';
import { withTestNames } from '../../src/proof/checks/name-tests.ts';
import { selectTests } from '../../src/proof/checks/select.ts';

const projectOf = (files) => ({
  files: Object.keys(files),
  has: (path) => path in files,
  read: async (path) => files[path] ?? '',
});
const scripts = (all) => ({ 'package.json': JSON.stringify({ scripts: all }) });
const TEST = "test('a', () => {});";
const FILES = {
  ...scripts({
    pretest: 'node build.js',
    test: 'npm run lint && jest && tsc',
    lint: 'eslint .',
    unit: 'jest',
    loop: 'npm run loop',
  }),
  'test/a.test.js': TEST,
  'test/helper.js': 'module.exports = 1;',
  'tests/test_a.py': 'def test_a(): pass',
  'tests/conftest.py': '',
  'go/cart/a_test.go': '',
  'Cargo.toml': '[package]\nname = "a"',
  'src/lib.rs': '',
  'tests/a.rs': '#[test]',
  'app/src/test/java/shop/CartTest.java': '@Test',
};
const project = projectOf(FILES);
const select = (command) => selectTests(project, command, project.files);

test.each([
  ['c8 --100 node --test test/*.js', 'env node --test test/a.test.js', true],
  ['A=1 npx jest --coverage && tsc', String.raw`A=1 npx jest '/test/a\.test\.js$' --coverage=false --verbose`, true],
  ['vitest --no-isolate', 'vitest run test/a.test.js --no-isolate --coverage.enabled=false --reporter=verbose', false],
  ['mocha -R spec test/', 'mocha -R spec test/a.test.js test/helper.js', false],
  ['tap test/**/*.js && prettier -c .', 'tap test/a.test.js --disable-coverage --allow-empty-coverage', true],
  ['uv run pytest --cov=a tests', 'uv run pytest tests/test_a.py --no-cov --cov=a', false],
  ['cd go && go vet ./... && go test -race ./...', 'cd go && go test -race ./cart', true],
  ['cargo test --all-targets', 'cargo test --test a --no-fail-fast', true],
  ['mocha test/helper.js --timeout 9 test/*.test.js', 'mocha test/helper.js --timeout 9 test/a.test.js', false],
  ['python manage.py test --parallel 2', 'python manage.py test tests.test_a --parallel 2', false],
  ['./gradlew check', './gradlew :app:test --tests shop.CartTest', false],
])('%s selects with %s', async (check, command, isIsolated) => {
  expect(await select(check)).toEqual({ command, files: [expect.any(String)], isIsolated });
});

test.each([
  ['pytest -q', "pytest tests/test_a.py -q -x -k 'a.b or c'"],
  ['node --test', String.raw`node --test '--test-name-pattern=a\.b|c' test/a.test.js`],
  ['mocha test/a.test.js', String.raw`mocha --bail '--grep=a\.b|c' test/a.test.js`],
  ['cargo test', 'cargo test --test a -- a.b c'],
])('%s runs two tests, up to the first failure, with %s', async (check, command) => {
  const narrowing = { names: ['a.b', 'c'], bails: true };
  expect((await selectTests(project, check, project.files, narrowing)).command).toBe(command);
});

test('a check that names other folders runs none of the files', async () => {
  const split = projectOf({ 'unit/a.test.js': TEST, 'e2e/b.test.js': TEST });
  expect(await selectTests(split, 'jest e2e', ['unit/a.test.js'])).toMatchObject({ command: '', files: [] });
});

test('pytest runs a file that it is given, whatever its name', async () => {
  const flat = projectOf({ 'tests.py': 'def test_a(): pass' });
  expect((await selectTests(flat, 'python -m pytest tests.py', flat.files)).files).toEqual(['tests.py']);
});

test('tap runs a file that only makes assertions', async () => {
  const plain = projectOf({ 'test/sum.js': "const t = require('tap');\nt.equal(1 + 1, 2);" });
  expect((await selectTests(plain, 'tap', plain.files)).files).toEqual(['test/sum.js']);
});

test('a pre script is kept, and analysers are dropped', async () => {
  const { command } = await select('npm test');
  expect(command).toMatch(/node build\.js.* && .*jest/);
  expect(command).not.toMatch(/lint|tsc/);
});

test.each(['make test', 'jest || true', 'jest && ./more.sh', 'jest $ARGS', 'npm run loop'])(
  '%s is not understood',
  async (check) => expect(await select(check)).toBeUndefined(),
);

test.each([
  ['npm run unit', /^npm run unit -- --verbose$/],
  ['npm test', /node build\.js.*npm run lint && jest --verbose && tsc/],
  ['pnpm unit', /pnpm exec .*jest --verbose/],
  ['npm run lint', /^npm run lint$/],
  ['cargo test --workspace', /--no-fail-fast$/],
])('%s is asked for names', async (check, run) => {
  expect(await withTestNames(check, project.read)).toMatch(run);
});

test('a time in a name may change, but a failing test may not be renamed or deleted', () => {
  const result = (status, ...names) => ({
    outcome: status,
    tests: {
      passed: 0,
      failed: 0,
      [status]: names.length,
      cases: names.map((name) => ({ name, status })),
      unloaded: [],
      opaque: [],
    },
  });
  const before = result('failed', 'due 2026-03-01T10:00:00.123Z', 'id 1772359200123');
  const faultWith = (...names) => compareTests(before, result('passed', ...names)).fault;
  expect(faultWith('due 2026-03-02T11:30:05.456Z', 'id 1772359299999')).toBeUndefined();
  expect(faultWith('other 2026-03-02T11:30:05.456Z', 'id 1772359299999')).toMatch(/did not run: .*due/);
  expect(faultWith('id 1772359299999')).toMatch(/did not run/);
});

test('the excerpt of two cargo targets has every failure, and no passing line', () => {
  const target = (...names) =>
    `running 40 tests\n${'test a_long_name_of_a_test_that_still_passes_as_it_did ... ok\n'.repeat(38)}failures:\n${names.map((name) => `---- ${name} stdout ----\n  left: 1\n`).join('')}`;
  const excerpt = excerptOf(target('a', 'b') + target('c', 'd'));
  expect(excerpt.match(/left: 1/g)).toHaveLength(4);
  expect(excerpt).not.toContain('... ok');
});
