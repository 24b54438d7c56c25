import { Secrets } from '../../src/lib/text/secrets.ts';
import { recipeOnPaper } from '../../src/loop/recipe/settle.ts';
import { readSources } from '../../src/loop/recipe/sources.ts';
import { resolveSettings } from '../../src/settings/settings.ts';
import { CI, job, node, workflow } from './workflows.js';

const NODE = { 'package.json': { scripts: { test: 'jest' } }, 'package-lock.json': '' };
const ci = (...steps) => ({ [CI]: workflow({ test: job(steps) }) });

/** The recipe of a commit with these `files` before anything has run. The default branch has the files `main`. */
async function onPaper(files, main = files) {
  const trees = { own: files, main };
  const text = (value) => (typeof value === 'object' ? JSON.stringify(value) : value);
  const runtime = {
    repository: {
      files: async (commit) => Object.keys(trees[commit]),
      read: async (commit, path) => text(trees[commit][path]),
      contains: async () => false,
    },
    settings: resolveSettings({}, ''),
    ci: { defaultBranch: 'main', isLocal: false },
    secrets: new Secrets([]),
    memory: { read: async () => ({}) },
  };
  return recipeOnPaper(runtime, await readSources(runtime, 'own', { name: 'main', tip: 'main' }));
}

test("workflows are the default branch's, and versions the commit's", async () => {
  const setupNode = { uses: 'actions/setup-node@v4', with: { 'node-version-file': '.version' } };
  const { tools } = await onPaper(
    { ...NODE, '.version': '22', ...ci(node(16), 'npx mocha') },
    { '.version': '18', ...ci(setupNode, 'npx jest') },
  );
  expect(tools).toMatchObject([{ name: 'node', version: '22', isFromAction: true }]);
});

test('a file pins the version that CI does not state', async () => {
  const pinned = { ...NODE, '.nvmrc': '22' };
  expect((await onPaper({ ...pinned, ...ci('npm test') })).tools).toEqual([
    { name: 'node', version: '22', from: '.nvmrc' },
  ]);
  expect((await onPaper({ ...pinned, ...ci(node(24), 'npm test') })).tools).toMatchObject([{ version: '24' }]);
});

test.each([
  [{ ...NODE, [CI]: 'on: [' }, 'ci.yml', 'npm test'],
  [{ 'package.json': '{"scripts": {"test": "jest"},, ' }, 'package.json', 'npm test'],
  [{ 'pyproject.toml': '[project', 'test_a.py': '' }, 'pyproject.toml', 'python -m pytest'],
  [{ 'Cargo.toml': '[[' }, 'Cargo.toml', 'cargo test'],
])('a malformed file is reported, and the tests still bind (%#)', async (files, from, command) => {
  const { checks, leftToCi } = await onPaper(files);
  expect(checks).toMatchObject([{ command: expect.stringContaining(command) }]);
  expect(leftToCi).toMatchObject([{ from, why: expect.stringContaining('not valid') }]);
});
