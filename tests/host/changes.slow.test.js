import { checkedHostWorld, hostWorld } from '../support/cart-world.js';
import { fixBoth, fixDiscount, fixQuantity } from '../support/example.js';
import { accept, bash, carryOn, complete, roles } from '../support/model/script.js';
import { savedWorld } from '../support/saved-world.js';

const BRANCH = 'goal/1-fix-the-cart';
const after = (effect, reply) => () => {
  effect();
  return reply;
};

// At this speed, the run does not read of a closing among the thread's events before it ends.
const drafted = savedWorld(async () => {
  const world = await checkedHostWorld({ speed: 1.5, script: roles([fixQuantity, carryOn()]) });
  await world.say('/goal Fix the cart\nBudget: 1 turn');
  return world;
});

test('with the issue deleted, the pull request hears commands and takes the card', async () => {
  using world = await drafted();
  const interfere = () => [world.hub.deleteIssue(1), world.hub.comment(2, '/goal pause')];
  world.model.script = roles([after(interfere, fixDiscount), complete()]);
  expect((await world.say('/goal resume 5 turns')).outputs.reason).toBe('requested');
  expect([world.model.requests.length, world.posted(/^card/, 2).length]).toEqual([3, 1]);
  world.model.script = roles([bash("sed -i 's|- percent;|- amount * percent / 100;|' src/cart.js"), complete()]);
  expect((await world.run(world.hub.comment(2, '/goal resume'))).outputs.reason).toBe('proven');
  expect([world.goal().outbox, world.pull.body]).toEqual([[], expect.not.stringContaining('#1')]);
});

test('with the issue deleted and no pull request, the goal pauses and its work gets one', async () => {
  using world = await hostWorld();
  world.model.script = roles([fixQuantity, after(() => world.hub.deleteIssue(1), bash('true')), fixDiscount]);
  expect((await world.say('/goal Fix the cart')).outputs.reason).toBe('thread_gone');
  expect(world.posted(/^card/, 2)).toEqual([expect.stringContaining('the issue is gone')]);
});

test.each([
  ['merged during the last turn', true, 'worker'],
  ['closed during the proof', false, 'verifier'],
  ['closed as the ending is saved', false, 'save'],
])('a goal whose draft is %s is cleared, and never shown as proven', async (_, merged, moment) => {
  using world = await drafted();
  const end = (now) => now === moment && world.pull.state === 'open' && world.hub.close(2, { merged });
  world.model.script = roles(
    [after(() => end('worker'), fixDiscount), complete()],
    [after(() => end('verifier'), accept())],
  );
  world.hub.interfere = ({ name }) => {
    if (name === 'git/push' && world.model.requestsBy('verifier').length > 0) end('save');
  };
  expect((await world.say('/goal resume 5 turns')).outputs).toMatchObject({ status: 'cleared', reason: 'closed' });
  expect([[world.pull.body, ...world.posted()].join(), world.hub.statuses]).toEqual([
    expect.not.stringContaining('Proven'),
    [],
  ]);
  expect(world.git.read(BRANCH, 'src/cart.js')).toContain('/ 100');
  expect(/was merged at .*Open a pull request/.test(world.lastComment)).toBe(merged);
});

test('a run whose token expires, or that can no longer save, fails truthfully, and a new run carries on from the last push', async () => {
  using world = await drafted();
  const expire = () => (world.hub.token = 'ghs_1234_madeUp.Renewed.Token0123456789');
  world.model.script = roles([after(expire, fixDiscount), complete()]);
  const job = await world.say('/goal resume 5 turns');
  expect(job).toMatchObject({ exitCode: 1, outputs: { reason: 'token_expired' } });
  expect(job.summary).toContain('GitHub no longer accepts the token');

  world.model.script = roles([after(() => world.git.refuse('ruleset', 'refs/*'), fixDiscount), complete()]);
  expect((await world.say('/goal resume')).exitCode).toBe(1);
  for (const report of [world.card, world.lastComment])
    expect(report).toMatch(/No run is working[^]*then `\/goal resume`/);

  world.git.refuse();
  world.model.script = roles([fixDiscount, complete()]);
  expect((await world.say('/goal resume')).outputs).toMatchObject({ status: 'complete', reason: 'proven' });
  expect(world.card).toContain('✅ Proven');
  expect(world.goal().spent.tokens).toBeGreaterThanOrEqual(world.model.billed.tokens);
});

test("the relay's clock starts with the job, before a standing goal's checks", async () => {
  using world = await hostWorld({ script: roles([bash('sleep 2'), fixBoth, complete()]), speed: 20 });
  world.hub.identity = { login: 'shop-app[bot]', id: 7, type: 'Bot' };
  world.hub.interfere = ({ name }) => {
    if (name === 'git/read') world.clock.skipped = 50 * 60_000;
  };
  const { outputs } = await world.run(world.hub.schedule(), { inputs: { name: 'cart', objective: 'Fix the cart' } });
  expect([outputs.status, world.hub.dispatches.length]).toEqual(['active', 1]);
});
