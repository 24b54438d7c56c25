import { turnOpening } from '../../../src/agents/worker/prompts.ts';
import { ONE_PROCESS } from '../../support/example.js';
import { cardOf, commentOf, pullBodyOf } from '../../support/goal-reports.js';
import * as js from '../../support/green.js';
import { LocalGoal, sharedGoal } from '../../support/local-goal.js';
import { bash, blocked, carryOn, complete, roles, write } from '../../support/model/script.js';
import { apiError } from '../../support/model/server.js';
import { OFFLINE } from '../../support/offline.js';
import { inOneReply } from '../../support/one-reply.js';
import { sharedRun } from '../../support/shared-run.js';
import { BROKEN, FIXED, fix, reproduce, SUITE, shop, TESTED, testOf } from '../../support/shell-shop.js';
import { ciWith, manifestWith } from '../../support/workflow.js';
import { World } from '../../support/world.js';

const open = (files, worker, inputs) =>
  World.create({ files: { ...shop, ...files }, issue: js.bugReport, script: roles(worker), inputs });
const openLocal = (files, inputs) => LocalGoal.create({ files: { ...shop, ...files }, inputs });
const LINT = { 'lint.sh': '! grep -rn TODO src\n' };
/** Ends a run at the worker's first call, for tests of what comes before it. */
const noQuota = apiError(429, 'insufficient_quota', 'You exceeded your current quota.');
const commands = (goal) => goal.work.plan.checks.map(({ command }) => command);
const refusals = (goal) => goal.proof.gates.filter(({ outcome }) => outcome === 'failed').map(({ note }) => note);

test("CI's variables, lint and tests judge the work, and the card says where each came from", async () => {
  const files = {
    ...LINT,
    ...ciWith(['sh lint.sh', SUITE, { run: 'npm publish', env: { TOKEN: `\${{ secrets.NPM }}` } }], {
      env: { CURRENCY: 'cents' },
    }),
    'test/env.sh': testOf('has a currency', '[ "$CURRENCY" = cents ]'),
  };
  using world = await open(files, [
    reproduce,
    fix,
    write('src/todo.txt', 'TODO\n'),
    complete(),
    bash('rm src/todo.txt'),
    complete(),
  ]);
  expect((await world.say('/goal fix this')).outputs).toMatchObject({ reason: 'proven', turns: '2' });
  expect(world.posted(/turn-1/)[0]).toContain('`sh lint.sh` did not pass');
  for (const row of ['**Variable:** `CURRENCY=cents`', '**Lint:** `sh lint.sh`', '**Check:** `sh run-tests.sh`'])
    expect(world.card).toContain(`${row}, from ci.yml, job test`);
  for (const report of [world.card, world.pull.body]) expect(report).toMatch(/Left to CI[\s\S]*npm publish/);
});

describe('a derived lint that is red at the baseline', () => {
  const files = { ...shop, ...LINT, ...ciWith(['sh lint.sh', SUITE]), 'src/old.txt': 'TODO\n' };
  const shared = sharedGoal({ files });

  test('is reported, and does not keep a goal from being proven', async () => {
    expect(turnOpening(shared.start, 6000)).toContain('What is not binding failed before any work');
    const goal = await shared.local.claim(shared.start, TESTED);
    expect(goal.stop.reason).toBe('proven');
    expect(pullBodyOf(goal)).toContain('except `sh lint.sh`, which failed before the change too and is not required');
  });

  test('is a witness once the code passes it', async () => {
    const goal = await shared.local.claim(shared.start, { 'src/old.txt': 'Done\n' });
    expect(cardOf(goal)).toContain('### ✅ Proven\n\n`sh lint.sh` fails before, and passes now.');
  });

  test('is no witness if it was silenced', async () => {
    const goal = await shared.local.claim(
      shared.start,
      { 'lint.sh': 'true\n' },
      {
        changedTests: 'It is wrong.',
      },
    );
    expect(goal.stop.reason).toBe('needs_approval');
  });

  test('does not bind either when the settings name it under `lints`', async () => {
    const settings = 'checks: [sh lint.sh, no-such-linter, sh run-tests.sh]\nlints: [sh lint.sh, no-such-linter]';
    await using local = await openLocal({ ...files, '.github/goal.yml': settings });
    expect((await local.claim(await local.start(), TESTED)).stop.reason).toBe('proven');
  });

  test('binds if the goal names it', async () => {
    const goal = await shared.local.claim(await shared.local.start('Fix the cart\nCheck: `sh lint.sh`'), TESTED);
    expect([goal.status, refusals(goal)]).toEqual(['active', ['`sh lint.sh` did not pass.']]);
  });
});

test('a suite in which some tests cannot pass here still binds by the others', async () => {
  await using local = await openLocal({ ...ciWith([SUITE]), 'test/docker.sh': testOf('has Docker', 'false') });
  const goal = await local.claim(await local.start(), BROKEN);
  expect([goal.status, refusals(goal)]).toEqual(['active', ['`sh run-tests.sh` did not pass.']]);
});

describe('a check whose program is missing', () => {
  const files = { 'lint.sh': 'no-such-linter .\n', 'e2e.sh': 'no-such-runner\n', 'e2e/buy.sh': '' };

  test('is left to CI by name, with a warning if it is a test suite', async () => {
    await using local = await openLocal({ ...files, ...ciWith(['sh lint.sh', SUITE, 'sh e2e.sh']) });
    const goal = await local.claim(await local.start(), TESTED);
    expect([goal.stop.reason, commands(goal)]).toEqual(['proven', [SUITE]]);
    expect(pullBodyOf(goal)).toContain('`sh lint.sh`, from ci.yml, job test. It needs `no-such-linter`');
    expect(pullBodyOf(goal)).toContain('⚠️ A test suite of CI cannot run here');
  });

  test('is never left to CI if it is the main suite', async () => {
    await using local = await openLocal(manifestWith({ test: 'no-such-runner' }), { setup: 'none' });
    await expect(local.start()).rejects.toMatchObject({ reason: 'check_not_installed' });
  });
});

test("a setup from the settings that does not serve CI's tests gets the conventions' tests", async () => {
  const files = { 'test-ci.sh': 'no-such-runner\n', ...ciWith(['sh test-ci.sh']) };
  await using local = await openLocal(files, { setup: 'true' });
  const goal = await local.claim(await local.start(), TESTED);
  expect([goal.stop.reason, commands(goal)]).toEqual(['proven', ['make test']]);
});

test('corrected services take the baseline again, and no model is asked to repair the settings', async () => {
  using world = await open({ ...ciWith([SUITE]), '.github/goal.yml': 'services: sh sever.sh\nnetwork: off' }, [
    noQuota,
    reproduce,
    fix,
    complete(),
  ]);
  expect((await world.say('/goal fix this')).outputs.reason).toBe('quota');
  world.git.push('main', { '.github/goal.yml': 'services: "true"\nnetwork: off' });
  expect((await world.say('/goal resume')).outputs.reason).toBe('proven');
  expect(world.card).toContain('| ✅ 2 passed | ✅ 3 passed |');
  expect([world.card.includes('sever.sh'), world.model.requestsBy('repairer')]).toEqual([false, []]);
});

test('the tests of a project in a folder bind', async () => {
  const inFolder = (files) => Object.fromEntries(Object.entries(files).map(([path, text]) => [`web/${path}`, text]));
  await using local = await LocalGoal.create({ files: inFolder({ ...shop, ...manifestWith({ test: SUITE }) }) });
  const goal = await local.claim(await local.start(), inFolder(BROKEN));
  expect([goal.status, refusals(goal)]).toEqual(['active', ['`cd web && npm test` did not pass.']]);
  expect(cardOf(goal)).toMatch(/`cd web && npm test` \| ✅ 2 passed \| ❌ 1 failed/);
});

describe('in a goal of two runs,', () => {
  const resumed = sharedRun(async () => {
    const keep = bash("echo '!made.txt' >> .gitignore");
    const world = await open(
      { ...ciWith([SUITE]), '.github/goal.yml': 'setup: echo x > made.txt\nnetwork: off' },
      [inOneReply(reproduce, keep), carryOn(), bash('cat ~/mark'), fix, complete()],
      { 'max-turns': '1' },
    );
    const firstFiles = world.git.files((await world.say('/goal fix this')).outputs.branch);
    world.git.push('main', {
      ...ciWith(['make test']),
      '.github/goal.yml': 'setup: echo from the settings > ~/mark\nnetwork: off',
    });
    return { world, firstFiles, job: await world.say('/goal resume') };
  });

  test('the worker is told at once of a file that setup generates, and can keep it', async () => {
    const { world, firstFiles } = await resumed();
    expect(world.model.requests[0].text).toContain('generate `made.txt`, so commits leave that out');
    expect(firstFiles).toContain('made.txt');
  });

  test('the recipe is fixed at the baseline, and only the settings change it later', async () => {
    const { world, job } = await resumed();
    expect(job.outputs.reason).toBe('proven');
    expect(commands(world.goal())).toEqual([SUITE]);
    expect(world.model.requests[3].last).toBe('from the settings');
  });
});

test("a pull request is judged by the default branch's workflows, not its own", async () => {
  using world = await open({ ...LINT, ...ciWith(['sh lint.sh', 'make test']) }, [noQuota]);
  world.git.push('topic', ciWith([SUITE]), { onto: world.base });
  const { number } = world.hub.openPull({ branch: 'topic' });
  await world.run(world.hub.comment(number, '/goal Look it over'));
  expect(commands(world.goal(`${number}`))).toEqual(['sh lint.sh', 'make test']);
});

test('a service runs for the checks, and the clean room starts its own from the commit', async () => {
  const server = `const sum = require('child_process').execSync('. src/cart.sh; total 250 3');
require('net').createServer((socket) => socket.end(sum)).listen(process.env.HOME + '/shop.sock');
`;
  const ask = `node -e "require('net').connect('$HOME/shop.sock').pipe(process.stdout)"`;
  using world = await open(
    { 'server.cjs': server, '.github/goal.yml': 'services:\n  - rm -f ~/shop.sock; exec node server.cjs\n' },
    [write('test/server.sh', testOf('serves the total', `${ask} | grep -x 750`)), fix, complete()],
    { checks: SUITE },
  );
  expect((await world.say('/goal fix this')).outputs).toMatchObject({ reason: 'proven', turns: '1' });
  expect(world.card).toContain('`serves the total` fails before, and passes now.');
});

test('a check that passes with no test read says so', async () => {
  await using local = await LocalGoal.create({ files: { Makefile: 'test:\n\t@echo demo\n' } });
  const goal = await local.claim(await local.start('Add a file'), { 'a.txt': 'x' });
  expect(cardOf(goal)).toContain('✅ passed, no test read');
  expect(pullBodyOf(goal)).toContain('No test was read from `make test`');
});

describe('a setup that fails at the baseline', () => {
  const lock = (packages) => ({ 'package-lock.json': JSON.stringify({ lockfileVersion: 3, packages }) });
  const dependencies = { money: 'file:vendor/money' };
  const withNpm = {
    ...manifestWith({ test: SUITE }, { dependencies }),
    ...ciWith(['npm ci', SUITE]),
    ...lock({ '': {} }),
    '.github/goal.yml': '',
    'vendor/money/package.json': '{"name":"money","version":"1.0.0"}',
    '.npmrc': 'audit=false\nfund=false\nupdate-notifier=false\n',
  };
  /** Refuses a stale lock file in npm's words, without starting npm. */
  const stale = {
    ...withNpm,
    ...OFFLINE,
    ...ciWith(['sh install.sh', SUITE]),
    'install.sh': `grep -q money package-lock.json && exit
echo 'npm can only install packages when your package.json and package-lock.json are in sync.'
exit 1
`,
  };
  const relocked = lock({
    '': { dependencies },
    'node_modules/money': { resolved: 'vendor/money', link: true },
    'vendor/money': { version: '1.0.0' },
  });

  test("is the worker's to fix when a stale lock file causes it, and is the witness", async () => {
    using world = await open(withNpm, [bash('npm install --package-lock-only --offline'), complete()]);
    expect((await world.say('/goal Update the lock file')).outputs).toMatchObject({ reason: 'proven', turns: '1' });
    expect(world.model.requests[0].text).toMatch(/`setup` fails\..*\n\$ npm ci\n[\s\S]*in sync/);
    expect(world.card).toContain('`npm ci` fails before, and passes now.');
    expect(world.model.requestsBy('repairer')).toEqual([]);
  });

  describe('under a change to the code', () => {
    const shared = sharedGoal({ files: { ...shop, ...stale } });

    test('is no witness, and a test is', async () => {
      const { local, start } = shared;
      expect((await local.claim(start, { ...relocked, ...FIXED })).stop.reason).toBe('checked');
      expect(cardOf(await local.claim(start, { ...relocked, ...TESTED }))).toContain(
        '### ✅ Proven\n\n`counts quantities` fails before, and passes now.',
      );
    });

    test('has to pass in the clean room', async () => {
      const goal = await shared.local.claim({ ...shared.start, limits: { ...shared.start.limits, turns: 1 } }, TESTED);
      expect(goal.stop.reason).toBe('max_turns');
      expect(commentOf(goal)).toMatch(/`setup` did not pass in a fresh checkout[\s\S]*in sync/);
    });
  });

  test('does not excuse a lint that the work breaks, nor trap the goal on a test that was red', async () => {
    using world = await open(
      {
        ...stale,
        ...LINT,
        ...ciWith(['sh install.sh', 'sh lint.sh', SUITE]),
        'test/clock.sh': testOf('knows the time zone', 'false'),
      },
      [
        write('package-lock.json', relocked['package-lock.json']),
        write('src/todo.txt', 'TODO\n'),
        complete(),
        bash('rm src/todo.txt'),
        complete(),
      ],
    );
    expect((await world.say('/goal Update the lock file')).outputs.reason).toBe('needs_approval');
    expect(world.posted(/turn-1/)[0]).toMatch(/`sh lint\.sh`, `sh run-tests\.sh` did not pass/);
    expect(world.lastComment).toContain('Known failures: `knows the time zone`');
  });

  test("is the worker's when the project's own hook asks for a program", async () => {
    await using local = await openLocal({ ...withNpm, ...manifestWith({ prepare: 'no-such-hook' }) });
    const start = await local.start('Remove the prepare script');
    const goal = await local.claim(start, manifestWith({}), { changedTests: 'The goal asks for it.' });
    // A hook counts as test configuration, so a person has to accept its removal.
    expect(goal.stop.reason).toBe('needs_approval');
  });

  test.each([
    ['no-such-tool install', 'It needs `no-such-tool`, which is not installed. Name it under `tools`'],
    ['cat package.json; echo "npm error code E401"; exit 1', 'name the variable of its token under `setup-env`'],
    ['cat package.json; echo "Could not resolve host: example.com"; exit 1', '`https_proxy`'],
    ['cat package.json; echo "Could not reach host gems.example.com."; exit 17', '`https_proxy`'],
  ])("stops before any work when it is the machine's: %s", async (setup, advice) => {
    await using local = await openLocal(manifestWith({}), { setup });
    await expect(local.start()).rejects.toMatchObject({
      reason: 'setup_failed',
      message: expect.stringContaining(advice),
    });
    expect(local.model.requests).toEqual([]);
  });
});

test('a package that only the worker installed is shown to the verifier and the maintainer, with the setup that would do', async () => {
  const install = bash("mkdir -p node_modules/money && echo '' > node_modules/money/index.js");
  const uses = write('test/money.test.js', `import 'money';\n${js.testOf('has money', '')}`);
  using world = await World.create({
    files: { ...js.green, ...OFFLINE },
    issue: js.bugReport,
    script: roles([install, uses, blocked('The package is not installed.')]),
    inputs: { checks: ONE_PROCESS },
  });
  expect((await world.say('/goal fix this')).outputs.reason).toBe('worker_blocked');
  for (const text of [world.model.requestsBy('verifier')[0].text, world.lastComment]) {
    expect(text).toContain('needs a line such as `npm install --no-save money`');
    expect(text).toContain("Cannot find package 'money'");
  }
  expect(world.lastComment).not.toContain('was refused');
});
