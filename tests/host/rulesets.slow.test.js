import { requireCreatable } from '../../src/host/github/rulesets.ts';
import { hostWorld } from '../support/cart-world.js';
import { fixBoth } from '../support/example.js';
import { call, roles } from '../support/model/script.js';

const named = (operator, pattern, negate) => ({
  type: 'branch_name_pattern',
  ruleset_id: 7,
  parameters: { operator, pattern, negate },
});

test.each([
  [{ type: 'creation' }, false],
  [{ type: 'deletion' }, true],
  [named('starts_with', 'goal/'), true],
  [named('starts_with', 'goal/', true), false],
  [named('ends_with', 'goal'), false],
  [named('contains', '.'), false],
  [named('regex', '^(feat|fix)/'), false],
  [named('regex', '(?i)^GOAL/'), true],
])('under %j, `goal/1-fix` is allowed: %s', async (rule, isAllowed) => {
  const attempt = (mayBypass) => requireCreatable({ mayBypass: () => mayBypass }, { branch: 'goal/1-fix' }, [rule]);
  expect(await attempt(false).catch(({ reason }) => reason)).toBe(isAllowed ? undefined : 'invalid_settings');
  await expect(attempt(true)).resolves.toBeUndefined();
});

test("a rule for names stops the goal before any spend, and one for messages is the worker's to meet", async () => {
  const finish = (commit_message) => call('update_goal', { status: 'complete', summary: 'Done.', commit_message });
  using world = await hostWorld({ script: roles([fixBoth, finish('Fix it'), finish('CART-1 Fix it')]) });
  const messages = { type: 'commit_message_pattern', parameters: { operator: 'starts_with', pattern: 'CART-' } };
  world.hub.rules = new Proxy({}, { get: () => [named('starts_with', 'bot/'), messages] });
  world.git.refuse('message');
  expect((await world.say('/goal Fix the cart')).outputs).toMatchObject({ reason: 'invalid_settings' });
  expect(world.lastComment).toMatch(/`branch-prefix`[^]*must start with `bot\/`/);
  expect(world.model.requests).toEqual([]);

  world.git.push('main', { '.github/goal.yml': 'branch-prefix: bot/' }, { message: 'CART-0 Name branches' });
  await world.say('/goal clear');
  const { outputs } = await world.say('/goal Fix the cart');
  expect(outputs).toMatchObject({ status: 'complete', turns: '2', branch: expect.stringMatching(/^bot\//) });
  expect(JSON.stringify(world.model.requests[0])).toContain('Every commit message must start with `CART-`');
  expect(world.git.git('log', '--format=%s', `main..${outputs.branch}`)).toBe('CART-1 Fix it');
});
