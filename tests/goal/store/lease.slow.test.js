import { bareWorld } from '../../support/bare-world.js';
import { example, fixBoth, fixDiscount, fixQuantity } from '../../support/example.js';
import { bash, carryOn, complete, roles } from '../../support/model/script.js';
import { expectFinishedOnce } from '../../support/three-turns.js';

const writes = ({ hub }) => hub.requests.filter(({ isWrite, name }) => isWrite && !name.startsWith('reactions'));

test('ten runs started at once for one event drive the goal once, and a re-run repeats nothing', async () => {
  using world = await bareWorld({ script: roles([fixBoth, complete()]) });
  const event = world.hub.comment(1, '/goal Fix the cart');
  const jobs = await Promise.all(Array.from({ length: 10 }, () => world.run(event)));
  expect(jobs.map(({ exitCode }) => exitCode)).toEqual(Array(10).fill(0));
  expect(jobs.filter(({ log }) => log.includes('Turn '))).toHaveLength(1);
  expect(world.model.requests).toHaveLength(3);
  expectFinishedOnce(world);

  const before = writes(world).length;
  expect((await world.run(event, { run: jobs[0].run, attempt: 2 })).outputs.status).toBe('complete');
  expect([writes(world).length, world.model.requests.length]).toEqual([before, 3]);
});

test('a command posted just as the holder lets go is not stranded, though it has no job', async () => {
  using world = await bareWorld({ script: roles([fixQuantity, carryOn(), fixDiscount, complete()]) });
  let isPosted = false;
  world.hub.interfere = ({ name }) => {
    if (name !== 'git/push' || isPosted || !world.lastComment?.includes('Out of turns')) return;
    isPosted = true;
    world.hub.comment(1, '/goal resume 1 turn');
  };
  expect((await world.say('/goal Fix the cart\nBudget: 1 turn')).outputs).toMatchObject({
    status: 'complete',
    turns: '2',
  });
});

test('a long goal hands over through workflow_dispatch, with its work', async () => {
  const outlastJob = () => {
    world.clock.skipped += 31 * 60_000;
    return bash('sleep 600', 600);
  };
  using world = await bareWorld({
    files: { ...example, '.github/goal.yml': 'relay-minutes: 30' },
    script: roles([fixQuantity, outlastJob, fixDiscount, complete()]),
  });
  expect(await world.say('/goal Fix the cart')).toMatchObject({ exitCode: 0, outputs: { status: 'active' } });
  expect(world.hub.dispatches).toMatchObject([{ payload: { inputs: { goal: '1' } } }]);
  world.git.push('main', { '.github/goal.yml': null });
  expect((await world.run(world.hub.dispatches[0])).outputs.status).toBe('complete');
  expect(world.goal().spent.tokens).toBe(world.model.billed.tokens);
});

test("with an App's token the hand-over comes within the hour, and a refused one pauses with the fix", async () => {
  using world = await bareWorld({
    speed: 1,
    inputs: { checks: 'true' },
  });
  // The clock jumps, so that the time that the machine takes plays no part.
  const passMinutes = (minutes) => (world.clock.skipped += minutes * 60_000);
  world.model.script = roles([() => passMinutes(45) && bash('true'), () => passMinutes(6) && bash('sleep 600', 1800)]);
  world.hub.identity = { login: 'helper[bot]', id: 9, type: 'Bot' };
  world.hub.rights = world.hub.rights.filter((right) => right !== 'actions');
  expect((await world.say('/goal Fix the cart')).outputs).toMatchObject({ status: 'paused', reason: 'relay_failed' });
  expect(world.model.requests).toHaveLength(2);
  expect(world.goal().spent.minutes).toBeLessThan(60);
  expect(world.lastComment).toContain('`actions: write`');
});
