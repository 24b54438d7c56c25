import { fixBoth } from '../support/example.js';
import { people } from '../support/github/hub.js';
import { complete, roles } from '../support/model/script.js';
import { World } from '../support/world.js';

test('a mailed /Goal with CRLF and a quoted tail, in a thread of 300 comments with a deleted account', async () => {
  using world = await World.quick();
  const chatter = (count) => {
    for (let index = 0; index < count; index++)
      world.hub.comment(1, `Chatter ${index}`, index % 3 ? people.stranger : null);
  };
  const steerLate = () => {
    chatter(150);
    world.hub.comment(1, 'Keep the names as they are.');
    return fixBoth;
  };
  world.model.script = roles([steerLate, complete()]);
  chatter(150);
  const mail =
    '\r\n /Goal Fix the cart\r\nBUDGET: 3 Turns\r\n\r\nOn Fri, 25 Dec 2026, someone <n@example.com> wrote:\r\n\r\n> Budget: 900 turns\r\n';
  expect((await world.say(mail)).outputs.status).toBe('complete');
  expect(world.goal()).toMatchObject({ limits: { turns: 3 }, contract: { text: 'Fix the cart\nBUDGET: 3 Turns' } });
  expect(world.model.requests[1].last).toContain('Keep the names as they are.');
  expect(world.model.requests.map(({ text }) => text).join()).not.toContain('Chatter');
});

test('/goal start reads an issue form', async () => {
  const body =
    '### Outcome\r\n\r\nTotals are right.\r\n\r\n### Check\r\n\r\n```shell\r\nnode --test\r\n```\r\n\r\n### Must not\r\n\r\n_No response_\r\n\r\n### Budget\r\n\r\n2 turns';
  using world = await World.create({ issue: { body }, script: roles([fixBoth, complete()]) });
  expect((await world.say('/goal start')).outputs.status).toBe('complete');
  expect(world.goal()).toMatchObject({
    limits: { turns: 2 },
    work: { plan: { checks: [{ command: 'npm test' }, { command: 'node --test' }] } },
  });
});

test('a goal in Chinese', async () => {
  using world = await World.create({ script: roles([fixBoth, complete('已修正。')]) });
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
