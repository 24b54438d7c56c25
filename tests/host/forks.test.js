import { pinFork } from '../../src/host/github/inbound/pin.ts';
import { stepsMode } from '../../src/loop/modes/steps/index.ts';
import { bareWorld } from '../support/bare-world.js';
import { people } from '../support/github/hub.js';
import { botIn, hear } from '../support/inbox.js';

/** A fork's pull request, number 2, that was pushed a minute ago. */
async function forkWorld() {
  const world = await bareWorld();
  const pull = world.hub.openPull({ branch: 'main', isFork: true, user: people.stranger });
  const later = () => (world.clock.skipped += 60_000);
  const push = (text, onto) => {
    later();
    const commit = world.hub.pushToFork(pull, { 'a.txt': text }, onto);
    later();
    return commit;
  };
  const pin = async (seen, settings) => {
    const bot = botIn(world);
    Object.assign(bot.settings, settings);
    return pinFork(bot, await bot.github.pulls.get(2), seen);
  };
  return Object.assign(world, { fork: pull, first: push('first'), push, pin });
}

describe('the pinned commit', () => {
  test('is the head that is older than the command, though another branch of the fork is newer', async () => {
    using world = await forkWorld();
    const at = world.hub.now();
    world.fork.pushed_at = '2999-01-01T00:00:00Z';
    expect(await world.pin({ at })).toEqual({ pull: 2, commit: world.first });
  });

  test("is a review's own commit", async () => {
    using world = await forkWorld();
    const at = world.hub.now();
    world.push('second');
    expect(await world.pin({ at, commit: world.first })).toEqual({ pull: 2, commit: world.first });
  });

  test("goes by the whole fork's last push if the branch's record cannot be read", async () => {
    using world = await forkWorld();
    const at = world.hub.now();
    world.fork.activity = undefined;
    expect(await world.pin({ at })).toEqual({ pull: 2, commit: world.first });
    world.fork.pushed_at = at;
    await expect(world.pin({ at })).rejects.toThrow('a push since that command');
  });

  test.each([
    ['a later push', (world) => world.push('second'), 'a push since that command'],
    ['a push in the same second', ({ fork }, at) => (fork.activity[0].timestamp = at), 'a push since that command'],
    ['a head that the record lacks', ({ fork, base }) => (fork.lastHead = base), 'a push since that command'],
    ['the deletion of the fork', ({ fork }) => (fork.isFork = 'deleted'), 'does not say when'],
  ])('is refused after %s', async (_, change, why) => {
    using world = await forkWorld();
    const at = world.hub.now();
    change(world, at);
    await expect(world.pin({ at })).rejects.toThrow(why);
  });

  test("is refused with no writer's command, and with no sandbox", async () => {
    using world = await forkWorld();
    await expect(world.pin(undefined)).rejects.toThrow("a writer's command");
    await expect(world.pin({ at: world.hub.now() }, { sandbox: false })).rejects.toThrow('only in the sandbox');
  });

  test('moves only with a new goal, and never with a resume, an edit or an edited comment', async () => {
    using world = await forkWorld();
    const { hub } = world;
    let goal = await hear(world, hub.comment(2, '/goal Fix it'));
    expect(goal).toMatchObject({ branch: 'pull/2', fork: { commit: world.first }, work: { pushed: false } });

    const edited = hub.addComment(2, 'Thanks', people.maintainer);
    const second = world.push('second');
    hub.editComment(edited, '/goal set: Fix that too');
    for (const words of ['resume', 'edit: Fix it well'])
      goal = await hear(world, hub.comment(2, `/goal ${words}`), { goal });
    expect(goal).toMatchObject({ revision: 2, fork: { commit: world.first }, work: { head: world.first } });

    goal = await hear(world, hub.comment(2, '/goal set: Fix that too'), { goal });
    expect(goal).toMatchObject({ fork: { commit: second }, adopted: second, work: { head: second } });
  });
});

test("a fork's description grants nothing, and its goal takes no parallel steps", async () => {
  using world = await forkWorld();
  world.fork.body = 'Do it.\nBudget: $500\nMay change: .github/**\nParallel: 3';
  const started = await hear(world, world.hub.comment(2, '/goal start'));
  expect(started).toMatchObject({ limits: { cost: 10 }, contract: { trusted: false, mayChange: [] } });
  expect(started.contract.parallel).toBeUndefined();

  const goal = await hear(world, world.hub.comment(2, '/goal set: Fix it\nParallel: 3'), { goal: started });
  expect(await stepsMode.before({ state: { goal } })).toMatchObject({
    detail: expect.stringContaining('never pushed'),
  });
});
