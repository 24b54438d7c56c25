import { fixBoth, fixDiscount, fixQuantity } from '../support/example.js';
import { people } from '../support/github/hub.js';
import { accept, bash, blocked, carryOn, complete, roles, write } from '../support/model/script.js';
import { World } from '../support/world.js';

/** A reply that first does something on GitHub, as a person might while the model thinks. */
const after = (action, reply) => () => {
  action();
  return reply;
};

test.each([
  ['a running command', bash('sleep 600', 600)],
  ['a model call', { cut: 'stall' }],
])('pause stops %s and saves the work, though its own job never starts', async (_, endless) => {
  using world = await World.quick();
  world.model.script = roles([
    fixQuantity,
    after(() => world.hub.comment(1, '/goal pause please'), endless),
    fixDiscount,
    complete(),
  ]);
  const { outputs } = await world.say('/goal Fix the cart');
  expect(outputs).toMatchObject({ status: 'paused', reason: 'requested' });
  expect(world.git.read(outputs.branch, 'src/cart.js')).toContain('item.quantity');
  expect(world.hub.reactions).toHaveLength(2);
  expect(world.goal().spent.tokens).toBeGreaterThanOrEqual(world.model.billed.tokens);
  // The pull request is the same thread as the issue.
  expect((await world.run(world.hub.comment(2, '/goal resume'))).outputs).toMatchObject({
    status: 'complete',
    goal: '1',
  });
});

test('slips, an edited command and status leave a running goal alone, and each gets one answer', async () => {
  using world = await World.quick();
  const jobs = [];
  const chatter = async () => {
    const { payload } = world.hub.comment(1, '/goal status');
    world.hub.editComment(
      world.hub.comments.find(({ id }) => id === payload.comment.id),
      '/goal clear',
    );
    jobs.push(
      ...(await Promise.all(['/goal puase', '/goal looks good', '/goal status'].map((body) => world.say(body)))),
    );
    return fixBoth;
  };
  world.model.script = roles([chatter, complete()]);
  expect((await world.say('/goal Fix the cart')).outputs).toMatchObject({ status: 'complete', turns: '1' });
  expect(jobs.map(({ outputs }) => outputs.status)).toEqual(['active', 'active', 'active']);
  const answers = [
    'edited before it was read',
    'Did you mean `/goal pause`?',
    'nothing changed. An ordinary comment',
    '### 🔄 Working',
  ];
  expect(answers.map((answer) => world.posted(/^comment/).filter((body) => body.includes(answer)).length)).toEqual([
    1, 1, 1, 1,
  ]);
});

test("Goalkeeper's own comments are never input, even when a writer's token posts them", async () => {
  using world = await World.quick({ script: roles([fixQuantity, carryOn('/goal clear'), fixDiscount, complete()]) });
  world.hub.identity = { ...people.maintainer };
  expect((await world.say('/goal Fix the cart')).outputs.status).toBe('complete');
  expect(world.goal().steering).toEqual([]);
});

test('edit keeps the work and the spend; set keeps the branch with fresh meters; clear keeps the pull request', async () => {
  using world = await World.quick();
  const revise = after(
    () => world.hub.comment(1, '/goal edit Fix quantities.\nMust not: change `NOTES.txt`'),
    bash('sleep 600', 600),
  );
  world.model.script = roles([fixQuantity, write('NOTES.txt', 'x'), revise, blocked('Which rounding?')]);
  expect((await world.say('/goal Fix the cart')).outputs).toMatchObject({
    status: 'blocked',
    turns: '2',
    tokens: `${world.model.billed.tokens}`,
  });
  expect(world.model.requests[3].text).toContain('# Goal\nFix quantities.');
  const { branch, revision } = world.goal();
  expect([revision, world.git.git('diff', '--name-only', 'main', branch)]).toEqual([2, 'src/cart.js']);

  expect((await world.say('/goal set Fix discounts')).outputs).toMatchObject({ status: 'blocked', turns: '1', branch });
  expect((await world.say('/goal cancel')).outputs).toMatchObject({ status: 'cleared', reason: 'cleared' });
  expect(world.hub.pulls).toMatchObject([{ state: 'open', draft: true, title: 'Fix discounts' }]);
  expect(world.posted(/^card/)).toEqual([expect.stringContaining('Cleared')]);
});

test('a new goal after a merge starts a fresh branch', async () => {
  using world = await World.quick({ script: roles([fixBoth, complete(), write('README.md', 'Shop\n'), complete()]) });
  const first = await world.say('/goal Fix the cart');
  const squashed = world.git.push('main', {
    'src/cart.js': `${world.git.read(first.outputs.branch, 'src/cart.js')}\n`,
  });
  await world.run(world.hub.close(2, { merged: true }));
  const { outputs } = await world.say('/goal Fix the cart');
  expect(outputs).toMatchObject({ status: 'complete', branch: 'goal/1-fix-the-cart-2', 'pull-request': '3' });
  expect(world.git.git('rev-parse', `${outputs.branch}~`)).toBe(squashed);
});

test.each([
  ['closing the issue', ({ hub }) => hub.close(1), 'closed'],
  ['closing the pull request', ({ hub }) => hub.close(2), 'closed'],
  ['removing the label', ({ hub }) => hub.label(1, 'goal', { action: 'unlabeled' }), 'label_removed'],
])('%s clears an unfinished goal', async (_, act, reason) => {
  using world = await World.quick({ script: roles([fixQuantity, carryOn()]), inputs: { 'max-turns': '1' } });
  await world.run(world.hub.label(1, 'goal'));
  expect((await world.run(act(world))).outputs).toMatchObject({ status: 'cleared', reason });
});

describe("people's pushes", () => {
  const BRANCH = 'goal/1-fix-the-cart';

  test('one in mid-turn is kept, and one during the proof is proven too', async () => {
    using world = await World.quick();
    const theirs = [];
    const push = (path) => () => theirs.push(world.git.push(BRANCH, { [path]: 'x' }));
    world.model.script = roles(
      [fixQuantity, carryOn(), after(push('one.txt'), fixDiscount), complete()],
      [after(push('two.txt'), accept()), accept()],
    );
    const { outputs } = await world.say('/goal Fix the cart');
    expect(outputs).toMatchObject({ status: 'complete', turns: '2', commit: theirs[1] });
    expect(world.git.git('rev-list', BRANCH)).toContain(theirs[0]);
    expect(world.hub.statuses).toMatchObject([{ sha: theirs[1] }]);
  });

  test('a conflict goes to the worker, and no marker is ever pushed', async () => {
    using world = await World.quick();
    const clash = after(() => world.git.push(BRANCH, { 'plan.txt': 'theirs\n' }), write('plan.txt', 'ours\n'));
    world.model.script = roles([fixBoth, carryOn(), clash, complete(), write('plan.txt', 'both\n'), complete()]);
    expect((await world.say('/goal Fix the cart')).outputs).toMatchObject({ status: 'complete', turns: '3' });
    expect(world.model.requests[4].last).toContain('Resolve the conflict markers in `plan.txt`');
    expect(world.git.git('log', '-p', BRANCH)).not.toContain('<<<<<<<');
    expect(world.git.read(BRANCH, 'plan.txt')).toBe('both');
  });

  test('a force-push is respected: what it dropped stays dropped', async () => {
    using world = await World.quick();
    const rewrite = after(() => world.git.push(BRANCH, { 'theirs.txt': 'x' }, { onto: world.base }), fixBoth);
    world.model.script = roles([write('dropped.txt', 'x'), carryOn(), rewrite, complete()]);
    expect((await world.say('/goal Fix the cart')).outputs.status).toBe('complete');
    expect(world.git.git('diff', '--name-only', 'main', BRANCH)).toBe('src/cart.js\ntheirs.txt');
    expect(world.lastComment).toContain('force-pushed');
  });

  test('a deleted branch pauses the goal, and resume brings all of its work back', async () => {
    using world = await World.quick();
    const remove = () => {
      world.git.git('branch', '-D', BRANCH);
      world.hub.close(2);
    };
    world.model.script = roles([fixQuantity, carryOn(), fixDiscount, after(remove, complete())]);
    expect((await world.say('/goal Fix the cart')).outputs).toMatchObject({
      status: 'paused',
      reason: 'branch_deleted',
    });
    expect(world.git.branches()).toEqual(['main']);
    expect((await world.say('/goal resume')).outputs).toMatchObject({ status: 'complete', 'pull-request': '3' });
  });
});

test("an old question and a stranger's old command never become a new goal", async () => {
  using world = await World.quick({ inputs: { checks: 'true' } });
  const chatter = async () => {
    world.hub.comment(1, '/goal status how far along?');
    await world.run(world.hub.comment(1, '/goal set Something else', people.stranger));
    return complete();
  };
  world.model.script = roles([chatter]);
  await world.say('/goal Audit the cart');
  world.hub.writers.push('stranger');
  await world.run(world.hub.close(1));
  expect([world.goal().contract.text, world.model.requests.length]).toEqual(['Audit the cart', 2]);
});

test('a deleted card is posted again', async () => {
  using world = await World.quick();
  const remove = () => world.hub.deleteComment(world.hub.comments.find(({ body }) => body === world.card));
  world.model.script = roles([after(remove, fixBoth), complete()]);
  await world.say('/goal Fix the cart');
  expect(world.posted(/^card/)).toEqual([expect.stringContaining('✅ Proven')]);
  expect(world.pull.body).toContain(`#issuecomment-${world.goal().display.card})`);
});
