// Lints the README's workflow, then runs it under `act` against the stand-ins. Needs actionlint, zizmor and act on PATH.
import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { fixBoth } from '../tests/support/example.js';
import { complete, roles } from '../tests/support/model/script.js';
import { githubVariables } from '../tests/support/runner.js';
import { git, readFiles, scratchFolder, writeFiles } from '../tests/support/scratch.js';
import { World } from '../tests/support/world.js';

process.env.TEST_FOLDER = realpathSync(mkdtempSync(join(tmpdir(), 'goalkeeper-act-')));
const [project, action, home] = [scratchFolder(), scratchFolder(), scratchFolder()];
const workflow = /```yaml\n([\s\S]*?)```/.exec(readFileSync('README.md', 'utf8'))[1];
const bundle = Object.entries(readFiles('dist')).map(([path, text]) => [`dist/${path}`, text]);
writeFiles(
  action,
  Object.fromEntries([...bundle, ...['action.yml', 'package.json'].map((path) => [path, readFileSync(path)])]),
);
writeFiles(project, { '.github/workflows/goal.yml': workflow });
git(project, ['init']);
git(project, ['commit', '--allow-empty', '-m', 'Start']);

const linted = [
  join(project, '.github/workflows/goal.yml'),
  ...Object.keys(readFiles('.github/workflows')).map((name) => `.github/workflows/${name}`),
];
await execa('actionlint', linted, { stdio: 'inherit' });
await execa('zizmor', ['--offline', '--quiet', '--config', '.github/zizmor.yml', ...linted], { stdio: 'inherit' });

const world = await World.create({ script: roles([fixBoth, complete()]), speed: 1 });

async function act({ name, payload }) {
  writeFiles(home, { 'event.json': JSON.stringify(payload) });
  // The workflow is used word for word, so the model's address arrives the way that a runner passes any input.
  // Should that ever fail, the proxy setting keeps the request on this machine.
  const variables = {
    ...githubVariables(world.hub),
    'INPUT_BASE-URL': world.model.url,
    https_proxy: world.model.server.url,
  };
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
  console.log("The README's workflow passes actionlint and zizmor, and proves a goal under act.");
} finally {
  world.close();
  rmSync(process.env.TEST_FOLDER, { recursive: true, force: true });
}
