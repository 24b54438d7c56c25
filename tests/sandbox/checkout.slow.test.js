import { readdirSync, readFileSync } from 'node:fs';
import { listen } from '../support/http.js';
import { hasSandbox } from '../support/scratch.js';
import { openWorkspace } from '../support/workspace.js';

async function openCheckout(rules) {
  const { workspace, commit } = await openWorkspace(rules);
  return workspace.openCheckout(commit({ 'a.txt': 'a' }), 'goal/1');
}

function processesRunning(marker) {
  const commandOf = (pid) => Promise.try(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8')).catch(() => '');
  return Promise.all(readdirSync('/proc').filter(Number).map(commandOf)).then((lines) =>
    lines.filter((line) => line === `sleep\0${marker}\0`),
  );
}

test('1 GB of output keeps its start and end, in bounded memory', async () => {
  const checkout = await openCheckout();
  const before = process.memoryUsage.rss();
  const gigabyte = 'yes 0123456789 | head -c 10000000 > part; cat $(yes part | head -n 100)';
  const { output, exitCode } = await checkout.run(`echo first; ${gigabyte}; echo last`, { seconds: 200 });
  expect([exitCode, output.slice(0, 6), output.slice(-5)]).toEqual([0, 'first\n', 'last\n']);
  expect(output.length).toBeLessThan(17 * 2 ** 20);
  expect(process.memoryUsage.rss() - before).toBeLessThan(400 * 2 ** 20);
});

describe.each([...(hasSandbox() ? [true] : []), false])('with isolation %j', (isolate) => {
  let checkout;
  beforeAll(async () => {
    checkout = await openCheckout({ isolate });
  });

  test('a command that never ends is stopped, though it ignores signals, and its output is kept', async () => {
    expect(await checkout.run('trap "" TERM INT HUP; echo begun; sleep 600', { seconds: 2 })).toMatchObject({
      stoppedBy: 'time',
      output: 'begun\n',
    });
  });

  test('a command that waits for input gets none', async () => {
    expect(
      await checkout.run('cat; read line || echo no input; cat /dev/tty 2>/dev/null || echo no terminal', {
        seconds: 100,
      }),
    ).toMatchObject({ output: 'no input\nno terminal\n' });
  });

  test('a background process neither holds the command up nor outlives it', async () => {
    const marker = `600.${process.pid}${+isolate}`;
    const { stoppedBy } = await checkout.run(`${isolate ? 'setsid' : ''} sleep ${marker} & sleep 0.2`, {
      seconds: 100,
    });
    expect(stoppedBy).toBeUndefined();
    await checkout.run('sleep 0.2', { seconds: 100 });
    expect(process.platform === 'linux' ? await processesRunning(marker) : []).toEqual([]);
  });

  test('a command line that the system refuses reads as one that could not run', async () => {
    expect(await checkout.run(`: ${'x'.repeat(3e6)}`, { seconds: 100 })).toMatchObject({
      exitCode: 126,
      output: expect.stringContaining('E2BIG'),
    });
  });

  test('git works in the checkout', async () => {
    expect((await checkout.run('git status --short --branch', { seconds: 100 })).output).toBe('## goal/1\n');
  });
});

(hasSandbox() ? describe : describe.skip)('a server on loopback', () => {
  test('can be reached, except with the network off', async () => {
    const server = await listen((_, response) => response.end('hello'));
    const [open, closed] = [await openCheckout(), await openCheckout({ network: false })];
    const ask = async (checkout, options) =>
      (await checkout.run(`curl -s ${server.url} || printf 'cut off'`, { seconds: 100, ...options })).output;
    const answers = [await ask(open), await ask(closed), await ask(closed, { network: true })];
    server.close();
    expect(answers).toEqual(['hello', 'cut off', 'hello']);
  });
});
