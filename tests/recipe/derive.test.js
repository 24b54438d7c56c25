import { recipeSchema } from '../../src/goal/state/recipe.ts';
import { deriveRecipe } from '../../src/recipe/derive.ts';
import { projectOf } from './project-of.js';

const CI = '.github/workflows/ci.yml';
const NODE = { 'package.json': { scripts: { test: 'jest', lint: 'eslint .' } }, 'package-lock.json': '' };
const workflow = (...steps) => ({
  [CI]: {
    on: 'pull_request',
    jobs: { ci: { 'runs-on': 'ubuntu-latest', steps: steps.map((step) => (step.uses ? step : { run: step })) } },
  },
});

async function derive(files, main = files) {
  const ci = { project: projectOf(main), base: 'main', defaultBranch: 'main' };
  const recipe = recipeSchema.parse(await deriveRecipe(projectOf(files), ci));
  const lines = (steps) => steps.map(({ command, from }) => `${command} (${from})`);
  return { ...recipe, setup: lines(recipe.setup), checks: lines(recipe.checks) };
}

test("CI's tests stand in place of the conventions'", async () => {
  expect(await derive({ ...NODE, 'go.mod': '', ...workflow('npm install', 'npx jest --ci') })).toMatchObject({
    tools: [{ name: 'node' }],
    setup: ['npm install (ci.yml, job ci)'],
    checks: ['npx jest --ci (ci.yml, job ci)'],
  });
});

test("where CI only lints, the conventions' tests bind, with the setup that CI lacks", async () => {
  expect(await derive({ ...NODE, 'go.mod': '', ...workflow('npm install', 'npm run lint') })).toMatchObject({
    tools: [{ name: 'node' }, { name: 'go' }],
    setup: ['go mod download (go.mod)', 'npm install (ci.yml, job ci)'],
    checks: ['npm run lint (ci.yml, job ci)', 'npm test (package-lock.json)', 'go test -v ./... (go.mod)'],
  });
});

test("where CI tests only a folder in another language, the root's tests are added", async () => {
  const files = { 'go.mod': '', 'web/package.json': NODE['package.json'], ...workflow('cd web && npm test') };
  expect((await derive(files)).checks).toEqual(['cd web && npm test (ci.yml, job ci)', 'go test -v ./... (go.mod)']);
});

test('the conventions add no tests where those of CI need servers', async () => {
  const { checks } = await derive({ 'go.mod': '', ...workflow('docker compose up -d', 'go test -race ./...') });
  expect(checks).toEqual(['go test -race ./... (ci.yml, job ci)']);
});

test('the conventions install what an action in another repository may have', async () => {
  const { setup } = await derive({ ...NODE, ...workflow({ uses: 'acme/actions/prepare@v1' }, 'npm test') });
  expect(setup).toEqual(['npm ci (package-lock.json)']);
});

test('submodules come first', async () => {
  const { setup } = await derive({ ...NODE, '.gitmodules': '', ...workflow('npm ci', 'npm test') });
  expect(setup).toEqual(['git submodule update --init --recursive (.gitmodules)', 'npm ci (ci.yml, job ci)']);
});

test("workflows are the default branch's, and versions the commit's", async () => {
  const setupNode = { uses: 'actions/setup-node@v4', with: { 'node-version-file': '.nvmrc' } };
  const { tools, checks } = await derive(
    { ...NODE, '.nvmrc': '22', ...workflow('npx mocha') },
    { '.nvmrc': '18', ...workflow(setupNode, 'npx jest') },
  );
  expect(tools).toMatchObject([{ name: 'node', version: '22' }]);
  expect(checks).toEqual(['npx jest (ci.yml, job ci)']);
});

test('a file pins the version that CI does not state', async () => {
  const setupNode = { uses: 'actions/setup-node@v4', with: { 'node-version': 24 } };
  const pinned = { ...NODE, '.nvmrc': '22' };
  expect((await derive({ ...pinned, ...workflow('npm test') })).tools).toEqual([
    { name: 'node', version: '22', from: '.nvmrc' },
  ]);
  expect((await derive({ ...pinned, ...workflow(setupNode, 'npm test') })).tools).toMatchObject([{ version: '24' }]);
});

test.each([
  [{ ...NODE, [CI]: 'on: [' }, 'ci.yml', 'npm test'],
  [{ 'package.json': '{"scripts": {"test": "jest"},, ' }, 'package.json', 'npm test'],
  [{ 'pyproject.toml': '[project', 'test_a.py': '' }, 'pyproject.toml', 'python -m pytest'],
  [{ 'Cargo.toml': '[[' }, 'Cargo.toml', 'cargo test'],
])('a malformed file is reported, and the tests still bind (%#)', async (files, from, command) => {
  const { checks, leftToCi } = await derive(files);
  expect(checks).toEqual([expect.stringContaining(command)]);
  expect(leftToCi).toMatchObject([{ from, why: expect.stringContaining('not valid') }]);
});

test('workflows that cannot be read leave the conventions', async () => {
  const broken = { ...projectOf({ [CI]: '' }), read: () => Promise.reject(new Error('bad object')) };
  expect(await deriveRecipe(projectOf(NODE), { project: broken, base: 'main', defaultBranch: 'main' })).toMatchObject({
    checks: [{ command: 'npm test' }],
    leftToCi: [{ why: 'They cannot be read: bad object' }],
  });
});
