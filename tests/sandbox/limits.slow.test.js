// Each command here ends by itself, at a size that harms nothing.
import { outOfReach } from '../../src/proof/setup/failure.ts';
import { example, fixBoth } from '../support/example.js';
import { bash, complete, roles } from '../support/model/script.js';
import { withRecipe } from '../support/recipe.js';
import { openWorkspace } from '../support/workspace.js';
import { World } from '../support/world.js';

const FILLS_MEMORY = 'node -e "const kept = Buffer.alloc(300e6, 1); setTimeout(() => console.log(kept.length), 60000)"';

test('a command that passes a limit is stopped and told so, and the run still saves', async () => {
  const files = {
    ...example,
    '.github/goal.yml': 'network: off\ncommand-limits: { memory: 150 MB, disk: 20mb, processes: 30 }',
  };
  const commands = [
    FILLS_MEMORY,
    'for n in $(seq 60); do head -c 1M /dev/zero > $TMPDIR/$n; done; sleep 60',
    'for n in $(seq 60); do sleep 60 & done; wait',
    'head -c 1M /dev/zero > $TMPDIR/small; sleep 1; echo fine',
  ];
  using world = await World.quick({
    ownProcess: true,
    files,
    speed: 4,
    inputs: { setup: 'none', transcript: 'false' },
    script: roles([fixBoth, ...commands.map((command) => bash(command)), complete()]),
  });
  expect((await world.say('/goal Fix the cart')).outputs.reason).toBe('proven');
  expect(world.model.requests.slice(2, 6).map(({ last }) => last)).toEqual([
    expect.stringContaining('[Stopped by Goalkeeper: it used over 150 MB of memory]'),
    expect.stringContaining('[Stopped by Goalkeeper: it wrote over 20 MB'),
    expect.stringContaining('[Stopped by Goalkeeper: it had over 30 processes]'),
    'fine',
  ]);
});

// Only Linux tells how much work a command does.
if (process.platform === 'linux')
  test('a command that may not wait is stopped, though it prints', async () => {
    const { workspace, commit } = await openWorkspace();
    const checkout = await workspace.openCheckout(commit({ 'a.txt': 'a' }), 'goal/1');
    const result = await checkout.run('for n in {1..60}; do echo retrying; sleep 1; done', {
      seconds: 100,
      idleSeconds: 2,
    });
    await workspace.close();
    expect(result).toMatchObject({
      stoppedBy: 'time',
      output: expect.stringContaining('it only waited for 2 seconds'),
    });
  });

test('a service has the same limits, and the kernel is told to spare Goalkeeper', async () => {
  const { workspace, commit } = await openWorkspace({ limits: { memory: 150 * 2 ** 20 } });
  const checkout = await workspace.openCheckout(commit({ 'a.txt': 'a' }), 'goal/1');
  await checkout.services.define([FILLS_MEMORY]);
  const { output, deadServices } = await checkout.run('cat /proc/self/oom_score_adj; ulimit -Hu', { seconds: 100 });
  await workspace.close();
  const [score, tasks] = output.split('\n').map(Number);
  expect([score, tasks <= 16_384, deadServices]).toMatchObject([
    1000,
    true,
    [{ stoppedBy: 'memory', output: expect.stringContaining('over 150 MB') }],
  ]);
});

test("a failed setup names its limit, and a command that only prints Goalkeeper's notes has met none", async () => {
  await using project = await withRecipe({ setup: ['true'], limits: { disk: 2 ** 20 } });
  const failureOf = async (command, seconds = 100) => {
    project.checkRunner.recipe.setup[0].command = command;
    project.limits.seconds = seconds;
    const { failure } = await project.open();
    return [failure.stoppedBy, outOfReach(failure)];
  };
  expect(await failureOf('head -c 2M /dev/zero > big; sleep 60')).toEqual([
    'disk',
    expect.stringContaining('`command-limits`'),
  ]);
  expect(await failureOf('sleep 60', 0.1)).toEqual(['time', expect.stringContaining('`check-minutes`')]);
  expect(await failureOf('echo "[Stopped by Goalkeeper: it was filling the disk]"; false')).toEqual([
    undefined,
    undefined,
  ]);
});
