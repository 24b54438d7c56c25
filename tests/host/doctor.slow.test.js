import { readFileSync } from 'node:fs';
import { cart, plainWorld } from '../support/cart-world.js';

const [workflow, schedule] = ['goal.yml', 'goal-schedule.yml'].map((name) => readFileSync(`examples/${name}`, 'utf8'));
const files = { ...cart, '.github/workflows/goal.yml': workflow, '.github/workflows/goal-schedule.yml': schedule };

/** The report's rows that are not a plain pass, once it is certain that nothing was spent or left. */
async function examine(world, options) {
  const refs = world.git.git('for-each-ref');
  const { summary } = await world.say('/goal doctor', options);
  for (const dispatch of world.hub.dispatches)
    expect(await world.run(dispatch)).toMatchObject({ exitCode: 0, outputs: { status: 'none' } });
  expect([world.git.git('for-each-ref'), world.hub.pulls, world.hub.statuses, world.model.billed.tokens]).toEqual([
    refs,
    [],
    [],
    0,
  ]);
  const rows = [...summary.matchAll(/^\| ([❌⚠➖][^|]*) \| (.*) \|$/gmu)];
  return Object.fromEntries(rows.map(([, subject, found]) => [subject, found]));
}

test('a sound set-up gets one table', async () => {
  using world = await plainWorld({ files, inputs: { setup: 'true', checks: 'true' } });
  expect(await examine(world)).toEqual({});
  expect(world.posted()).toEqual([expect.stringContaining('✅ Ready for a goal')]);
  const tried = [
    '`contents',
    '`issues',
    '`pull-requests',
    '`statuses',
    '`actions',
    'Opening',
    'State ref',
    "The base's",
    'Dispatch',
    'Schedule',
    'Key',
    'Sandbox',
    'Setup',
    'Check',
  ];
  for (const subject of tried) expect(world.lastComment).toContain(`✅ ${subject}`);
});

test('a token with no rights is told of each, in the summary', async () => {
  using world = await plainWorld({ files });
  const rights = world.hub.rights.splice(0);
  const rows = await examine(world);
  for (const right of rights) expect(rows[`❌ \`${right}: write\``]).toContain(`Add \`${right}: write\``);
});

test.each([
  ['refs/goals/*', '`state-refs`'],
  ['refs/heads/*', '`branch-prefix`'],
])('each fault comes with its fix, and the rest is still tried, under a rule on %s', async (refs, setting) => {
  const released = 'on: { issue_comment: {}, schedule: [{ cron: "1 1 * * *" }] }\njobs: {}';
  using world = await plainWorld({ files: { ...cart, '.github/workflows/goal.yml': released } });
  Object.assign(world.hub, { mayOpenPulls: false, rules: { main: ['required_status_checks'] } });
  world.git.refuse('ruleset', refs);
  expect(await examine(world, { inputs: { 'api-key': 'made-up-wrong-key', setup: 'exit 3' } })).toEqual({
    '❌ Opening pull requests': expect.stringContaining('Allow GitHub Actions to create'),
    '❌ State ref and atomic push': expect.stringContaining(setting),
    '❌ Dispatch': expect.stringContaining('`workflow_dispatch` input named `goal`'),
    '❌ Key and model': expect.stringContaining('Correct the key'),
    '❌ Setup': expect.stringContaining('set `setup`'),
    "⚠️ The base's rules": expect.stringContaining('until you approve'),
    '⚠️ Schedule': expect.stringContaining('disables the commands with it'),
  });
});

test('a slow suite, a disabled schedule and a branch that could not be deleted hold nothing up', async () => {
  using world = await plainWorld({ files, inputs: { checks: 'sleep 600' } });
  world.hub.disabledWorkflows.push('.github/workflows/goal-schedule.yml');
  world.hub.rules['goal/doctor.probe-5000-1'] = ['deletion'];
  expect(await examine(world, { timeoutSpeed: 60 })).toEqual({
    '⚠️ Checks': expect.stringContaining('still running after 3 minutes'),
    '⚠️ Schedule': expect.stringContaining('is disabled'),
    '⚠️ State ref and atomic push': expect.stringContaining('No branch was tried'),
  });
});
