import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { bashTool } from '../../src/agents/tools/bash.ts';
import { describeResult } from '../../src/goal/state/checks.ts';
import { runChecks } from '../../src/proof/checks/run.ts';
import { listen } from '../support/http.js';
import { ISOLATION, withRecipe } from '../support/recipe.js';
import { hasSandbox } from '../support/scratch.js';

/** Answers with `name.txt` as it was at the start, and ends when asked to. */
const SERVER = `
const fs = require('node:fs');
const name = fs.readFileSync('name.txt', 'utf8');
process.on('SIGTERM', () => setTimeout(() => fs.writeFile('stopped.txt', 'in order', () => process.exit()), 50));
require('node:http').createServer((request, response) => {
  if (request.url !== '/crash') return response.end(name);
  console.error('out of connections');
  process.exit(3);
}).listen(process.env.PORT, '127.0.0.1');`;

const ASK = 'curl -s "http://127.0.0.1:$PORT/" || echo nobody';

async function freePort() {
  const server = await listen(() => {});
  server.close();
  return new URL(server.url).port;
}

const isServed = (port) =>
  fetch(`http://127.0.0.1:${port}/`, { headers: { connection: 'close' } }).then(
    () => true,
    () => false,
  );

async function withServer(options) {
  const files = { 'server.cjs': SERVER, 'name.txt': 'committed' };
  const port = await freePort();
  return { port, ...(await withRecipe({ files, env: { PORT: port }, services: ['node server.cjs'], ...options })) };
}

const modes = [...ISOLATION.map((isolate) => ({ isolate })), ...(hasSandbox() ? [{ network: false }] : [])];

describe.each(modes)('with %j', (rules) => {
  test('each checkout talks only to its own service, on the same port', async () => {
    await using project = await withServer({ ...rules, setup: [`(${ASK}) > seen-by-setup.txt`] });
    const worker = await project.open();
    await worker.say('printf worker > name.txt');
    await worker.checkout.services.stop();
    expect([await worker.say('cat stopped.txt'), await worker.say(ASK)]).toEqual(['in order', 'worker']);

    const clean = await project.open();
    expect([clean.failure, await clean.say('cat seen-by-setup.txt')]).toEqual([undefined, 'nobody']);
    expect(await Promise.all([clean.say(ASK), worker.say(ASK), clean.say(ASK)])).toEqual([
      'committed',
      'worker',
      'committed',
    ]);
    await project.workspace.closeCheckout(clean.checkout);
    expect(await isServed(project.port)).toBe(false);
    expect(await worker.say(ASK)).toBe('worker');
    await project.workspace.close();
    expect(await isServed(project.port)).toBe(false);
  });

  test("a service that dies is shown in the check's excerpt and to the worker, and starts again", async () => {
    await using project = await withServer(rules);
    const { checkout, say } = await project.open();
    const command = 'curl -s "http://127.0.0.1:$PORT/crash" || { sleep 0.5; exit 1; }';
    const report = '[The service `node server.cjs` ended with exit code 3]\nout of connections';
    const [result] = await runChecks(checkout, [{ command }], [], project.limits);
    expect(describeResult(result)).toBe('failed (exit 1), and a service ended: out of connections');
    const use = (input) =>
      bashTool(checkout, 60)
        .run(JSON.stringify(input), { limit: 9000 })
        .then((result) => result.text ?? result);
    expect([result.excerpt.trim(), await use({ command })]).toEqual([report, `[Exit code 1]\n${report}`]);
    expect(await say(`printf edited > name.txt; ${ASK}`)).toBe('committed');
    expect(await use({ command: ASK, restart: true })).toBe('edited');
  });
});

test("services start in order, may be slow, go into the background or only load data, and hide no server of the job's", async () => {
  const database = await listen((_, response) => response.end('database'));
  await using project = await withServer({ services: ['sleep 1; node server.cjs &', `(${ASK}) > ~/loaded.txt`] });
  const { failure, say } = await project.open();
  expect([failure, await say('cat ~/loaded.txt'), await say(ASK)]).toEqual([undefined, 'committed', 'committed']);
  expect(await say(`curl -s ${database.url}`).finally(database.close)).toBe('database');
});

test('a service whose port is still held after its restart is tried again', async () => {
  const held = 'if rm held 2>/dev/null; then echo "bind: Address already in use"; exit 1; fi; node server.cjs';
  await using project = await withServer({ services: [held] });
  const { checkout, say } = await project.open();
  await say('touch held');
  await checkout.services.stop();
  expect(await say(`${ASK}; test -e held || echo ' after a second try'`)).toBe('committed after a second try');
});

test('a service that fails to start fails the setup, with secrets masked', async () => {
  const command = 'echo "no login for $LOGIN"; exit 4';
  const host = { ...process.env, LOGIN: 'made-up-login' };
  await using project = await withRecipe({ services: [command], host, passed: ['LOGIN'], secrets: [host.LOGIN] });
  expect((await project.open()).failure).toEqual({
    stage: 'service',
    command,
    output: 'no login for ***\n[Exit code 4]',
  });
});

(hasSandbox() ? describe : describe.skip)('in the sandbox', () => {
  test('with the network off, commands reach the services and nothing else', async () => {
    const outside = await listen((_, response) => response.end('outside'));
    await using project = await withServer({ network: false });
    const { say } = await project.open();
    const both = `curl -s ${outside.url} || printf cut; printf ' '; ${ASK}`;
    // An engine always has the host's network.
    const answers = [await say(both), await say(both, { network: true }), await say(both)];
    outside.close();
    expect(answers).toEqual(['cut committed', 'outside committed', 'cut committed']);
    expect(await say('grep CapEff /proc/self/status')).toBe('CapEff:\t0000000000000000');
  });
});

test.each(ISOLATION)('a job that is killed takes its services with it (isolation %j)', async (isolate) => {
  const port = await freePort();
  const options = {
    isolate,
    files: { 'server.cjs': SERVER, 'name.txt': '' },
    env: { PORT: port },
    services: ['node server.cjs'],
  };
  const script = `
    const { withRecipe } = await import('./tests/support/recipe.js');
    await (await withRecipe(${JSON.stringify(options)})).open();
    console.log('up');`;
  const job = spawn(process.execPath, ['--input-type=module', '-e', script], { env: process.env });
  await once(job.stdout, 'data');
  const wasServed = await isServed(port);
  job.kill('SIGKILL');
  for (let tries = 0; tries < 400 && (await isServed(port)); tries++) await sleep(50);
  expect([wasServed, await isServed(port)]).toEqual([true, false]);
});
