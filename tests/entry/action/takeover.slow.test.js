import { cart, cartWorld, checkedHostWorld, hostWorld } from '../../support/cart-world.js';
import { fixDiscount, fixQuantity } from '../../support/example.js';
import { bash, carryOn, complete, roles } from '../../support/model/script.js';
import { OFFLINE } from '../../support/offline.js';
import { until } from '../../support/until.js';

const LEASE_MS = 6 * 60_000;

test('a run that sleeps past its lease is taken over, charged its allowance, and writes nothing when it wakes', async () => {
  using world = await checkedHostWorld();
  const freeze = () => {
    sleeper.child.kill('SIGSTOP');
    return bash('echo stale > stale.txt');
  };
  world.model.script = roles([fixQuantity, carryOn(), freeze, fixDiscount, complete()]);
  const sleeper = world.start(world.hub.comment(1, '/goal Fix the cart'), { ownProcess: true });
  await until(() => world.model.requests.length === 3);
  const resumed = world.say('/goal resume');
  // The second run finds that the holder has not ended, and waits until the lease lapses.
  await until(() => world.hub.requests.some(({ name }) => name === 'actions/get-workflow-run-attempt'));
  world.clock.skipped += LEASE_MS;
  expect((await resumed).outputs.status).toBe('complete');
  expect(world.goal().spent.tokens).toBeGreaterThanOrEqual(200_000);

  const snapshot = () =>
    JSON.stringify([
      world.git.git('for-each-ref'),
      world.hub.comments,
      world.hub.pulls,
      world.hub.statuses,
      world.model.requests.length,
    ]);
  const before = snapshot();
  sleeper.child.kill('SIGCONT');
  expect((await sleeper.done).log).toContain('Another run has taken the goal over');
  expect(snapshot()).toBe(before);
});

test('unfinished work goes up with each renewal, never on the branch, and survives the runner', async () => {
  using world = await cartWorld({
    files: { ...cart, ...OFFLINE },
    script: roles([fixQuantity, bash('sleep 20', 600), fixDiscount, complete()]),
    speed: 50,
  });
  const lost = world.start(world.hub.comment(1, '/goal Fix the cart'));
  await until(() => world.model.requests.length === 2 && world.git.files('refs/goals/1').includes('work.patch'));
  lost.stop();
  await lost.done;
  expect(world.git.branches()).toEqual(['main']);
  await world.say('/goal status');
  expect(world.lastComment).toContain('its runner is gone');

  await world.run(world.hub.schedule());
  expect(world.hub.dispatches).toHaveLength(1);
  expect((await world.run(world.hub.dispatches[0])).outputs).toMatchObject({ status: 'complete', turns: '2' });
});

test('a steering comment is new to the worker once, is kept across compaction and takeover, and the verifier sees it', async () => {
  const HINT = 'Keep the function names.';
  using world = await hostWorld({
    files: { ...cart, '.github/goal.yml': 'context-window: 6000' },
  });
  const fill = Array.from({ length: 6 }, (_, index) => bash(`seq ${index}000 ${index}600`));
  const steer = () => {
    world.hub.comment(1, HINT);
    return bash('true');
  };
  const crash = () => {
    first.stop();
    return fixQuantity;
  };
  world.model.script = roles([steer, ...fill, crash, complete()]);
  const first = world.start(world.hub.comment(1, '/goal Fix the cart'));
  await first.done;
  expect((await world.say('/goal resume')).outputs.status).toBe('complete');

  const requests = world.model.requestsBy('worker');
  const isHeard = (text) => /already heard\n.*\nmaintainer: Keep the function names/.test(text);
  expect(requests.filter(({ last }) => last.includes(HINT) && !isHeard(last))).toEqual([requests[1]]);
  const contexts = requests.flatMap(({ items }, index) => (items.length === 2 ? [index] : []));
  expect(contexts.length).toBeGreaterThan(2);
  expect(requests.slice(contexts[1]).filter(({ text }) => !isHeard(text))).toEqual([]);
  expect(world.model.requestsBy('verifier')[0].text).toContain(HINT);
});
