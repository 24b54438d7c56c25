import { once } from 'node:events';
import { AllowList } from '../../src/sandbox/network/allow-list.ts';
import { hasSandbox } from '../support/scratch.js';
import { until } from '../support/until.js';
import { openWorkspace } from '../support/workspace.js';

const SERVE = `require('node:http')
  .createServer((_, response) => response.end(require('node:fs').readFileSync('name.txt')))
  .listen(8123, '127.0.0.1', () => console.log('listening'))`;

async function openProject(rules) {
  const { workspace, commit } = await openWorkspace(rules);
  const open = (name = 'a') => workspace.openCheckout(commit({ 'name.txt': name }), 'goal/1');
  return { workspace, open, [Symbol.asyncDispose]: () => workspace.close() };
}

async function startUntilLogged(checkout, argv, scope) {
  const started = await checkout.processes.start(argv, { scope });
  await until(() => started.log !== '');
  return started;
}

(hasSandbox() ? describe : describe.skip).each([
  ['setup', { allowList: new AllowList([], true) }],
  ['off', { network: false }],
])('with `network: %s`', (_, rules) => {
  test('two checkouts serve one port at the same time', async () => {
    await using project = await openProject(rules);
    const checkouts = [await project.open('old'), await project.open('new')];
    const servers = await Promise.all(checkouts.map((one) => startUntilLogged(one, ['node', '-e', SERVE], 'turn')));
    const ask = async (checkout) =>
      (await checkout.run('curl -s 127.0.0.1:8123 || printf nobody', { seconds: 100 })).output;
    expect(servers.map(({ log }) => log)).toEqual(['listening\n', 'listening\n']);
    expect(await Promise.all(checkouts.map(ask))).toEqual(['old', 'new']);
    await checkouts[0].processes.endTurn();
    expect(await Promise.all(checkouts.map(ask))).toEqual(['nobody', 'new']);
  });
});

describe.each([...(hasSandbox() ? [true] : []), false])('with isolation %j', (isolate) => {
  test('a process ends with its scope, and so does what it has started', async () => {
    await using project = await openProject({ isolate });
    const checkout = await project.open();
    const argv = ['bash', '-c', 'sleep 600 & echo started; wait'];
    const ofTurn = await startUntilLogged(checkout, argv, 'turn');
    const ofCheckout = await startUntilLogged(checkout, argv, 'checkout');
    const ended = [];
    for (const [scope, { exited }] of Object.entries({ turn: ofTurn, checkout: ofCheckout }))
      void exited.then(() => ended.push(scope));
    const pipeClosed = once(ofTurn.output, 'end');

    await checkout.processes.endTurn();
    await pipeClosed;
    expect(ended).toEqual(['turn']);
    await project.workspace.closeCheckout(checkout);
    expect(ended).toEqual(['turn', 'checkout']);
    await expect(checkout.processes.start(argv, { scope: 'turn' })).rejects.toThrow('closed');
  });

  (process.platform === 'linux' ? describe : describe.skip)('on Linux', () => {
    test('orphans count towards its limit, and its log is masked', async () => {
      await using project = await openProject({ isolate, limits: { processes: 15 }, secrets: ['made-up-secret'] });
      const { processes } = await project.open();
      const script = 'echo made-up-secret > /dev/stderr; for n in $(seq 20); do (sleep 60 &); done; sleep 60';
      const started = await processes.start(['bash', '-c', script], { scope: 'turn' });
      expect(await started.exited).toMatchObject({ exitCode: undefined, stoppedBy: 'processes' });
      expect(started.log).toBe('***\n\n[Stopped by Goalkeeper: it had over 15 processes]\n');
    });
  });
});
