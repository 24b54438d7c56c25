import { bareWorld } from '../support/bare-world.js';
import { fixBoth } from '../support/example.js';
import { INSIDE_WORDS } from '../support/goal-reports.js';
import { complete, roles } from '../support/model/script.js';
import { until } from '../support/until.js';

test('the card shows the spend and the latest step during a long turn', async () => {
  let during;
  const takeLong = async () => {
    world.clock.skipped += 61_000;
    await until(() => world.card.includes('**Latest step:** The worker'));
    during = world.card;
    return complete();
  };
  using world = await bareWorld({ script: roles([fixBoth, takeLong]) });
  expect((await world.say('/goal Fix the cart')).outputs.reason).toBe('proven');

  expect(during).toMatch(/Working on turn 1\n\n\*\*Latest step:\*\* The worker \w+ `[^`]*src\/cart\.js/);
  expect(during).toMatch(/Minutes .*\*\*[1-9]/);
  expect(during).toMatch(/Tokens .*\*\*[1-9]/);
  expect(world.card).not.toContain('Latest step');
  expect([...world.posted(), world.pull.body].join('\n')).not.toMatch(INSIDE_WORDS);
});
