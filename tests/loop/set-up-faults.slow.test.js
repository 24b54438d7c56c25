import { example, fixBoth } from '../support/example.js';
import { complete, roles } from '../support/model/script.js';
import { offlineWorld } from '../support/offline.js';

const withSettings = (text) => ({ files: { ...example, '.github/goal.yml': text } });

function expectFault(world, job, reason) {
  expect(job).toMatchObject({ exitCode: 1, outputs: { status: 'blocked', reason } });
  // A worker's first call alone costs more than this.
  expect(world.model.billed.tokens).toBeLessThan(500);
  expect(world.posted().join() + job.log).not.toContain('sk-wrong');
}

test.each([
  [
    'a misspelt key',
    withSettings('max-turn: 3'),
    'invalid_settings',
    '`max-turn` is not a setting. Did you mean `max-turns`?',
  ],
  ['broken YAML', withSettings('checks:\n  - a\n b: ['), 'invalid_settings', '`.github/goal.yml`, line 3'],
  ['an oversized goal.yml', withSettings(`# ${'x'.repeat(300_000)}`), 'invalid_settings', 'the limit is 256 KB'],
  [
    'a bad input',
    { inputs: { 'max-minutes': 'none' } },
    'invalid_settings',
    '`max-minutes` must be a number of minutes',
  ],
  ['no key', { inputs: { 'api-key': '', 'base-url': '' } }, 'model_auth', 'The `api-key` input is empty'],
  [
    'an unknown model',
    { inputs: { model: 'no-such-model' } },
    'model_unknown',
    'does not serve the model `no-such-model`',
  ],
  [
    'a cost limit with no price',
    { inputs: { model: 'house-model', 'max-cost': '5' } },
    'invalid_settings',
    '`prices: { "house-model"',
  ],
  [
    'a check that is not installed',
    { inputs: { checks: 'no-such-tool --all' } },
    'check_not_installed',
    'needs `no-such-tool`',
  ],
  ['a failing setup', { inputs: { setup: 'echo the mirror is down; exit 3' } }, 'setup_failed', 'the mirror is down'],
])('%s fails the job with one clear message, and pays for no more than triage', async (_, options, reason, message) => {
  using world = await offlineWorld(options);
  expectFault(world, await world.say('/goal Fix the cart'), reason);
  expect(world.posted(/^(?!card)/)).toEqual([expect.stringContaining(message)]);
});

test('a base that does not exist and a wrong key do the same, and once they are corrected no turn is lost', async () => {
  using world = await offlineWorld({ ...withSettings('base: mian'), script: roles([fixBoth, complete()]) });
  expectFault(world, await world.say('/goal Fix the cart\nBudget: 1 turn'), 'invalid_settings');
  expect(world.posted(/^(?!card)/)).toEqual([expect.stringContaining('`mian` does not exist')]);
  expect(world.lastComment).toContain('Correct `base` in `.github/goal.yml`, then `/goal resume`');

  world.git.push('main', { '.github/goal.yml': null });
  expectFault(world, await world.say('/goal resume', { inputs: { 'api-key': 'sk-wrong-0123456789' } }), 'model_auth');
  expect(world.posted(/^(?!card)/).filter((body) => body.includes('refused the key in `api-key`'))).toHaveLength(1);

  expect((await world.say('/goal resume')).outputs).toMatchObject({ reason: 'proven', turns: '1' });
});
