// Lints every workflow, then runs the README's under `act` against the stand-ins. Needs actionlint, zizmor and act on PATH.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { fixBoth } from '../tests/support/example.js';
import { complete, roles, write } from '../tests/support/model/script.js';
import { githubVariables } from '../tests/support/runner.js';
import { git, readFiles, scratchFolder, writeFiles } from '../tests/support/scratch.js';
import { World } from '../tests/support/world.js';

process.env.TEST_FOLDER = realpathSync(mkdtempSync(join(tmpdir(), 'goalkeeper-act-')));
const project = scratchFolder();
const action = scratchFolder();
const home = scratchFolder();
const workflow = /```yaml\n([\s\S]*?)```/.exec(readFileSync('README.md', 'utf8'))[1];
const bundle = Object.entries(readFiles('dist')).map(([path, text]) => [`dist/${path}`, text]);
writeFiles(
  action,
  Object.fromEntries([...bundle, ...['action.yml', 'package.json'].map((path) => [path, readFileSync(path)])]),
);

git(project, ['init']);
git(project, ['commit', '--allow-empty', '-m', 'Start']);

const linted = ['examples', '.github/workflows'].flatMap((folder) =>
  Object.keys(readFiles(folder)).map((name) => `${folder}/${name}`),
);
await execa('actionlint', linted, { stdio: 'inherit' });
await execa('zizmor', ['--offline', '--quiet', '--config', '.github/zizmor.yml', ...linted], { stdio: 'inherit' });

const world = await World.create({ script: roles([fixBoth, complete()]), speed: 1, ownProcess: true });
// The one change to the workflow is the scripted model's address.
writeFiles(project, { '.github/workflows/goal.yml': `${workflow}          base-url: ${world.model.url}\n` });

async function act({ name, payload }) {
  writeFiles(home, { 'event.json': JSON.stringify(payload) });
  const variables = githubVariables(world.hub);
  const { all } = await execa(
    'act',
    [
      ...[name, '--eventpath', join(home, 'event.json'), '-P', 'ubuntu-latest=-self-hosted'],
      ...[
        '--local-repository',
        `OWNER/goalkeeper@v1=${action}`,
        '--no-cache-server',
        '--container-daemon-socket',
        '-',
        '--action-offline-mode',
      ],
      ...['--secret', `GITHUB_TOKEN=${world.hub.token}`, '--secret', `OPENAI_API_KEY=${world.model.key}`],
      ...Object.entries(variables).flatMap(([key, value]) => ['--env', `${key}=${value}`]),
    ],
    {
      cwd: project,
      env: { PATH: process.env.PATH, HOME: home, ACT_DISABLE_VERSION_CHECK: '1' },
      extendEnv: false,
      all: true,
      stdin: 'ignore',
      timeout: 60_000,
      killDescendants: true,
    },
  );
  return all;
}

try {
  for (const event of [world.hub.comment(1, 'Thanks for the report.'), world.hub.label(1, 'bug')]) {
    assert.doesNotMatch(await act(event), /Set up job/, 'An unrelated event started a job.');
  }
  console.log(await act(world.hub.comment(1, '/Goal Make the cart tests pass')));
  assert.equal(world.goal().status, 'complete');
  assert.equal(world.pull.draft, false);
  assert.doesNotMatch(
    await act(world.hub.comment(1, world.card)),
    /Set up job/,
    "Goalkeeper's own comment started a job.",
  );
  world.model.script = roles([write('NOTICE', 'x'), complete()]);
  await act(world.hub.review(2, 'CHANGES_REQUESTED', { body: 'Add a NOTICE.' }));
  assert.equal(world.goal().spent.turns, 2, 'A review did not reopen the goal.');
  console.log("The workflows pass actionlint and zizmor, and the README's proves a goal under act.");
} finally {
  world.close();
  rmSync(process.env.TEST_FOLDER, { recursive: true, force: true });
}
