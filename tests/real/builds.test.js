// Real builds inside the sandbox, by the detected `setup` and check. Each downloads a real dependency.
import { execa } from 'execa';
import { attemptBaseline } from '../../src/proof/checks/baseline.ts';
import { inFreshCheckout } from '../../src/proof/checks/check-runner.ts';
import { runSetup } from '../../src/proof/checks/setup.ts';
import { AllowList } from '../../src/sandbox/network/allow-list.ts';
import { maven } from '../support/projects/java.js';
import { readFiles, scratchFolder, writeFiles } from '../support/scratch.js';
import { conventionsAt, openWorkspace } from '../support/workspace.js';

async function locked(files, command) {
  const cwd = scratchFolder();
  writeFiles(cwd, files);
  await execa('sh', ['-c', command], { cwd });
  return readFiles(cwd);
}

const SERVER_TEST = `require('node:test').test('serves', async () => {
  const server = require('node:http').createServer((_, response) => response.end('' + require('is-number')(1))).listen(0, '127.0.0.1');
  await require('node:events').once(server, 'listening');
  require('node:assert').equal(await (await fetch('http://localhost:' + server.address().port)).text(), 'true');
  server.close();
});`;

test.each([
  [
    'npm ci',
    () =>
      locked(
        { 'package.json': '{"scripts":{"test":"node --test"}}', 'a.test.js': SERVER_TEST },
        'npm install --package-lock-only is-number@7',
      ),
  ],
  [
    'pip install',
    () => ({
      'requirements.txt': 'six==1.16.0',
      'test_a.py': 'import six, sys\ndef test_a():\n    assert six.PY3 and sys.prefix != sys.base_prefix\n',
    }),
  ],
  [
    'cargo fetch',
    () => ({
      'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]\nitoa = "1"\n',
      'src/lib.rs': '#[test] fn a() { assert_eq!(itoa::Buffer::new().format(7), "7"); }',
    }),
  ],
  [
    'go mod download',
    () =>
      locked(
        {
          'go.mod': 'module example.com/a\ngo 1.21\n',
          'a_test.go':
            'package a\nimport ("testing"; "github.com/google/uuid")\nfunc TestA(t *testing.T) { if uuid.NewString() == "" { t.Fail() } }',
        },
        'go get github.com/google/uuid@v1.6.0',
      ),
  ],
  [
    'mvn -B test',
    () => ({
      ...maven.files,
      [maven.paths.source]: maven.source(),
      [maven.paths.test]: maven.suite([{ title: 'a', call: 'twice(2)', expected: 4 }]),
    }),
  ],
])(
  '%s works on an open network, under `network: setup`, and with the hosts that it reached',
  async (command, files) => {
    const project = await files();
    const passes = [{ excerpt: '', outcome: 'passed', tests: { passed: 1 } }];
    expect((await baselineOf(project, command)).checks).toMatchObject(passes);
    const { checks, hosts } = await baselineOf(project, command, new AllowList([], true));
    expect([checks, hosts.length > 0]).toMatchObject([passes, true]);
    expect((await baselineOf(project, command, new AllowList(hosts, false))).checks).toMatchObject(passes);
  },
  900_000,
);

test.each([
  ['npm install is-number@7', { 'index.js': '' }],
  ['pip install six==1.16.0', { 'app.py': '' }],
  ['go get github.com/google/uuid@v1.6.0', { 'go.mod': 'module example.com/a\ngo 1.21\n' }],
  ['cargo add itoa && cargo fetch', { 'Cargo.toml': '[package]\nname = "a"\nversion = "0.1.0"\n', 'src/lib.rs': '' }],
])('`%s` works by default in a project that has no dependency yet', async (command, files) => {
  const { checkRunner, start } = await open(files, new AllowList([], true));
  const result = await inFreshCheckout(checkRunner, start, async (checkout) => {
    await runSetup(checkout, { ...checkRunner, recipe: { ...checkRunner.recipe, setup: [] } });
    return checkout.run(command, checkRunner.limits);
  });
  expect(result).toMatchObject({ exitCode: 0, refusal: undefined });
});

async function open(files, allowList) {
  const { repository, workspace, commit } = await openWorkspace({ isolate: true, allowList });
  const start = commit(files);
  const recipe = await conventionsAt(repository, start);
  const limits = { seconds: 200, signal: new AbortController().signal };
  return {
    start,
    checkRunner: { repository, workspace, recipe, branch: 'goal/1', limits, trusted: { commit: start } },
  };
}

async function baselineOf(files, command, allowList) {
  const { checkRunner, start } = await open(files, allowList);
  expect(JSON.stringify(checkRunner.recipe)).toContain(command);
  const { baseline } = await inFreshCheckout(checkRunner, start, (checkout) =>
    attemptBaseline(checkRunner, checkout, start, () => ({ checks: checkRunner.recipe.checks })),
  );
  return baseline;
}
