import * as fc from 'fast-check';
import { cart, checkedHostWorld, hostWorld } from '../support/cart-world.js';
import { fixBoth, fixDiscount, fixQuantity } from '../support/example.js';
import { people } from '../support/github/hub.js';
import { carryOn, complete, roles } from '../support/model/script.js';
import { apiError } from '../support/model/server.js';
import { seed } from '../support/property.js';
import { sharedRun } from '../support/shared-run.js';
import { expectFinishedOnce, threeTurns } from '../support/three-turns.js';
import { ciWith } from '../support/workflow.js';

const solves = () => roles([fixBoth, complete()]);

/** Answers one request in five with one of `faults`, in a seeded order. */
async function oneInFive(faults, salt) {
  const draws = await fc.sample(fc.noBias(fc.nat(faults.length * 5 - 1)), { seed: seed + salt, numRuns: 5000 });
  return () => faults[draws.pop()];
}

test.concurrent.each(process.env.CRASHES === 'all' ? [1, 2, 3, 4, 5, 6, 7, 8, 9, 10] : [1])(
  'with a fifth of all answers failing, the goal still finishes (%d)',
  async (salt) => {
    using world = await checkedHostWorld({ speed: 25, inputs: { 'max-minutes': '1000' } });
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
    const world = await hostWorld({ script: roles([{ cut: 'stall' }, solve]), speed: 20 });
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

describe("with a new App's token", () => {
  const logOf = ({ git }, format) => git.git('log', `--format=${format}`, 'main..goal/1-fix-the-cart');

  const signed = sharedRun(async () => {
    const ci = ciWith(['true'], { if: '!github.event.pull_request.draft' });
    const files = { ...cart, ...ci, '.github/goal.yml': 'sign-off: true' };
    const world = await checkedHostWorld({ files, script: solves(), speed: 20 });
    world.hub.identity = { login: 'shop-app[bot]', id: 7, type: 'Bot' };
    world.hub.rules = { main: ['required_signatures'] };
    world.git.refuse('commit_refs', 'refs/goals/*');
    const unknown = { api: [401, 401], git: [401, 404] };
    world.hub.interfere = ({ name }) => {
      const status = unknown[name.startsWith('git/') ? 'git' : 'api'].shift();
      return status && { status, body: { message: 'Bad credentials' } };
    };
    return { world, job: await world.say('/goal Fix the cart') };
  });

  test('the first refusals and a passing fault of a push are waited out', async () => {
    const { world, job } = await signed();
    expect(job).toMatchObject({ exitCode: 0, outputs: { reason: 'proven' } });
    expect(world.pull.body).not.toContain('CI has not run');
  });

  test("by the base's rules, the commit that is proven is the one that GitHub signed", async () => {
    const { world, job } = await signed();
    const tip = world.git.tip(job.outputs.branch);
    expect([job.outputs.commit, world.goal().proof.commit, world.hub.statuses.at(-1).sha]).toEqual([tip, tip, tip]);
    expect(world.git.git('cat-file', 'commit', tip)).toContain('gpgsig');
    expect(logOf(world, '%(trailers:key=Signed-off-by,valueonly,separator=%x2C)')).toBe(logOf(world, '%an <%ae>'));
    expect(world.git.git('for-each-ref', '--format=%(refname)')).not.toContain('unsigned');
  });
});

test('while every comment fails no work is lost, and the schedule posts what is owed', async () => {
  const script = roles([fixQuantity, carryOn(), fixDiscount, complete()]);
  using world = await checkedHostWorld({ script, speed: 200, inputs: { 'max-minutes': '1000' } });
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
    using world = await hostWorld({ files: { ...cart, ...workflow('old') } });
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

describe('of finished work that cannot be pushed,', () => {
  const story = sharedRun(async () => {
    const world = await hostWorld({ script: solves(), speed: 20 });
    const say = async (body) => ({ ...(await world.say(body)), report: world.lastComment });
    world.git.refuse('ruleset');
    const ruled = await say('/goal Fix the cart');
    const patch = world.git.read('refs/goals/1', 'work.patch');
    world.git.refuse('timeout');
    const timedOut = await say('/goal resume');

    world.git.refuse();
    world.git.push('main', { '.github/goal.yml': 'sign-commits: true' });
    world.hub.identity = { ...people.maintainer };
    const unsigned = { ...(await say('/goal resume')), branches: world.git.branches() };
    world.git.push('main', { '.github/goal.yml': 'sign-commits: false' });
    return { world, ruled, patch, timedOut, unsigned, resumed: await say('/goal resume') };
  });

  test("a ruleset pauses the goal with GitHub's words, and the work is kept", async () => {
    const { ruled, patch } = await story();
    expect(ruled).toMatchObject({ exitCode: 1, outputs: { status: 'paused', reason: 'push_refused', branch: '' } });
    expect(ruled.report).toContain('GH013: Repository rule violations');
    expect(patch).toContain('item.quantity');
  });

  test('a check for workflows that keeps timing out pauses the goal, with the way out', async () => {
    const { outputs, report } = (await story()).timedOut;
    expect(outputs.reason).toBe('push_refused');
    expect(report).toContain('Pass a `github-token` that has the `workflows` permission');
  });

  test("a person's token, which GitHub does not sign for, stops the goal", async () => {
    expect((await story()).unsigned).toMatchObject({ outputs: { reason: 'invalid_settings' }, branches: ['main'] });
  });

  test('resume pushes what was kept, with no new turn', async () => {
    const { world, resumed } = await story();
    expect(resumed.outputs).toMatchObject({ status: 'complete', turns: '1' });
    expect(world.git.git('diff', '--name-only', `main...${resumed.outputs.branch}`)).toBe('src/cart.js');
  });
});

test('a rule on the state ref is named, with the way round it', async () => {
  using world = await hostWorld();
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
  using world = await hostWorld();
  world.hub.rights = world.hub.rights.filter((right) => !lacking.includes(right));
  const job = await world.say('/goal Fix the cart');
  expect(job).toMatchObject({ exitCode: 1, outputs: { status: 'blocked', reason: 'missing_permission' } });
  for (const right of named) expect(job.summary).toContain(`\`${right}: write\``);
  expect(world.model.requests).toEqual([]);
});
