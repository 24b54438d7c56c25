import * as fc from 'fast-check';
import { Publisher } from '../../src/host/github/outbound/publisher.ts';
import { cart, cartWorld, plainWorld } from '../support/cart-world.js';
import { fixBoth, fixDiscount, fixQuantity } from '../support/example.js';
import { aGoal } from '../support/goals.js';
import { botIn } from '../support/inbox.js';
import { carryOn, complete, roles } from '../support/model/script.js';
import { apiError } from '../support/model/server.js';
import { seed } from '../support/property.js';
import { sharedRun } from '../support/shared-run.js';
import { expectFinishedOnce, threeTurns } from '../support/three-turns.js';

const solves = () => roles([fixBoth, complete()]);

/** Answers one request in five with one of `faults`, in a seeded order. */
async function oneInFive(faults, salt) {
  const draws = await fc.sample(fc.noBias(fc.nat(faults.length * 5 - 1)), { seed: seed + salt, numRuns: 5000 });
  return () => faults[draws.pop()];
}

test.concurrent.each(process.env.CRASHES === 'all' ? [1, 2, 3, 4, 5, 6, 7, 8, 9, 10] : [1])(
  'with a fifth of all answers failing, the goal still finishes (%d)',
  async (salt) => {
    using world = await cartWorld({ speed: 25, inputs: { 'max-minutes': '1000' } });
    const limited = (status, message, headers) => ({ status, headers, body: { message } });
    const passing = [{ status: 500 }, { status: 502 }, 'reset', { after: () => {} }];
    const nextApiFault = await oneInFive(
      [
        ...passing,
        'stall',
        limited(403, 'API rate limit exceeded for installation.', {
          'x-ratelimit-remaining': '0',
          'x-ratelimit-reset': `${Math.floor(Date.now() / 1000)}`,
        }),
        limited(429, 'You have exceeded a secondary rate limit.', { 'retry-after': '5' }),
      ],
      salt,
    );
    const nextGitFault = await oneInFive([...passing, { status: 429 }], salt);
    const nextModelFault = await oneInFive(
      [apiError(500, 'server_error', 'Oops.'), apiError(429, 'rate_limit_exceeded', 'Slow.'), { cut: 'reset' }],
      salt,
    );
    world.hub.interfere = ({ name }) => (name.startsWith('git/') ? nextGitFault() : nextApiFault());
    world.model.script = (request) => nextModelFault() ?? threeTurns(request);
    const job = await world.say('/goal Fix the cart', { timeoutSpeed: 20 });
    expect(job).toMatchObject({ exitCode: 0, outputs: { status: 'complete' } });
    expect(world.hub.requests.filter(({ status }) => status === undefined).length).toBeGreaterThan(10);
    expectFinishedOnce(world);
  },
);

describe('a goal finishes', () => {
  const hindered = sharedRun(async () => {
    const solve = ({ items }) => (items.length === 2 ? fixBoth : complete());
    const world = await plainWorld({ script: roles([{ cut: 'stall' }, solve]) });
    world.hub.mayOpenPulls = false;
    return { world, job: await world.say('/goal Fix the cart', { timeoutSpeed: 300 }) };
  });

  test('after a stream that stalls, which is given up and tried again', async () => {
    const { job } = await hindered();
    expect(job.outputs.status).toBe('complete');
    expect(job.log).toMatch(/The model failed.*(?:Timeout|timed out)/i);
  });

  test('where Actions may not open pull requests, and the report gives the compare link and the setting', async () => {
    const { world, job } = await hindered();
    expect(job).toMatchObject({ exitCode: 0, outputs: { status: 'complete', 'pull-request': '' } });
    expect(world.lastComment).toContain('/compare/main...goal/1-fix-the-cart?expand=1');
    expect(world.lastComment).toContain('Allow GitHub Actions to create and approve pull requests');
  });
});

test('while every comment fails no work is lost, and the schedule posts what is owed', async () => {
  const script = roles([fixQuantity, carryOn(), fixDiscount, complete()]);
  using world = await cartWorld({ script, speed: 200, inputs: { 'max-minutes': '1000' } });
  world.hub.interfere = ({ name }) => (name === 'issues/create-comment' ? { status: 500 } : undefined);
  expect((await world.say('/goal Fix the cart')).outputs.status).toBe('complete');
  expect(world.posted()).toEqual([]);
  world.hub.interfere = () => undefined;
  await world.run(world.hub.schedule());
  await world.run(world.hub.dispatches[0]);
  expectFinishedOnce(world);
});

test.each([0, 1])(
  "a branch that falls behind the base's workflows after %d turns merges the base and is pushed",
  async (turns) => {
    const workflow = (text) => ({ '.github/workflows/ci.yml': text });
    using world = await plainWorld({ files: { ...cart, ...workflow('old') } });
    world.git.refuse('workflows');
    const moveBase = () => {
      world.git.push('main', workflow('new'));
      return fixDiscount;
    };
    world.model.script = roles([fixQuantity, ...Array(turns).fill(carryOn()), moveBase, complete()]);
    const { outputs } = await world.say('/goal Fix the cart');
    expect(outputs.status).toBe('complete');
    expect(world.git.git('diff', '--name-only', 'main', outputs.branch)).toBe('src/cart.js');
    expect(world.git.git('merge-base', 'main', outputs.branch)).toBe(world.git.tip('main'));
  },
);

test("a ruleset pauses the goal with GitHub's words, and resume pushes the kept work with no new turn", async () => {
  using world = await plainWorld({ script: solves() });
  world.git.refuse('ruleset');
  expect(await world.say('/goal Fix the cart')).toMatchObject({
    exitCode: 1,
    outputs: { status: 'paused', reason: 'push_refused', branch: '' },
  });
  expect(world.lastComment).toContain('GH013: Repository rule violations');
  expect(world.git.read('refs/goals/1', 'work.patch')).toContain('item.quantity');
  world.git.refuse();
  expect((await world.say('/goal resume')).outputs).toMatchObject({ status: 'complete', turns: '1' });
});

test('a rule on the state ref is named, with the way round it', async () => {
  using world = await plainWorld();
  world.git.refuse('ruleset', 'refs/goals/*');
  expect((await world.say('/goal Fix the cart')).outputs.reason).toBe('push_refused');
  expect(world.lastComment).toContain('`state-refs`');
});

test.each([
  [['contents'], ['contents']],
  [
    ['issues', 'pull-requests', 'statuses'],
    ['issues', 'pull-requests', 'statuses'],
  ],
  [['contents', 'issues', 'pull-requests', 'statuses', 'actions'], ['contents']],
])('a token that lacks %j stops before any spend, and names %j', async (lacking, named) => {
  using world = await plainWorld();
  world.hub.rights = world.hub.rights.filter((right) => !lacking.includes(right));
  const job = await world.say('/goal Fix the cart');
  expect(job).toMatchObject({ exitCode: 1, outputs: { status: 'blocked', reason: 'missing_permission' } });
  for (const right of named) expect(job.summary).toContain(`\`${right}: write\``);
  expect(world.model.requests).toEqual([]);
});

test.each(['issues', 'pull-requests', 'statuses'])('a token that lacks only `%s` is refused', async (lacking) => {
  using world = await plainWorld();
  world.hub.rights = world.hub.rights.filter((right) => right !== lacking);
  const publisher = new Publisher(botIn(world));
  const goal = aGoal();
  await publisher.publish(goal, async () => {});
  await expect(publisher.checkPermissions(goal)).rejects.toMatchObject({
    reason: 'missing_permission',
    message: `The token lacks \`${lacking}: write\`.`,
  });
});

test('a token that expires fails the job truthfully, and a new run carries on from the last push', async () => {
  using world = await plainWorld();
  const expire = () => {
    world.hub.token = 'ghs_1234_madeUp.Renewed.Token0123456789';
    return fixDiscount;
  };
  world.model.script = roles([fixQuantity, carryOn(), expire, complete(), fixDiscount, complete()]);
  const job = await world.say('/goal Fix the cart');
  expect(job).toMatchObject({ exitCode: 1, outputs: { reason: 'token_expired' } });
  expect(job.summary).toContain('GitHub no longer accepts the token');
  expect((await world.say('/goal resume')).outputs.status).toBe('complete');
  expect(world.goal().spent.tokens).toBeGreaterThanOrEqual(world.model.billed.tokens);
});
