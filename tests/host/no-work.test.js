import { Publisher } from '../../src/host/github/outbound/publisher.ts';
import { makePlan } from '../../src/recipe/plan.ts';
import { resolveSettings } from '../../src/settings/settings.ts';
import { people } from '../support/github/hub.js';
import { aRecipe } from '../support/goals.js';
import { botIn, hear } from '../support/inbox.js';
import { World } from '../support/world.js';

describe('events that start no work', () => {
  let world;
  beforeAll(async () => {
    world = await World.create();
  });
  afterAll(() => world.close());

  test.each([
    'Looks good',
    '> /goal do it',
    '```\n/goal do it\n```',
    '/goals are nice',
    'https://example.com/goal x',
    '/goal/x',
  ])('%j is not a command', async (body) => {
    expect(await world.say(body)).toMatchObject({ exitCode: 0, outputs: { status: 'none' } });
    expect(world.hub.requests.filter(({ isWrite }) => isWrite)).toEqual([]);
  });

  test.each([
    ['/goal', 'There is no goal here'],
    ['/goal HELP', '`/goal resume [grant] [hint]`'],
    ['/goal pause', 'There is no goal here'],
    ['/goal puase', 'Did you mean `/goal pause`?'],
    ['/goal follow docs/none.md', '`docs/none.md` is not on the base branch'],
    ['/goal Fix it. Budget: 3 rouds', 'The limit `3 rouds` is not understood'],
  ])('%j is answered', async (body, answer) => {
    expect((await world.say(body)).exitCode).toBe(0);
    expect(world.lastComment).toContain(answer);
    expect([world.goal(), world.model.requests]).toEqual([undefined, []]);
  });

  test.each([
    ['a stranger', people.stranger],
    ['a deleted account', null],
    ['a bot that is not listed', { login: 'Copilot', id: 7, type: 'Bot' }],
  ])("%s's command changes and spends nothing", async (_, user) => {
    const job = await world.run(world.hub.comment(1, '/goal Fix the cart', user));
    expect(job).toMatchObject({ exitCode: 0, outputs: { status: 'none' } });
    expect(world.hub.reactions.at(-1).content).toBe('confused');
    expect([world.goal(), world.model.requests]).toEqual([undefined, []]);
  });

  test("a stranger's label, and another label, do nothing", async () => {
    for (const event of [world.hub.label(1, 'goal', { user: people.stranger }), world.hub.label(1, 'bug')])
      expect(await world.run(event)).toMatchObject({ exitCode: 0, outputs: { status: 'none' } });
    expect([world.goal(), world.model.requests]).toEqual([undefined, []]);
  });
});

describe('the inbox', () => {
  test('two times that differ by a second are no edit, and an edit in that second is one', async () => {
    using world = await World.create({ speed: 1 });
    const { hub } = world;
    hub.stampsLate = true;
    hub.comment(1, 'The discount is a percentage.');
    const goal = await hear(world, hub.comment(1, '/goal Fix the cart'));
    expect(goal.background.discussions[0].posts).toMatchObject([{ text: 'The discount is a percentage.' }]);

    hub.comment(1, '/goal status');
    hub.editComment(hub.comments.at(-1), '/goal clear');
    hub.comment(1, '/goal pause');
    const { stop, outbox } = await hear(world, hub.comment(1, 'Thanks.'), { goal });
    expect(stop.reason).toBe('requested');
    expect(outbox.filter(({ text }) => text?.includes('was edited'))).toHaveLength(1);
  });

  test('triage says whether `set` is a command or the verb of a sentence', async () => {
    using world = await World.create();
    const say = (words, options) => hear(world, world.hub.comment(1, `/goal ${words}`), options);
    const goal = await say('set page size to 50', { goal: await say('Fix the cart') });
    expect(goal).toMatchObject({ contract: { text: 'Fix the cart' }, steering: [{ text: 'set page size to 50' }] });
    const replaced = await say('set tidy imports in src', { goal, reading: { isCommand: true } });
    expect(replaced.contract.text).toBe('tidy imports in src');
  });

  test("Goalkeeper's own comments are never input, even when a writer's token posts them", async () => {
    using world = await World.create();
    const { hub } = world;
    hub.identity = { ...people.maintainer };
    const goal = await hear(world, hub.comment(1, '/goal Fix the cart'));
    const bot = botIn(world);
    await new Publisher(bot).publish(goal, async () => {});
    await bot.poster.answerOnce({ thread: 1, since: goal.inbox.since }, 'turn-1', '/goal clear');
    expect(world.posted()).toHaveLength(2);
    expect(await hear(world, hub.comment(1, 'Round half up.'), { goal })).toMatchObject({
      status: 'active',
      steering: [{ text: 'Round half up.' }],
    });
  });
});

describe('text as people write it', () => {
  test('a mailed /Goal with CRLF and a quoted tail, in a thread of 300 comments with a deleted account', async () => {
    using world = await World.create();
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
    using world = await World.create({ issue: { body } });
    expect(await hear(world, world.hub.comment(1, '/goal start'))).toMatchObject({
      limits: { turns: 2 },
      contract: { text: expect.stringContaining('Totals are right.'), checks: [{ command: 'node --test' }] },
    });
  });

  test('a goal in Chinese gives the branch, the limit, the check and the protection', async () => {
    using world = await World.create();
    const text = '/goal 修正購物車。完成條件：1) npm test 退出碼為 0。不得修改：test/。預算：20 輪';
    const goal = await hear(world, world.hub.comment(1, text), { file: 'max-turns: 3' });
    expect(goal).toMatchObject({
      branch: 'goal/1-修正購物車',
      limits: { turns: 20 },
      contract: { checks: [{ command: 'npm test' }] },
    });
    const plan = await makePlan(goal.contract, resolveSettings({}), aRecipe(), { isInstalled: async () => true });
    expect(plan).toMatchObject({ checks: [{ command: 'npm test' }], protect: expect.arrayContaining(['test/']) });
  });
});
