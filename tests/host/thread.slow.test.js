import { cart, hostWorld, plainWorld } from '../support/cart-world.js';
import { fixDiscount, fixQuantity } from '../support/example.js';
import { people } from '../support/github/hub.js';
import { accept, bash, blocked, carryOn, complete, roles, write } from '../support/model/script.js';
import { OFFLINE } from '../support/offline.js';
import { inOneReply } from '../support/one-reply.js';
import { savedWorld } from '../support/saved-world.js';
import { sharedRun } from '../support/shared-run.js';

/** A reply that first does something on GitHub, as a person might while the model thinks. */
const after = (action, reply) => () => {
  action();
  return reply;
};

describe('in a goal that is stopped, paused, and talked to while it finishes,', () => {
  /** Gives `command` while the worker waits on something endless. The command's own job never starts. */
  async function stopDuring(world, start, fix, endless, command) {
    const { hub, model, git } = world;
    model.script = roles([fix, after(() => hub.comment(1, command), endless), complete()]);
    const [asked, reacted] = [model.requests.length, hub.reactions.length];
    const { outputs } = await world.say(start);
    return {
      outputs,
      requests: model.requests.slice(asked),
      reactions: hub.reactions.length - reacted,
      saved: git.read(outputs.branch, 'src/cart.js'),
      uncharged: model.billed.tokens - world.goal().spent.tokens,
    };
  }

  function expectPaused({ outputs, reactions, saved, uncharged }, work) {
    expect(outputs).toMatchObject({ status: 'paused', reason: 'requested' });
    expect([saved, reactions]).toEqual([expect.stringContaining(work), 2]);
    expect(uncharged).toBeLessThanOrEqual(0);
  }

  const story = sharedRun(async () => {
    const world = await plainWorld({ files: { ...cart, ...OFFLINE }, speed: 5 });
    const { hub, model } = world;
    const stop = '/goal stop, this is the wrong approach';
    const stopped = await stopDuring(world, '/goal Fix the cart', fixQuantity, bash('sleep 600', 600), stop);
    world.inputs.sandbox = 'off';
    const paused = await stopDuring(world, '/goal resume', fixDiscount, { cut: 'stall' }, '/goal pause please');

    const { outputs } = await world.run(hub.review(2, 'CHANGES_REQUESTED', { body: 'Mind the discount.' }));
    const reviewed = { outputs, calls: model.requests.length, goal: world.goal(), said: world.posted(/^review/, 2) };

    const jobs = [];
    const chatter = async () => {
      hub.comment(1, '/goal status');
      hub.editComment(hub.comments.at(-1), '/goal clear');
      for (const body of ['/goal puase', '/goal status']) jobs.push(await world.say(body));
      hub.comment(1, '/goal status please');
      await world.run(hub.comment(1, '/goal set Something else', people.stranger));
      return complete();
    };
    model.script = roles([chatter]);
    const resumed = await world.run(hub.comment(2, '/goal resume'));
    const answers = world.posted(/^comment/);

    hub.writers.push('stranger');
    await world.run(hub.close(1));
    return { world, stopped, paused, reviewed, jobs, resumed, answers };
  });

  test('stop ends a running command and saves the work, and the worker hears the reason after a resume', async () => {
    const { stopped, paused } = await story();
    expectPaused(stopped, 'item.quantity');
    expect(paused.requests[0].text).toContain('this is the wrong approach');
  });

  test('pause ends a model call and saves the work', async () => {
    expectPaused((await story()).paused, '/ 100');
  });

  test('a review of the paused goal waits for resume, which the pull request hears as the issue does', async () => {
    const { reviewed, resumed } = await story();
    expect(reviewed).toMatchObject({
      outputs: { status: 'paused' },
      calls: 4,
      said: [expect.stringContaining('waits for `/goal resume`')],
      goal: { requests: [{ state: 'new' }] },
    });
    expect(resumed.outputs).toMatchObject({ status: 'complete', goal: '1' });
  });

  test('slips, an edited command and status leave the running goal alone, and each gets one answer', async () => {
    const { jobs, resumed, answers } = await story();
    expect(resumed.outputs).toMatchObject({ status: 'complete', turns: '3' });
    expect(jobs.map(({ outputs }) => outputs.status)).toEqual(['active', 'active']);
    const parts = ['edited before it was read', 'Did you mean `/goal pause`?', '### 🔄 Working'];
    expect(parts.map((part) => answers.filter((body) => body.includes(part)).length)).toEqual([1, 1, 1]);
  });

  test("an old question and a stranger's old command never become a new goal", async () => {
    const { world } = await story();
    expect([world.goal().contract.text, world.model.requests.length]).toEqual(['Fix the cart', 6]);
  });
});

test('edit keeps the work and the spend; set keeps the branch with fresh meters; clear keeps the pull request', async () => {
  using world = await hostWorld();
  const revise = after(
    () => world.hub.comment(1, '/goal edit Fix quantities.\nMust not: change `NOTES.txt`'),
    bash('sleep 600', 600),
  );
  world.model.script = roles([inOneReply(fixQuantity, write('NOTES.txt', 'x')), revise, blocked('Which rounding?')]);
  expect((await world.say('/goal Fix the cart')).outputs).toMatchObject({
    status: 'blocked',
    turns: '2',
    tokens: `${world.model.billed.tokens}`,
  });
  expect(world.model.requests[2].text).toContain('# Goal\nFix quantities.');
  const { branch, revision, work } = world.goal();
  expect([revision, world.git.git('diff', '--name-only', 'main', branch)]).toEqual([2, 'NOTES.txt\nsrc/cart.js']);
  expect(work.plan).toMatchObject({ protect: expect.arrayContaining(['NOTES.txt']), changedBefore: ['NOTES.txt'] });

  expect((await world.say('/goal set Fix discounts')).outputs).toMatchObject({ status: 'blocked', turns: '1', branch });
  expect((await world.say('/goal cancel')).outputs).toMatchObject({ status: 'cleared', reason: 'cleared' });
  expect(world.hub.pulls).toMatchObject([{ state: 'open', draft: true, title: 'Fix discounts' }]);
  expect(world.posted(/^card/)).toEqual([expect.stringContaining('Cleared')]);
});

/** Its title is Chinese, so that every test of the branch is one of a name that needs encoding. */
const outOfTurns = savedWorld(async () => {
  const script = roles([fixQuantity, carryOn()]);
  const world = await hostWorld({ script, issue: { title: '修正購物車' }, inputs: { 'max-turns': '1' } });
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
  const BRANCH = 'goal/1-修正購物車';

  test('one in mid-turn is kept, its conflict goes to the worker, and one during the proof is proven too', async () => {
    using world = await outOfTurns();
    const theirs = [];
    const push = (path) => () => theirs.push(world.git.push(BRANCH, { [path]: 'theirs\n' }));
    const turns = [
      [after(push('one.txt'), fixDiscount), carryOn()],
      [after(push('plan.txt'), write('plan.txt', 'ours\n')), complete()],
      [write('plan.txt', 'both\n'), complete()],
    ];
    world.model.script = roles(turns.flat(), [after(push('two.txt'), accept()), accept()]);
    const { outputs } = await world.say('/goal resume 5 turns');
    expect(outputs).toMatchObject({ status: 'complete', turns: '4', branch: BRANCH, commit: theirs[2] });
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
