import { readFileSync } from 'node:fs';
import { cart, plainWorld } from '../support/cart-world.js';
import { example, ONE_PROCESS } from '../support/example.js';
import { people } from '../support/github/hub.js';
import { call, roles } from '../support/model/script.js';
import { hasSandbox } from '../support/scratch.js';
import { until } from '../support/until.js';
import { ciWith } from '../support/workflow.js';

const sandboxed = hasSandbox() ? test : test.skip;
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
  using world = await plainWorld({
    files: { ...files, 'test/one.test.mjs': "import test from 'node:test';\ntest('adds', () => {});" },
    inputs: { setup: 'true', checks: ONE_PROCESS },
  });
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
  expect(rows['❌ Tests']).toContain('No test ran');
  for (const right of rights) expect(rows[`❌ \`${right}: write\``]).toContain(`Add \`${right}: write\``);
});

test('each fault comes with its fix, and the rest is still tried', async () => {
  const released = 'on: { issue_comment: {}, schedule: [{ cron: "1 1 * * *" }] }\njobs: {}';
  using world = await plainWorld({ files: { ...cart, '.github/workflows/goal.yml': released } });
  Object.assign(world.hub, { mayOpenPulls: false, rules: { main: ['required_status_checks'] } });
  world.git.refuse('ruleset', 'refs/goals/*');
  expect(await examine(world, { inputs: { 'api-key': 'made-up-wrong-key', setup: 'exit 3' } })).toEqual({
    '❌ Opening pull requests': expect.stringContaining('Allow GitHub Actions to create'),
    '❌ State ref and atomic push': expect.stringContaining('`state-refs`'),
    '❌ Dispatch': expect.stringContaining('`workflow_dispatch` input named `goal`'),
    '❌ Key and model': expect.stringContaining('Correct the key'),
    '❌ Setup': expect.stringContaining('set `setup`'),
    '⚠️ Recipe': expect.stringContaining('not kept'),
    "⚠️ The base's rules": expect.stringContaining('until you approve'),
    '⚠️ Schedule': expect.stringContaining('disables the commands with it'),
  });
});

test('a suite that outlasts the job, a disabled schedule and a branch that could not be deleted get a report', async () => {
  using world = await plainWorld({
    files: { ...files, '.github/goal.yml': 'relay-minutes: 1' },
    inputs: { checks: 'sleep 600' },
  });
  world.hub.disabledWorkflows.push('.github/workflows/goal-schedule.yml');
  world.hub.rules['goal/doctor.probe-5000-1'] = ['deletion'];
  expect(await examine(world, { timeoutSpeed: 60 })).toEqual({
    '❌ Checks': expect.stringMatching(/time ran out.*`relay-minutes`/),
    '⚠️ Schedule': expect.stringContaining('is disabled'),
    '⚠️ State ref and atomic push': expect.stringContaining('No branch was tried'),
  });
});

test('a rule on branches is named while the suite runs, and a cancelled job still reports', async () => {
  using world = await plainWorld({ files, inputs: { checks: 'sleep 600' }, ownProcess: true });
  world.git.refuse('ruleset', 'refs/heads/*');
  const job = world.start(world.hub.comment(1, '/goal doctor'));
  await until(() => /⏳.*\n+Running (?!the tests)[^]*`branch-prefix`/.test(world.lastComment));
  job.child.kill('SIGINT');
  await job.done;
  expect(world.posted()).toEqual([expect.stringMatching(/❌ 2 things to fix[^]*cancelled at this step: Running/)]);
});

sandboxed(
  "a writer's fix reserves its budget under the day's cap, gives back the rest, and keeps its recipe",
  async () => {
    const { 'package.json': _, ...source } = example;
    const held = [];
    const account = () => {
      const { days } = JSON.parse(world.git.read('refs/goals/spend.account', 'account.json'));
      return Object.values(days)
        .flatMap(Object.values)
        .reduce((a, b) => a + b);
    };
    const repairer = () => {
      held.push(account());
      return call('repair', { variables: ['SHOP=a'], checks: ['sh test.sh'] });
    };
    using world = await plainWorld({
      files: {
        ...files,
        ...source,
        ...ciWith(['sh test.sh']),
        'test.sh': `[ "$SHOP" ] || { echo error: name the shop; exit 1; }\n${ONE_PROCESS}`,
        '.github/goal.yml': 'daily-cost: 1',
      },
      inputs: { setup: '' },
      script: roles([], [], { repairer }),
    });
    await world.run(world.hub.comment(1, '/goal doctor fix', people.stranger));
    expect([world.lastComment, held]).toEqual([expect.stringContaining('write access'), []]);
    await world.say('/goal doctor fix\nBudget: $0.50');
    expect(world.lastComment).toMatch(/✅ Ready for a goal[^]*is kept until[^]*which cost \$0\.\d+/);
    expect(held).toEqual([0.5]);
    expect(account()).toBeCloseTo(world.model.billed.cost, 5);
    expect(world.git.read('refs/goals/repository.memory', 'memory.json')).toContain('SHOP');
  },
);
