import { existsSync, readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { execa } from 'execa';
import { artifactService } from '../../support/artifacts.js';
import { bareWorld } from '../../support/bare-world.js';
import { example, fixBoth, fixQuantity } from '../../support/example.js';
import { bash, complete, roles } from '../../support/model/script.js';
import { offlineWorld } from '../../support/offline.js';
import { Terminal } from '../../support/terminal.js';

const read = (path) => readFileSync(path, 'utf8');
const post = ({ state }, { env }) =>
  execa(process.execPath, ['dist/post.js'], { env: { ...env, STATE_transcript: state.transcript }, extendEnv: false });

test('the action uploads the page unzipped, links it, and logs each call in a group', async () => {
  using artifacts = await artifactService();
  using world = await bareWorld({
    ownProcess: true,
    script: roles([bash('seq 5000; echo ::error::x'), fixBoth, complete()]),
  });
  // The library takes any other server for an Enterprise Server, so git finds the stand-in as its proxy.
  const env = {
    ...artifacts.env,
    GITHUB_SERVER_URL: 'http://github.localhost',
    http_proxy: world.hub.server.url,
    no_proxy: '127.0.0.1',
  };
  const job = await world.say('/goal Fix the cart', { env });
  expect([job.outputs.reason, artifacts.created]).toMatchObject([
    'proven',
    [{ name: basename(job.outputs.transcript), mime_type: 'text/html' }],
  ]);
  expect(String(Buffer.concat(artifacts.blocks))).toBe(read(job.outputs.transcript));
  expect(world.card).toContain(`[Transcript](http://github.localhost/example/shop/actions/runs/${job.run}#artifacts)`);
  expect(job.summary).toContain(`/actions/runs/${job.run}/artifacts/77)`);

  const [, group] = /^::group::worker: bash seq 5000.*\n([^]*?)^::endgroup::/m.exec(job.log);
  expect([group.length < 2100, group]).toEqual([
    true,
    expect.stringMatching(/^1\n2\n[^]*left out[^]*\n5000\n: :error::x/),
  ]);
  await post(job, artifacts);
  expect(artifacts.created).toHaveLength(1);
});

test('a failed upload fails nothing', async () => {
  using artifacts = await artifactService();
  using world = await bareWorld({ ownProcess: true, script: roles([fixBoth, complete()]) });
  const job = await world.say('/goal Fix the cart', { env: artifacts.env });
  expect([job.exitCode, job.outputs.reason, existsSync(job.outputs.transcript)]).toEqual([0, 'proven', true]);
  expect(job.log).toContain('::warning::The transcript could not be uploaded');
  artifacts.isDown = true;
  expect((await post({ state: job.outputs }, artifacts)).stdout).toMatch(/could not be uploaded.*quota/);
});

/** Signals a job in mid-command, and then runs the step after it. */
async function interrupt(world, signal) {
  using artifacts = await artifactService();
  world.model.script = roles([fixQuantity, bash('sleep 600')]);
  const onLog = (text) => text.includes('sleep 600') && job.child.kill(signal);
  const job = world.start(world.hub.comment(1, '/goal Fix the cart'), { env: artifacts.env, onLog });
  const ended = await job.done;
  await post(ended, artifacts);
  return { outputs: ended.outputs, uploaded: String(Buffer.concat(artifacts.blocks)) };
}

test('a job that is cancelled saves and pauses, and the step after it uploads its transcript', async () => {
  using world = await offlineWorld({ ownProcess: true, speed: 4, inputs: { setup: 'none' } });
  const { outputs, uploaded } = await interrupt(world, 'SIGINT');
  expect(outputs).toMatchObject({ status: 'paused', reason: 'cancelled' });
  expect(world.git.read(outputs.branch, 'src/cart.js')).toContain('item.quantity');
  for (const report of [world.card, uploaded]) expect(report).toContain('the job was cancelled');
  expect(world.goal().lease).toBeUndefined();
});

test('a job that is killed has a transcript too', async () => {
  using world = await bareWorld({ ownProcess: true });
  expect((await interrupt(world, 'SIGKILL')).uploaded).toContain('sum + item.price');
});

test('the command line prints the path, and shows the spend', async () => {
  using terminal = await Terminal.create({
    files: { ...example, '.github/goal.yml': 'daily-cost: $2\nsetup: none\nnetwork: off' },
    script: roles([fixBoth, complete()]),
  });
  const { stdout } = await terminal.run([
    'run',
    'Fix the cart',
    '--checks',
    'grep -q quantity src/cart.js',
    '--mutation-minutes',
    '0',
  ]);
  expect([read(/^Transcript: (.*)/m.exec(stdout)[1]), terminal.git('status', '--porcelain')]).toEqual([
    expect.stringContaining('<h1>✅ Proven</h1>'),
    '',
  ]);

  terminal.git('merge', /git merge (\S+)`/.exec(stdout)[1]);
  expect((await terminal.run(['spend'])).stdout).toMatch(
    /Today .*: \$0\.0\d+ of \$2\.[^]*Fix the cart .*merged[^]*gpt-6.2-sol[^]*maintainer/,
  );
  const { periods, merged } = await terminal.json(['spend']);
  for (const figure of [periods[0].used, periods[1].spent, merged.each])
    expect(figure).toBeCloseTo(terminal.model.billed.cost, 6);
});
