import { example, fixDiscount, fixQuantity } from '../support/example.js';
import { accept, complete, reject, roles, write } from '../support/model/script.js';
import { World } from '../support/world.js';

const PLAN =
  '# Mend the cart\n\nTotals are wrong.\n\n## Sum\n- [ ] Count quantities\n\n## Discount\n- [ ] Take a percentage\n';

test('only Goalkeeper ticks a box, once its task has passed the gates', async () => {
  const ticks = [];
  const seen = (reply) => () => {
    ticks.push(world.git.read(world.goal().branch, 'tasks.md').match(/\[.\]/g).join(''));
    return reply;
  };
  const script = roles(
    [
      fixQuantity,
      write('tasks.md', PLAN.replaceAll('[ ]', '[x]')),
      complete(),
      complete(),
      seen(fixDiscount),
      complete(),
    ],
    [seen(reject('Not yet.')), accept()],
  );
  using world = await World.create({ files: { ...example, 'tasks.md': PLAN }, script });
  const { outputs } = await world.say('/goal follow tasks.md');

  expect([outputs.status, world.pull.title, ticks]).toEqual(['complete', 'Mend the cart', ['[ ][ ]', '[x][ ]']]);
  expect(`${world.git.read(outputs.branch, 'tasks.md')}\n`).toBe(PLAN.replaceAll('[ ]', '[x]'));
});
