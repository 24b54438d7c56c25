// Every name here is answered by the test's own proxy, from a server on loopback.
import { FROM_REPAIR } from '../../src/goal/state/recipe.ts';
import { attemptBaseline } from '../../src/proof/checks/baseline.ts';
import { inFreshCheckout } from '../../src/proof/checks/check-runner.ts';
import { AllowList } from '../../src/sandbox/network/allow-list.ts';
import { listen } from '../support/http.js';
import { outerProxy } from '../support/outer-proxy.js';
import { withRecipe } from '../support/recipe.js';
import { hasSandbox, scratchFolder, writeFiles } from '../support/scratch.js';

const sandboxed = hasSandbox() ? test : test.skip;

let server;
let outer;
let port;
beforeAll(async () => {
  server = await listen((_, response) => response.end('runner'));
  outer = await outerProxy(server);
  port = Number(new URL(server.url).port);
});
afterAll(() => [server.close(), outer[Symbol.dispose]()]);

const get = (name) => `curl -sf http://${name}.test`;

async function open({ env = outer.env, ...options }) {
  const allowList = new AllowList([], true);
  const project = await withRecipe({ allowList, host: { PATH: process.env.PATH, ...env }, ...options });
  const { checkRunner } = project;
  const plan = (stated) => async () => ({ checks: [...checkRunner.recipe.checks, ...stated] });
  const baselineAt = (commit, ...stated) =>
    inFreshCheckout(checkRunner, commit, async (checkout) => {
      const { baseline } = await attemptBaseline(checkRunner, checkout, commit, plan(stated));
      return { ...baseline, outcomes: baseline.checks.map(({ outcome }) => outcome), checkout };
    });
  return { ...project, allowList, baselineAt };
}

sandboxed("setup, services and the recipe's checks teach hosts, and the goal's own checks do not", async () => {
  await using project = await open({ setup: [get('setup')], services: [get('service')], checks: [get('check')] });
  const { hosts, outcomes } = await project.baselineAt(project.head, { command: get('stranger') });
  expect([hosts, outcomes]).toEqual([
    ['setup.test', 'service.test', 'check.test'],
    ['passed', 'failed'],
  ]);
});

sandboxed("a baseline of the worker's code gets the trusted commit's hosts, also once that has moved on", async () => {
  const files = { 'setup.sh': get('setup'), 'test.sh': get('check') };
  await using project = await open({ files, setup: ['mkdir once; sh setup.sh'], checks: ['sh test.sh'] });
  const work = project.change({ 'test.sh': `${get('worker')}; ${get('check')}` });
  expect(await project.baselineAt(work)).toMatchObject({ hosts: ['setup.test', 'check.test'], outcomes: ['passed'] });
  expect([...project.allowList.refused]).toEqual(['worker.test']);

  project.checkRunner.trusted.commit = project.change({ 'setup.sh': get('newer') });
  const merged = project.change({ 'setup.sh': get('newer'), 'b.txt': 'work' });
  expect((await project.baselineAt(merged)).hosts).toEqual(['setup.test', 'check.test', 'newer.test']);
});

sandboxed("a checkout of the worker's code teaches nothing, whichever commit it is said to hold", async () => {
  await using project = await open({ files: { 'test.sh': 'true' }, checks: ['sh test.sh'] });
  const { checkRunner, head, workspace } = project;
  const checkout = await workspace.openCheckout(project.change({ 'test.sh': get('worker') }), 'goal/1');
  const { baseline } = await attemptBaseline(checkRunner, checkout, head, async () => checkRunner.recipe);
  expect(baseline.hosts).toEqual([]);
});

sandboxed('the trusted commit is not run while nothing is refused', async () => {
  await using project = await open({ files: { 'test.sh': get('needless') }, checks: ['sh test.sh'] });
  expect(await project.baselineAt(project.change({ 'test.sh': 'true' }))).toMatchObject({ hosts: [] });
  expect(outer.asked).not.toContain('needless.test');
});

sandboxed("a model's repair teaches no host, and its failure carries the line that would allow it", async () => {
  await using project = await open({ setup: [get('repair')] });
  project.checkRunner.recipe.setup[0].from = FROM_REPAIR;
  expect(await project.baselineAt(project.head)).toMatchObject({
    hosts: [],
    setupFailure: { allowingLine: 'network: [setup, repair.test]' },
  });
});

sandboxed("the registries of the trusted commit's ecosystems are allowed, and none that the worker names", async () => {
  const files = {
    'app.py': '',
    'package.json': '{}',
    'examples/a/Cargo.toml': '',
    '.npmrc': '@a:registry=https://own.test/\r\n#registry=https://old.test',
  };
  await using project = await open({ files, env: { PIP_INDEX_URL: 'https://me:pw@mirror.test/simple' } });
  await project.open(project.change({ 'go.mod': '', '.npmrc': 'registry=https://worker.test/' }));
  const allowed = ['registry.npmjs.org', 'pypi.org', 'files.pythonhosted.org', 'own.test', 'mirror.test'];
  const others = ['proxy.golang.org', 'index.crates.io', 'old.test', 'worker.test'];
  expect([...allowed, ...others].filter((host) => project.allowList.admits({ host, port: 443 }))).toEqual(allowed);
});

sandboxed("npm's own proxy carries requests to its registry, and is no way out for commands", async () => {
  const HOME = scratchFolder();
  writeFiles(HOME, { '.npmrc': `registry=http://npm.test/\nproxy=${outer.env.http_proxy}` });
  await using project = await open({ files: { 'package.json': '{}' }, env: { HOME } });
  const { say } = await project.open();
  expect(await say(`${get('npm')}; curl -s -x ${outer.env.http_proxy} http://npm.test; echo " $?"`)).toBe('runner 7');
});

sandboxed("a service container is on the loopback, until the recipe's own service wants its port", async () => {
  const serve = `node -e "require('http').createServer((_, r) => r.end('own')).listen(${port})"`;
  await using project = await open({});
  const { say, checkout } = await project.open();
  expect(await say(`curl -s localhost:${port}; echo $?`)).toBe('7');
  project.allowList.allowSources([port, 80].map((number) => ({ host: 'localhost', port: number })));
  expect(await say(`curl -s localhost:${port}; cat /proc/net/tcp* | grep -c ':0050 .* 0A '`)).toBe('runner1');
  await checkout.services.define([serve]);
  expect(await say(`curl -s localhost:${port}`)).toBe('own');
});

(hasSandbox() ? describe : describe.skip).each([
  ['the proxy stands in for a host that it mocks', `[ "$no_proxy" = '*' ] || ! ${get('mocked')}`, 'proxy'],
  ["it reads its runner's arguments", 'npm test', 'test_names'],
])('a check that fails because %s', (_, command, without) => {
  test('runs without that from then on', async () => {
    const files = {
      'package.json': '{"scripts":{"test":"jest"}}',
      'node_modules/.bin/jest': '#!/bin/sh\n[ $# = 0 ]\n',
    };
    await using project = await open({ files, checks: [command, `${get('other')}; false`] });
    expect((await project.baselineAt(project.head)).checks).toMatchObject([
      { outcome: 'passed', without },
      { outcome: 'failed', without: undefined },
    ]);
  });
});
