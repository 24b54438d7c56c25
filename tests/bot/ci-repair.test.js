import { ciLog } from '../support/ci-log.js';
import { fixBoth } from '../support/example.js';
import { bash, complete, roles } from '../support/model/script.js';
import { World } from '../support/world.js';

const BRANCH = 'goal/1-fix-the-cart';

test('failed CI is repaired from its log three times; a stale run, a job red on the base and a fourth failure spend nothing', async () => {
  using world = await World.create({
    script: roles([fixBoth, complete()]),
    inputs: { checks: 'true', sandbox: 'off' },
  });
  const first = (await world.say('/goal Fix the cart')).outputs.commit;
  const failed = { docs: ciLog('make docs', 'Broken link'), e2e: ciLog('npm run e2e', 'CHANGES.md is missing') };
  world.hub.ci('main', { docs: failed.docs });
  const spendsNothing = async (event) => {
    const before = world.model.requests.length;
    const job = await world.run(event);
    expect([job.exitCode, world.model.requests.length, world.pull.draft]).toEqual([0, before, false]);
    return job;
  };

  expect((await spendsNothing(world.hub.ci(BRANCH, { docs: failed.docs }))).log).toContain(
    'the same jobs fail on main',
  );
  for (const turns of ['2', '3', '4']) {
    world.model.script = roles([bash('echo more >> CHANGES.md'), complete()]);
    expect((await world.run(world.hub.ci(BRANCH, failed))).outputs).toMatchObject({ status: 'complete', turns });
    if (turns === '2') await spendsNothing(world.hub.ci(BRANCH, failed, { sha: first }));
  }
  const { last } = world.model.requestsBy('worker')[2];
  expect(last).toContain('The job "e2e":\n$ npm run e2e\nCHANGES.md is missing');
  expect(last).not.toMatch(/Broken link|added 1 package/);

  await spendsNothing(world.hub.ci(BRANCH, failed));
  await spendsNothing(world.hub.ci(BRANCH, failed));
  expect(world.posted(/given-up/)).toEqual([expect.stringContaining('repaired CI 3 times')]);
  expect((await spendsNothing(world.hub.ci(BRANCH, {}))).outputs.status).toBe('none');
});
