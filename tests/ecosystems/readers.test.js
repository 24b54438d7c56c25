// The files are real runners' output. Most are of one small suite: two tests pass, one fails and one is skipped.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { php } from '../../src/ecosystems/php/index.ts';
import { python } from '../../src/ecosystems/python/index.ts';
import { namesItsTests, readTests } from '../../src/ecosystems/read-tests.ts';
import { collect } from '../../src/ecosystems/rules.ts';
import { namesWith } from '../../src/proof/checks/compare-tests.ts';
import { withTestNames as nameTests } from '../../src/proof/checks/name-tests.ts';
import { isRunnerConfiguration, isTestFile } from '../../src/proof/file-kinds.ts';
import { onlyAnalyses, reportsAllItsTests, ScriptGraph } from '../../src/proof/originals/command-closure.ts';

const outputOf = (name) => readFileSync(`tests/fixtures/outputs/${name}.txt`, 'utf8');
const withTestNames = (command) =>
  collect(({ commands }) => commands?.withTestNames).reduce((text, rewrite) => rewrite(text), command);

test.each([
  ['bun', 'cart > rounds [up]', ['cart > adds', 'is empty']],
  ['tap', 'rounds', ['adds', 'is empty']],
  ['tap-one-file', 'rounds', ['adds', 'is empty']],
  ['tap-colour', 'rounds > should be equal', []],
  ['tape', 'rounds', ['adds', 'is empty']],
  ['playwright', 'cart.spec.js › cart › rounds "up"', ['cart.spec.js › cart › adds', 'cart.spec.js › is empty']],
  [
    'vitest-retried',
    'vt/cart.test.js > cart > rounds',
    ['vt/cart.test.js > cart > adds', 'vt/cart.test.js > cart > is empty'],
  ],
  [
    'pytest-subtests',
    'tests/test_cart.py::CartTest::test_rounds',
    ['tests/test_cart.py::CartTest::test_adds', 'tests/test_cart.py::test_is_empty'],
  ],
  ['rspec', 'Cart with tax rounds', ['Cart adds', 'Cart with tax is empty']],
  ['rspec-dots', 'Cart with tax rounds', []],
  ['minitest', 'CartTest#test_rounds', ['Cart#is empty', 'CartTest#test_adds']],
  ['minitest-dots', 'CartTest#test_rounds', []],
  ['test-unit', 'test_rounds', ['test: is empty', 'test_adds']],
  ['phpunit', 'Cart: Rounds', ['Cart: Adds', 'Cart: Is empty with data set "new"']],
  ['phpunit-dots', 'Shop\\CartTest::testRounds', []],
  ['ctest', 'rounds', ['adds', 'is empty']],
  ['richgo', 'Rounds', ['Adds', 'IsEmpty']],
  ['nextest', 'rounds', ['adds', 'is_empty']],
  [
    'tox',
    'tests/test_cart.py::test_rounds',
    ['tests/test_cart.py::test_adds', 'tests/test_cart.py::test_is_empty[a - b]'],
  ],
  ['dotnet', 'Shop.CartTests.Rounds', ['Shop.CartTests.Adds', 'Shop.CartTests.IsEmpty(sizes: [0])']],
  ['dotnet-quiet', 'Shop.CartTests.Rounds', []],
  ['gradle', 'CartTest.rounds', []],
])('%s', (name, failing, passing) => {
  const tests = readTests(outputOf(name));
  expect(tests).toMatchObject({ passed: 2, failed: 1, skipped: 1, unloaded: [] });
  expect([namesWith(tests, 'failed'), namesWith(tests, 'passed').sort()]).toEqual([[failing], passing]);
  expect(namesItsTests(tests)).toBe(passing.length > 0);
  const twice = readTests(outputOf(name).repeat(2));
  expect([twice.passed, twice.failed]).toEqual([4, 2]);
});

test.each([
  ['bun', 'bad.test.ts'],
  ['tap', 'test/bad.js'],
  ['tap-colour', 'test/bad.js'],
  ['playwright', 'bad.spec.js'],
  ['rspec', 'spec/bad_spec.rb'],
  ['minitest', 'test/test_bad.rb'],
  ['phpunit', 'BadTest.php'],
  ['dotnet', 'Shop.TestAdapter.csproj'],
  ['gradle', ':compileTestJava'],
  ['richgo', 'example.com/shop/b'],
])('%s tells a test that cannot be loaded from one that fails', (name, file) => {
  expect(readTests(outputOf(`unloaded/${name}`))).toMatchObject({ failed: 0, cases: [], unloaded: [file] });
});

test.each([
  ['go test $(go list ./... | grep -v e2e)', 'go test -v $(go list ./... | grep -v e2e)'],
  ["go test -run 'Tree|Walk$' .", "go test -v -run 'Tree|Walk$' ."],
  ['go test `go list ./...` | tee log', 'go test `go list ./...` | tee log'],
  ['cd a && GOOS=linux go test ./...', 'cd a && GOOS=linux go test -v ./...'],
  ['./gradlew :a:test --info', './gradlew --rerun-tasks :a:test --info'],
  ['cd a && ./vendor/bin/phpunit -c a.xml', 'cd a && ./vendor/bin/phpunit --testdox -c a.xml'],
  ['bin/rails test', 'bin/rails test -v'],
  ...['./gradlew spotlessCheck', 'composer require phpunit', 'uv run ruff check', 'npm test'].map((same) => [
    same,
    same,
  ]),
])('%s is run as %s', (command, run) => {
  expect(withTestNames(command)).toBe(run);
});

test.each([
  ['rspec', 'SPEC_OPTS', {}, '--format documentation'],
  ['tox', 'PYTEST_ADDOPTS', {}, '-rfEp'],
  ['tox', 'PYTEST_ADDOPTS', { PYTEST_ADDOPTS: '-x' }, '-x'],
])('%s gets %s, given %j', (program, name, env, value) => {
  const script = `${program}() { printenv ${name}; }\n${withTestNames(`cd . && ${program}`)}`;
  expect(
    execFileSync('bash', ['--norc', '-c', script], { env: { PATH: process.env.PATH, ...env }, encoding: 'utf8' }),
  ).toBe(`${value}\n`);
});

test.each([
  ['bun test', 'tests'],
  ['bundle exec rspec', 'tests'],
  ['composer test', 'tests'],
  ['cmake -B build && cmake --build build && ctest', 'tests'],
  ['dotnet test', 'tests'],
  ['cargo nextest run', 'tests'],
  ['tshy && tap', 'tests'],
  ['tape test/a.js', 'tests'],
  ['npx playwright test', 'tests'],
  ['bundle exec rubocop', 'analyses'],
  ['vendor/bin/phpstan analyse', 'analyses'],
  ['dotnet format --verify-no-changes', 'analyses'],
  ['cmake --build build --target test', 'unknown'],
])('%s: %s', async (command, kind) => {
  const repository = { read: async () => '{"scripts": {"test": ["@php vendor/bin/phpunit"]}}' };
  const closure = await new ScriptGraph(repository, 'commit', ['composer.json']).closure(command);
  expect(onlyAnalyses(closure) ? 'analyses' : reportsAllItsTests(closure) ? 'tests' : 'unknown').toBe(kind);
});

test('tests and the settings of their runners are known by their paths', () => {
  const tests = ['src/Shop.Tests/Cart.cs', 'src/CartTest.php', 'lib/cart_unittest.cc'];
  const settings = ['.rspec', 'phpunit.xml.dist', 'phpunit.dist.xml', 'a.runsettings', 'CTestCustom.cmake'];
  const paths = [...tests, ...settings, 'src/Contest.cs', 'src/Latest.php', 'CMakeLists.txt'];
  expect([paths.filter(isTestFile), paths.filter(isRunnerConfiguration)]).toEqual([tests, settings]);
});

test("composer.json keeps the worker's dependencies, and gets the baseline's scripts", () => {
  const after = { require: { a: '1' }, scripts: { test: 'true' }, 'autoload-dev': { files: ['exit.php'] } };
  const restored = php.files.manifests['composer.json']('{"scripts": {"test": "phpunit"}}', JSON.stringify(after));
  expect(JSON.parse(restored)).toEqual({ require: { a: '1' }, scripts: { test: 'phpunit' } });
});

test.each(['pnpm', 'turbo'])("the mixed lines of two packages' tests are read, under %s", (name) => {
  const tests = readTests(outputOf(name));
  expect([tests.passed, namesWith(tests, 'passed').sort()]).toEqual([2, ['a', 'b']]);
});

test.each(['pytest -q', 'python -m pytest', 'uv run pytest', 'py.test --cov'])(
  '%s is asked to name its passing tests',
  (command) => {
    expect(python.commands.withTestNames(command)).toMatch(/^export PYTEST_ADDOPTS=.*-rfEp/);
  },
);

test("a test that fails in pytest's `subtests` fixture is one failure", () => {
  const tests = readTests(outputOf('pytest-subtests-fixture'));
  expect(tests).toMatchObject({ passed: 0, failed: 1, cases: [{ name: 'tests/test_more.py::test_fix[a - b]' }] });
});

test('the test in which tape crashes has failed', () => {
  const tests = readTests(outputOf('tape-crash'));
  expect([namesWith(tests, 'passed'), namesWith(tests, 'failed')]).toEqual([['a'], ['b']]);
});

test('tape and node:test are both read in one check', () => {
  const nodeTest = 'TAP version 13\n# Subtest: c\nok 1 - c\n1..1\n# tests 1\n# pass 1\n# fail 0\n';
  for (const output of [outputOf('tape') + nodeTest, nodeTest + outputOf('tape')]) {
    const tests = readTests(output);
    expect([tests.passed, tests.failed, namesWith(tests, 'passed').sort()]).toEqual([3, 1, ['adds', 'c', 'is empty']]);
  }
});

test.each([
  ['npx playwright test', 'npx playwright test --reporter=dot,junit'],
  ['npm test', 'npm test -- --reporter=dot,junit'],
  ['yarn playwright test e2e', 'yarn playwright test e2e --reporter=dot,junit'],
  ['npx playwright install', 'npx playwright install'],
])('%s is run as %s', async (command, run) => {
  const read = async (path) => (path === 'package.json' ? '{"scripts": {"test": "playwright test"}}' : '');
  expect(await nameTests(command, read)).toBe(run);
});
