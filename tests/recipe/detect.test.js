import { readMetric } from '../../src/proof/checks/metric.ts';
import { setupText } from '../../src/proof/checks/setup.ts';
import { isRealCommand } from '../../src/recipe/real-commands.ts';
import { conventionsAt, openWorkspace } from '../support/workspace.js';

const tested = { 'package.json': '\ufeff{\r\n"scripts": { "build": "x }", "test": "jest" } }' };
let checkRunner;
beforeAll(async () => {
  checkRunner = await openWorkspace();
});

test.each([
  [{ ...tested, 'package-lock.json': '' }, 'npm ci', ['npm test']],
  [{ ...tested, 'pnpm-lock.yaml': '' }, 'pnpm install --frozen-lockfile', ['pnpm test']],
  [{ ...tested, 'yarn.lock': '', '.yarnrc.yml': '' }, 'yarn install --immutable', ['yarn test']],
  [{ 'package.json': '{"scripts":{"test":"echo \\"Error: no test specified\\" && exit 1"}}' }, '', []],
  [
    { 'requirements.txt': '', 'tests/test_a.py': '' },
    expect.stringContaining('-r requirements.txt pytest'),
    ['python -m pytest'],
  ],
  [{ 'pyproject.toml': '[project]\noptional-dependencies.tests = []' }, expect.stringContaining("-e '.[tests]'"), []],
  [{ 'Cargo.toml': '', 'go.mod': '' }, 'cargo fetch\ngo mod download', ['cargo test', 'go test -v ./...']],
  [{ 'pom.xml': '', mvnw: '' }, '', ['./mvnw -B test']],
  [{ 'build.gradle.kts': '' }, '', ['gradle test']],
  [{ Makefile: 'all:\r\ntest: all\r\n' }, '', ['make test']],
])('setup and checks are detected (%#)', async (files, setup, checks) => {
  const recipe = await conventionsAt(checkRunner.repository, checkRunner.commit(files));
  expect([setupText(recipe), recipe.checks.map(({ command }) => command)]).toEqual([setup, checks]);
});

test("a draft's command must be one that the repository has", async () => {
  const commit = checkRunner.commit({
    ...tested,
    Makefile: 'lint:\n',
    'tools/check.sh': '',
    'README.md': 'Run `ruff check .`',
  });
  const real = ['npm run build && npm test', 'make lint', 'sh tools/check.sh', 'cargo clippy', 'ruff check .'];
  const invented = ['npm run lint', 'make test', './check.sh', 'npx eslint .', 'pytest', 'npm test && tox'];
  const answers = await Promise.all(
    [...real, ...invented].map((command) => isRealCommand(checkRunner.repository, commit, command, ['cargo test'])),
  );
  expect(answers).toEqual([...real.map(() => true), ...invented.map(() => false)]);
});

test.each([
  ['P95: 1,250.5 ms', 1250.5],
  ['> node bench.js --p95 1\np95 = 240,5', 240.5],
  ['p95 10\np95 900', 900],
  ['p950 3', undefined],
])('the metric in %j is %s', (output, value) => {
  expect(readMetric(output, { label: 'p95', op: '<', target: 250 })).toBe(value);
});
