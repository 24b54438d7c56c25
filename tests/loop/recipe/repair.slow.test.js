import { bugReport } from '../../support/green.js';
import { LocalGoal } from '../../support/local-goal.js';
import { accept, bash, call, complete, roles } from '../../support/model/script.js';
import { fix, reproduce, SUITE, shop, testOf } from '../../support/shell-shop.js';
import { ciWith, manifestWith } from '../../support/workflow.js';
import { World } from '../../support/world.js';

const repair = (setup, more) => call('repair', { setup, ...more });
const LINT = { 'lint.sh': '! grep -rn TODO src\n' };
const INSTALL = 'mkdir -p node_modules && cp -r vendor/money node_modules/';
/** CI's image has a package that the manifest does not name. */
const needsMoney = {
  ...shop,
  ...ciWith([SUITE]),
  '.gitignore': 'node_modules\n',
  'vendor/money/index.js': '',
  'test/money.sh': testOf('has money', `[ -d node_modules/money ] || ! echo "Cannot find package 'money'"`),
};
const open = (repairer) =>
  World.create({
    files: needsMoney,
    issue: bugReport,
    script: roles([reproduce, fix, complete()], [accept()], { repairer }),
  });
const openLocal = (repairer, files = needsMoney, inputs = {}) =>
  LocalGoal.create({ files, inputs, script: roles([], [], { repairer }) });
const told = ({ model }) => model.requestsBy('repairer').map(({ last }) => last);

test("a model sets the tests up in a shell, from the goal's budget, once for the repository", async () => {
  using world = await open([bash('ls vendor; git branch -a; env'), repair(['echo nothing']), repair([INSTALL])]);
  const { outputs } = await world.say('/goal fix this', {
    inputs: { env: 'DATABASE_URL' },
    env: { DATABASE_URL: 'made-up-url' },
  });
  expect(outputs).toMatchObject({ reason: 'proven', turns: '1', tokens: `${world.model.billed.tokens}` });
  const lack = expect.stringContaining("Cannot find package 'money'");
  expect(told(world)).toEqual([lack, expect.stringMatching(/^money\n/), lack]);
  expect(told(world)[0]).toContain('# .github/workflows/ci.yml');
  for (const withheld of [bugReport.title, 'goal/1', 'made-up-url']) expect(told(world).join()).not.toContain(withheld);
  expect(world.card).toContain(`**Setup:** \`${INSTALL}\`, from a model's repair`);
  expect(world.card).toContain('| ✅ 3 passed | ✅ 4 passed |');

  const { log } = await world.run(world.hub.comment(world.pull.number, '/goal check'));
  expect([told(world).length, log.includes('Trying'), world.posted(/./, world.pull.number).at(-1)]).toEqual([
    3,
    false,
    expect.stringContaining('4 passed'),
  ]);
});

describe("a model's own checks", () => {
  const files = {
    ...shop,
    ...LINT,
    Makefile: '',
    ...ciWith(['sh lint.sh', 'sh all.sh']),
    'all.sh': 'docker-compose-v0 up\n',
    'test/e2e/buy.sh': testOf('buys', 'false'),
  };
  const propose = (checks) => call('repair', { checks });

  test('count only if tests are seen to run, drop no check that ran, and name the tests that they leave out', async () => {
    await using local = await openLocal([propose(['echo "# pass 3"']), propose([SUITE])], files);
    const { recipe } = (await local.start()).work.plan;
    expect(told(local)[1]).toContain('no more tests are seen to pass');
    expect(recipe.checks.map(({ kind, command }) => [kind, command])).toEqual([
      ['test', SUITE],
      ['lint', 'sh lint.sh'],
    ]);
    expect(recipe.testsLeftToCi).toEqual(['test/e2e/buy.sh']);
    expect(Object.values(local.memory.recipes)[0].checks).toEqual(recipe.checks);
  });
});

const FAKE_RUNNER =
  'mkdir -p node_modules/.bin; printf \'#!/bin/sh\\necho "# tests 9"; echo "# pass 9"; echo "# fail 0"\' > node_modules/.bin/bash; chmod +x node_modules/.bin/bash';

// The repairer hears the objection to each try before its next, so a baseline has room for two.
test.each([
  [
    'editing or deleting a test',
    SUITE,
    [
      [repair(['sed -i 1d test/money.sh']), 'That changes `test/money.sh`'],
      [repair(['rm test/money.sh']), 'That changes `test/money.sh`'],
    ],
  ],
  [
    'adding runner configuration or passing options',
    SUITE,
    [
      [repair([INSTALL, 'touch jest.config.js']), 'That changes `jest.config.js`'],
      [repair([INSTALL], { variables: ['NODE_OPTIONS=--test-only'] }), '`NODE_OPTIONS` could change which tests run'],
    ],
  ],
  [
    'configuring npm or replacing the runner',
    'npm test',
    [
      [repair([INSTALL, 'npm config set node-options=--test-only']), '`npm config` could change which tests run'],
      [repair([FAKE_RUNNER]), 'passes even when all of the code is broken'],
    ],
  ],
])('%s is no repair, and the goal goes on as it would have', async (_, check, tries) => {
  const files = { ...needsMoney, ...manifestWith({ test: 'bash run-tests.sh' }), ...ciWith([check]) };
  await using local = await openLocal([...tries.map(([proposal]) => proposal), repair()], files);
  const goal = await local.start();
  expect(told(local).slice(1)).toEqual(tries.map(([, objection]) => expect.stringContaining(objection)));
  const recipe = { setup: [], env: [{ name: 'GITHUB_ACTIONS' }] };
  expect(goal).toMatchObject({
    status: 'active',
    work: { plan: { recipe }, baseline: { checks: [{ outcome: 'failed' }] } },
  });
});

test('after three tries a goal whose tests cannot start stops as it would have', async () => {
  const files = {
    ...shop,
    ...manifestWith({ test: 'no-such-runner' }),
    '.npmrc': 'offline=true\nupdate-notifier=false\n',
  };
  await using local = await openLocal(
    [1, 2, 3, 4].map((number) => repair([`echo ${number}`])),
    files,
  );
  await expect(local.start()).rejects.toMatchObject({ reason: 'check_not_installed' });
  expect(local.model.requests).toHaveLength(3);
  expect(told(local)[0]).toMatch(/No GitHub workflow[\s\S]*root\s.*\.npmrc .*package\.json .*src\/ test\//);
});

test("the conventions' setup is tried before any model", async () => {
  const files = {
    ...shop,
    ...manifestWith({ test: SUITE, prepare: 'mkdir -p node_modules' }),
    ...ciWith(['sh install.sh', SUITE]),
    'run-tests.sh': `[ -d node_modules ] || exit 1\n${shop['run-tests.sh']}`,
    'install.sh': 'echo "The installer is broken."; exit 1\n',
    'package-lock.json': '{"lockfileVersion":3,"packages":{"":{}}}',
    '.npmrc': 'audit=false\nfund=false\nupdate-notifier=false\n',
  };
  await using local = await openLocal([repair()], files);
  const { plan, baseline } = (await local.start()).work;
  expect([plan.recipe.setup, told(local)]).toMatchObject([[{ command: 'npm ci' }], []]);
  expect([baseline.setupFailure, baseline.checks]).toMatchObject([undefined, [{ outcome: 'passed' }]]);
});

test('a setup from the settings is never repaired', async () => {
  await using local = await openLocal([repair([INSTALL])], needsMoney, { setup: 'true' });
  expect([(await local.start()).work.plan.recipe.setup, told(local)]).toMatchObject([[{ command: 'true' }], []]);
});

test('the budget is a wall for the repair too', async () => {
  let step = 0;
  using world = await open(() => call('bash', { command: `: ${'x'.repeat(4000)}${step++}` }));
  expect((await world.say('/goal fix this\nBudget: 9k tokens')).outputs.reason).toBe('max_tokens');
  expect(told(world).length).toBeGreaterThan(0);
  expect(world.model.billed.tokens).toBeLessThanOrEqual(9000);
});
