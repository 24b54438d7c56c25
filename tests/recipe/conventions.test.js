import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { recipeSchema } from '../../src/goal/state/recipe.ts';
import { recipeFromConventions } from '../../src/recipe/conventions/index.ts';
import { scratchFolder } from '../support/scratch.js';
import { projectOf } from './project-of.js';

const tested = { scripts: { test: 'jest' } };
const PYTEST = { 'tests/test_a.py': '' };
const LOCKED_PYTEST = '[[package]]\nname = "pytest"\n';
const VENV = 'python3 -m venv ~/.venv';
const CTEST = 'cmake --build build --parallel 4 && ctest --test-dir build --output-on-failure --no-tests=error';
const commands = (steps) => steps.map(({ command }) => command);
const recipeOf = async (files) => recipeSchema.parse(await recipeFromConventions(projectOf(files)));

/** The same files as an editor on Windows may write them. */
const fromWindows = (files) =>
  Object.fromEntries(
    Object.entries(files).map(([path, text]) => [
      path,
      `\ufeff${(typeof text === 'string' ? text : JSON.stringify(text, null, 1)).replaceAll('\n', '\r\n')}`,
    ]),
  );

test.each([
  ['Bun', { 'package.json': tested, 'bun.lock': '' }, ['bun install --frozen-lockfile'], ['bun run test']],
  [
    "Bun's runner",
    { 'package.json': {}, 'bun.lock': '', 'a.test.ts': '' },
    ['bun install --frozen-lockfile'],
    ['bun test'],
  ],
  ['Yarn classic', { 'package.json': tested, 'yarn.lock': '' }, ['yarn install --frozen-lockfile'], ['yarn test']],
  [
    'the stated manager, over a stray lock file',
    { 'package.json': { ...tested, packageManager: 'yarn@4.1.0' }, 'pnpm-lock.yaml': '', 'yarn.lock': '' },
    ['yarn install --immutable'],
    ['yarn test'],
  ],
  [
    'a workspace that the root tests',
    {
      'package.json': { ...tested, workspaces: ['./packages/*'] },
      'package-lock.json': '',
      'packages/a/package.json': tested,
    },
    ['npm ci'],
    ['npm test'],
  ],
  [
    'a workspace with no script at the root',
    { 'package.json': {}, 'pnpm-workspace.yaml': 'packages:\n  - libs/*\n', 'libs/a/package.json': tested },
    ['pnpm install'],
    ['pnpm --recursive --if-present test'],
  ],
  [
    'a workspace with examples',
    { 'package.json': { workspaces: ['*/*'] }, 'libs/a/package.json': tested, 'examples/b/package.json': tested },
    ['npm install --no-package-lock'],
    ['cd libs/a && npm test'],
  ],
  [
    'only a folder',
    { 'web/package.json': tested, 'web/package-lock.json': '' },
    ['cd web && npm ci'],
    ['cd web && npm test'],
  ],
  [
    "examples, fixtures and other people's code",
    Object.fromEntries(
      ['examples/a', 'test/a', 'src/__fixtures__/a', 'vendor/a', 'third_party/a', '.github/a'].map((folder) => [
        `${folder}/package.json`,
        tested,
      ]),
    ),
    [],
    [],
  ],
  [
    'uv',
    { ...PYTEST, 'pyproject.toml': '[project]\n[dependency-groups]\ntests = []\n', 'uv.lock': LOCKED_PYTEST },
    ['uv sync --locked --group tests'],
    ['uv run --locked --group tests python -m pytest'],
  ],
  [
    'a uv workspace that does not lock pytest',
    {
      'pyproject.toml': '[tool.uv.workspace]\nmembers = ["a"]\n',
      'uv.lock': '',
      'a/pyproject.toml': '[project]\n',
      'a/test_a.py': '',
    },
    ['uv sync --locked --all-packages'],
    ['uv run --locked --all-packages --with pytest python -m pytest'],
  ],
  [
    'Poetry',
    { ...PYTEST, 'pyproject.toml': '[tool.poetry.group.dev]\noptional = true\n', 'poetry.lock': LOCKED_PYTEST },
    ['poetry install --with dev'],
    ['poetry run python -m pytest'],
  ],
  ['Hatch', { ...PYTEST, 'pyproject.toml': '[project]\n[tool.hatch.envs.hatch-test]\n' }, [], ['hatch test']],
  [
    'tox',
    { ...PYTEST, 'setup.py': '', 'tox.ini': '[testenv]\ndeps = pytest\n' },
    ['tox -e py --notest'],
    ['tox -e py'],
  ],
  [
    'an extra in setup.py',
    { ...PYTEST, 'setup.py': 'setup(extras_require={\n  "testing": ["mock"],\n})\n' },
    [VENV, "~/.venv/bin/pip install -q -e '.[testing]' pytest"],
    ['python -m pytest'],
  ],
  [
    'an extra in setup.cfg',
    { ...PYTEST, 'setup.cfg': '[options]\n[options.extras_require]\ndocs = a\ntest =\n  mock\n' },
    [VENV, "~/.venv/bin/pip install -q -e '.[test]' pytest"],
    ['python -m pytest'],
  ],
  [
    'Python in a folder',
    { 'api/requirements.txt': '', 'api/test_a.py': '' },
    ['cd api && python3 -m venv .venv', 'cd api && .venv/bin/pip install -q -r requirements.txt pytest'],
    ['cd api && .venv/bin/python -m pytest'],
  ],
  [
    'a Rust workspace',
    { 'Cargo.toml': '[workspace]\nmembers = ["a"]\nexclude = ["b"]\n', 'a/Cargo.toml': '', 'b/Cargo.toml': '' },
    ['cargo fetch', 'cd b && cargo fetch'],
    ['cargo test --workspace', 'cd b && cargo test'],
  ],
  [
    'Go modules',
    { 'go.mod': '', 'x/a/go.mod': '', 'x/a/a_test.go': '', 'tools/go.mod': '' },
    ['go mod download', 'cd x/a && go mod download'],
    ['go test -v ./...', 'cd x/a && go test -v ./...'],
  ],
  ['Maven modules', { 'pom.xml': '', 'a/pom.xml': '', 'a/src/test/A.java': '' }, [], ['mvn -B test']],
  [
    'Gradle in a folder',
    { 'app/settings.gradle': '', 'app/gradlew': '', 'app/a/src/test/A.kt': '' },
    [],
    ['cd app && ./gradlew test'],
  ],
  ['RSpec', { Gemfile: '', 'spec/a_spec.rb': '' }, ['bundle install'], ['bundle exec rspec']],
  [
    'Minitest',
    { Gemfile: '', Rakefile: 'Rake::TestTask.new', 'test/a_test.rb': '' },
    ['bundle install'],
    ['bundle exec rake test'],
  ],
  ["a web site's Gemfile", { Gemfile: "gem 'jekyll'" }, [], []],
  [
    'PHPUnit, and not the Makefile',
    {
      'composer.json': { 'require-dev': { 'phpunit/phpunit': '*' } },
      'phpunit.xml.dist': '',
      Makefile: 'all:\ntest:\n',
    },
    ['composer install --no-interaction'],
    ['vendor/bin/phpunit'],
  ],
  [
    'CTest, and not the Makefile',
    {
      'CMakeLists.txt': 'project(a)\noption(A_BUILD_TESTS "" OFF)\noption(A_CUDA_TESTS "" OFF)\ninclude(CTest)\n',
      Makefile: 'test:\n',
    },
    [],
    [`cmake -S . -B build -DA_BUILD_TESTS=ON && ${CTEST}`],
  ],
  [
    'a .NET solution',
    {
      'src/My Shop.sln': '"..\\test\\Unit\\Unit.csproj"',
      'test/Unit/Unit.csproj': '<PackageReference Include="xunit" />',
    },
    ["dotnet restore 'src/My Shop.sln'"],
    ["dotnet test 'src/My Shop.sln'"],
  ],
])('%s', async (_, files, setup, checks) => {
  const recipe = await recipeOf(files);
  expect([commands(recipe.setup), commands(recipe.checks)]).toEqual([setup, checks]);
  expect(await recipeOf(fromWindows(files))).toEqual(recipe);
});

test.each([
  [{ 'package.json': { packageManager: 'pnpm@10.2.0+sha512.ab' } }, 'pnpm', '10.2.0', 'package.json'],
  [{ 'package.json': {}, 'pnpm-lock.yaml': "lockfileVersion: '6.0'\n" }, 'pnpm', '8', 'pnpm-lock.yaml'],
  [{ 'web/package.json': tested, '.nvmrc': 'v22.1\n' }, 'node', '22.1', '.nvmrc'],
  [{ 'package.json': {}, '.tool-versions': 'ruby 3.3.0\nnodejs 20.1.0\n' }, 'node', '20.1.0', '.tool-versions'],
  [{ 'package.json': {}, '.nvmrc': '$(id)\n' }, 'node', undefined, 'package.json'],
  [{ 'setup.py': '', '.python-version': 'my-venv\n3.12\n' }, 'python', '3.12', '.python-version'],
  [
    { 'Cargo.toml': '', 'rust-toolchain.toml': '[toolchain]\nchannel = "1.80"\n' },
    'rust',
    '1.80',
    'rust-toolchain.toml',
  ],
  [{ 'Cargo.toml': '', 'rust-toolchain': 'nightly\n' }, 'rust', 'nightly', 'rust-toolchain'],
  [{ 'go.mod': 'go 1.22\ntoolchain go1.23.4\n' }, 'go', '1.23.4', 'go.mod'],
  [{ 'go.mod': 'go 1.15\n' }, 'go', undefined, 'go.mod'],
  [{ 'pom.xml': '', '.java-version': 'temurin64-17.0.2\n' }, 'java', '17.0.2', '.java-version'],
  [
    { 'build.gradle': '', 'gradle/wrapper/gradle-wrapper.properties': 'distributionUrl=gradle-8.10-bin.zip' },
    'java',
    '21',
    'gradle/wrapper/gradle-wrapper.properties',
  ],
  [{ Gemfile: '', 'spec/a_spec.rb': '', '.ruby-version': 'ruby-3.3.1\n' }, 'ruby', '3.3.1', '.ruby-version'],
  [{ 'A.Tests.csproj': '', 'global.json': { sdk: { version: '8.0.100' } } }, 'dotnet', '8.0.100', 'global.json'],
])('the version in %j', async (files, name, version, from) => {
  for (const form of [files, fromWindows(files)])
    expect((await recipeOf(form)).tools).toContainEqual({ name, version, from });
});

test.each(["it's $(touch x); a", '-P'])('the folder %j stays text', async (folder) => {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, folder));
  const [check] = commands((await recipeOf({ [`${folder}/package.json`]: tested })).checks);
  const output = execFileSync('bash', ['-c', `npm() { echo "\${PWD##*/}"; }; ${check}`], { cwd, encoding: 'utf8' });
  expect(output).toBe(`${folder}\n`);
});

test('projects beyond the limit are listed', async () => {
  const files = Object.fromEntries(Array.from({ length: 23 }, (_, index) => [`p${index}/package.json`, tested]));
  const { checks, leftToCi } = await recipeOf(files);
  expect([checks.length, leftToCi.length]).toEqual([20, 3]);
});
