import { npmCart, plainWorld } from '../support/cart-world.js';
import { endRun } from '../support/end-run.js';
import { fixBoth, fixDiscount, fixQuantity } from '../support/example.js';
import { people } from '../support/github/hub.js';
import { hear } from '../support/inbox.js';
import { accept, bash, blocked, carryOn, complete, roles, write } from '../support/model/script.js';
import { savedWorld } from '../support/saved-world.js';

/** A reply that first does something on GitHub, as a person might while the model thinks. */
const after = (action, reply) => () => {
  action();
  return reply;
};

/** Gives the command while the worker waits on something endless. The command's own job never starts. */
async function stopDuring(world, endless, command) {
  world.model.script = roles([
    fixQuantity,
    after(() => world.hub.comment(1, command), endless),
    fixDiscount,
    complete(),
  ]);
  const { outputs } = await world.say('/goal Fix the cart');
  expect(outputs).toMatchObject({ status: 'paused', reason: 'requested' });
  expect(world.git.read(outputs.branch, 'src/cart.js')).toContain('item.quantity');
  expect(world.hub.reactions).toHaveLength(2);
  expect(world.goal().spent.tokens).toBeGreaterThanOrEqual(world.model.billed.tokens);
}

test('stop ends a running command and saves the work, and the worker hears the reason after a resume', async () => {
  using world = await plainWorld();
  await stopDuring(world, bash('sleep 600', 600), '/goal stop, this is the wrong approach');
  world.model.script = roles([endRun]);
  await world.say('/goal resume');
  expect(world.model.requests[2].text).toContain('this is the wrong approach');
});

test('pause ends a model call and saves the work, and a review of the paused goal waits for resume', async () => {
  using world = await plainWorld();
  await stopDuring(world, { cut: 'stall' }, '/goal pause please');

  const { outputs } = await world.run(world.hub.review(2, 'CHANGES_REQUESTED', { body: 'Mind the discount.' }));
  expect([outputs.status, world.model.requests.length]).toEqual(['paused', 2]);
  expect(world.posted(/^review/, 2)).toEqual([expect.stringContaining('waits for `/goal resume`')]);
  expect(world.goal().requests).toMatchObject([{ state: 'new' }]);
  // The pull request is the same thread as the issue.
  const resumed = await world.run(world.hub.comment(2, '/goal resume'));
  expect(resumed.outputs).toMatchObject({ status: 'complete', goal: '1' });
});

test('slips, an edited command and status leave a running goal alone, and each gets one answer', async () => {
  using world = await plainWorld();
  const jobs = [];
  const chatter = async () => {
    const { payload } = world.hub.comment(1, '/goal status');
    world.hub.editComment(
      world.hub.comments.find(({ id }) => id === payload.comment.id),
      '/goal clear',
    );
    for (const body of ['/goal puase', '/goal looks good', '/goal status']) jobs.push(await world.say(body));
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

test('edit keeps the work and the spend; set keeps the branch with fresh meters; clear keeps the pull request', async () => {
  using world = await plainWorld();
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
  const { branch, revision, work } = world.goal();
  expect([revision, world.git.git('diff', '--name-only', 'main', branch)]).toEqual([2, 'NOTES.txt\nsrc/cart.js']);
  expect(work.plan).toMatchObject({ protect: expect.arrayContaining(['NOTES.txt']), changedBefore: ['NOTES.txt'] });

  expect((await world.say('/goal set Fix discounts')).outputs).toMatchObject({ status: 'blocked', turns: '1', branch });
  expect((await world.say('/goal cancel')).outputs).toMatchObject({ status: 'cleared', reason: 'cleared' });
  expect(world.hub.pulls).toMatchObject([{ state: 'open', draft: true, title: 'Fix discounts' }]);
  expect(world.posted(/^card/)).toEqual([expect.stringContaining('Cleared')]);
});

const outOfTurns = savedWorld(async () => {
  const script = roles([fixQuantity, carryOn()]);
  const world = await plainWorld({ script, issue: { title: 'Fix the cart' }, inputs: { 'max-turns': '1' } });
  await world.run(world.hub.label(1, 'goal'));
  return world;
});

test.each([
  ['closing the issue', ({ hub }) => hub.close(1), 'closed'],
  ['closing the pull request', ({ hub }) => hub.close(2), 'closed'],
  ['removing the label', ({ hub }) => hub.label(1, 'goal', { action: 'unlabeled' }), 'label_removed'],
])('%s clears an unfinished goal', async (_, act, reason) => {
  using world = await outOfTurns();
  expect((await world.run(act(world))).outputs).toMatchObject({ status: 'cleared', reason });
});

describe("people's pushes", () => {
  const BRANCH = 'goal/1-fix-the-cart';

  test('one in mid-turn is kept, its conflict goes to the worker, and one during the proof is proven too', async () => {
    using world = await plainWorld();
    const theirs = [];
    const push = (path) => () => theirs.push(world.git.push(BRANCH, { [path]: 'theirs\n' }));
    const turns = [
      [fixQuantity, carryOn()],
      [after(push('one.txt'), fixDiscount), carryOn()],
      [after(push('plan.txt'), write('plan.txt', 'ours\n')), complete()],
      [write('plan.txt', 'both\n'), complete()],
    ];
    world.model.script = roles(turns.flat(), [after(push('two.txt'), accept()), accept()]);
    const { outputs } = await world.say('/goal Fix the cart');
    expect(outputs).toMatchObject({ status: 'complete', turns: '4', commit: theirs[2] });
    expect(world.git.git('rev-list', BRANCH)).toContain(theirs[0]);
    expect(world.hub.statuses).toMatchObject([{ sha: theirs[2] }]);

    expect(world.model.requests[6].last).toContain('Resolve the conflict markers in `plan.txt`');
    expect(world.git.git('log', '-p', BRANCH)).not.toContain('<<<<<<<');
    expect(world.git.read(BRANCH, 'plan.txt')).toBe('both');
  });

  test('a force-push is respected: what it dropped stays dropped', async () => {
    using world = await outOfTurns();
    const rewrite = after(
      () => world.git.push(BRANCH, { 'theirs.txt': 'x' }, { onto: world.base }),
      write('ours.txt', 'x'),
    );
    world.model.script = roles([rewrite, complete()]);
    expect((await world.say('/goal resume 5 turns')).outputs.status).toBe('complete');
    expect(world.git.git('diff', '--name-only', 'main', BRANCH)).toBe('ours.txt\ntheirs.txt');
    expect(world.lastComment).toContain('force-pushed');
  });

  test('a deleted branch pauses the goal, and resume brings all of its work back', async () => {
    using world = await outOfTurns();
    const remove = () => {
      world.git.git('branch', '-D', BRANCH);
      world.hub.close(2);
    };
    world.model.script = roles([fixDiscount, after(remove, complete())]);
    expect((await world.say('/goal resume 5 turns')).outputs).toMatchObject({
      status: 'paused',
      reason: 'branch_deleted',
    });
    expect(world.git.branches()).toEqual(['main']);
    expect((await world.say('/goal resume')).outputs).toMatchObject({ status: 'complete', 'pull-request': '3' });
  });
});

test("an old question and a stranger's old command never become a new goal", async () => {
  using world = await plainWorld({ inputs: { checks: 'true' } });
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

describe('text as people write it', () => {
  test('a mailed /Goal with CRLF and a quoted tail, in a thread of 300 comments with a deleted account', async () => {
    using world = await plainWorld();
    const chatter = (count) => {
      for (let index = 0; index < count; index++)
        world.hub.comment(1, `Chatter ${index}`, index % 3 ? people.stranger : null);
    };
    chatter(150);
    const mail =
      '\r\n /Goal Fix the cart\r\nBUDGET: 3 Turns\r\n\r\nOn Fri, 25 Dec 2026, someone <n@example.com> wrote:\r\n\r\n> Budget: 900 turns\r\n';
    const set = await hear(world, world.hub.comment(1, mail));
    expect(set).toMatchObject({ limits: { turns: 3 }, contract: { text: 'Fix the cart\nBUDGET: 3 Turns' } });
    chatter(150);
    const goal = await hear(world, world.hub.comment(1, 'Keep the names as they are.'), { goal: set });
    expect(goal.steering).toMatchObject([{ text: 'Keep the names as they are.', delivered: false }]);
    expect(JSON.stringify(goal)).not.toContain('Chatter');
  });

  test('/goal start reads an issue form', async () => {
    const body =
      '### Outcome\r\n\r\nTotals are right.\r\n\r\n### Check\r\n\r\n```shell\r\nnode --test\r\n```\r\n\r\n### Must not\r\n\r\n_No response_\r\n\r\n### Budget\r\n\r\n2 turns';
    using world = await plainWorld({ issue: { body } });
    expect(await hear(world, world.hub.comment(1, '/goal start'))).toMatchObject({
      limits: { turns: 2 },
      contract: { text: expect.stringContaining('Totals are right.'), checks: [{ command: 'node --test' }] },
    });
  });

  test('a goal in Chinese', async () => {
    using world = await plainWorld({ files: npmCart, script: roles([fixBoth, complete('已修正。')]) });
    const { outputs } = await world.say(
      '/goal 修正購物車。完成條件：1) npm test 退出碼為 0；2) 不修改 test/；20 輪後停止',
      { inputs: { 'max-turns': '3' } },
    );
    expect(outputs).toMatchObject({ status: 'complete', branch: 'goal/1-修正購物車' });
    expect(world.goal()).toMatchObject({
      limits: { turns: 20 },
      contract: { checks: [{ command: 'npm test' }] },
      work: { plan: { checks: [{ command: 'npm test' }] } },
    });
    expect(world.goal().work.plan.protect).toContain('test/');
  });
});
