import { bugReport, fix, green, reproduce, testOf } from '../support/green.js';
import { bash, blocked, carryOn, complete, roles, write } from '../support/model/script.js';
import { ciWith, manifestWith } from '../support/workflow.js';
import { World } from '../support/world.js';

const open = (files, worker, inputs) =>
  World.create({ files: { ...green, ...files }, issue: bugReport, script: roles(worker), inputs });
const LINT = manifestWith({ lint: '! grep -rn TODO src' });
const commands = (world) => world.goal().work.plan.checks.map(({ command }) => command);

test("CI's variables, lint and tests judge the work, and the card says where each came from", async () => {
  const files = {
    ...LINT,
    ...ciWith(['npm run lint', 'npm test', { run: 'npm publish', env: { TOKEN: `\${{ secrets.NPM }}` } }], {
      env: { CURRENCY: 'cents' },
    }),
    'test/env.test.js': testOf('has a currency', "assert.equal(process.env.CURRENCY, 'cents');"),
  };
  using world = await open(files, [
    reproduce,
    fix,
    write('src/todo.js', '// TODO\n'),
    complete(),
    bash('rm src/todo.js'),
    complete(),
  ]);
  expect((await world.say('/goal fix this')).outputs).toMatchObject({ reason: 'proven', turns: '2' });
  expect(world.posted(/turn-1/)[0]).toContain('`npm run lint` did not pass');
  for (const row of ['**Variable:** `CURRENCY=cents`', '**Lint:** `npm run lint`', '**Check:** `npm test`'])
    expect(world.card).toContain(`${row}, from ci.yml, job test`);
  for (const report of [world.card, world.pull.body]) expect(report).toMatch(/Left to CI[\s\S]*npm publish/);
});

describe('a derived lint that is red at the baseline', () => {
  const files = { ...LINT, ...ciWith(['npm run lint', 'npm test']), 'src/old.js': '// TODO\n' };

  test('is reported, and does not keep a goal from being proven', async () => {
    using world = await open(files, [reproduce, fix, complete()]);
    expect((await world.say('/goal fix this')).outputs).toMatchObject({ reason: 'proven', turns: '1' });
    expect(world.model.requests[0].text).toContain('What is not binding failed before any work');
    expect(world.pull.body).toContain('except `npm run lint`, which failed at the baseline too and does not bind');
  });

  test('is a witness once the code passes it', async () => {
    using world = await open(files, [write('src/old.js', '// Done\n'), complete()]);
    await world.say('/goal Clean up the lint');
    expect(world.card).toContain('### ✅ Proven\n\n`npm run lint` fails before, and passes now.');
  });

  test('is no witness if it was silenced', async () => {
    using world = await open(files, [
      write('package.json', manifestWith({ lint: 'true' })['package.json']),
      complete(),
    ]);
    expect((await world.say('/goal Clean up the lint')).outputs.reason).toBe('needs_approval');
  });

  test('does not bind either when `init` has written it into the settings', async () => {
    const settings = {
      '.github/goal.yml': 'checks: [npm run lint, no-such-linter, npm test]\nlints: [npm run lint, no-such-linter]',
    };
    using world = await open({ ...files, ...settings }, [reproduce, fix, complete()]);
    expect((await world.say('/goal fix this')).outputs).toMatchObject({ reason: 'proven', turns: '1' });
  });

  test('binds if the goal names it', async () => {
    using world = await open(files, [reproduce, fix, complete()], { 'max-turns': '1' });
    expect((await world.say('/goal fix this\nCheck: `npm run lint`')).outputs.reason).toBe('max_turns');
  });
});

test('tests that pass in a suite which needs a server still bind, and a goal with none says so', async () => {
  const ci = ciWith(['npm test'], { services: { redis: { image: 'redis', ports: ['6379:6379'] } } });
  const offline = testOf('reaches the server', 'assert.fail();');
  const breaks = [write('src/cart.js', 'export const total = () => 0;\n'), complete()];
  using world = await open({ ...ci, 'test/server.test.js': offline }, breaks, { 'max-turns': '1' });
  expect((await world.say('/goal Simplify the cart')).outputs.reason).toBe('max_turns');

  using other = await open({ ...ci, 'test/cart.test.js': offline }, breaks);
  expect((await other.say('/goal Simplify the cart')).outputs.reason).toBe('checked');
  for (const report of [other.card, other.pull.body]) expect(report).toContain('No test suite runs here');
});

test('the main suite is never left to CI, and another that is gets a warning on every report', async () => {
  const files = manifestWith({ 'test:e2e': 'no-such-runner' });
  using world = await open({ ...files, ...ciWith(['npm test', 'npm run test:e2e']) }, [reproduce, fix, complete()]);
  expect((await world.say('/goal fix this')).outputs.reason).toBe('proven');
  expect(world.pull.body).toContain('⚠️ A test suite of CI cannot run here');
  using other = await open({ ...files, ...ciWith(['npm run test:e2e', 'npm test']) }, [complete()], { setup: 'none' });
  expect((await other.say('/goal fix this')).outputs.reason).toBe('check_not_installed');
});

test("a setup from the settings that does not serve CI's tests gets the conventions' tests", async () => {
  using world = await open(
    { ...manifestWith({ 'test:ci': 'no-such-runner' }), ...ciWith(['npm run test:ci']) },
    [reproduce, fix, complete()],
    { setup: 'true' },
  );
  expect((await world.say('/goal fix this')).outputs.reason).toBe('proven');
  expect(commands(world)).toEqual(['npm test']);
});

test('the worker is told at once of a file that setup generates, and can keep it', async () => {
  using world = await open({}, [bash("echo '!made.txt' >> .gitignore"), complete()], { setup: 'echo x > made.txt' });
  const { outputs } = await world.say('/goal Commit made.txt');
  expect(world.model.requests[0].text).toContain('generate `made.txt`, so commits leave that out');
  expect(world.git.files(outputs.branch)).toContain('made.txt');
});

test('corrected services take the baseline again, and no model is asked to repair the settings', async () => {
  using world = await open({ '.github/goal.yml': 'services: node sever.js' }, [
    blocked('The service is misspelt.'),
    reproduce,
    fix,
    complete(),
  ]);
  await world.say('/goal fix this');
  world.git.push('main', { '.github/goal.yml': 'services: "true"' });
  expect((await world.say('/goal resume')).outputs.reason).toBe('proven');
  expect(world.card).toContain('| ✅ 2 passed | ✅ 3 passed |');
  expect([world.card.includes('sever.js'), world.model.requestsBy('repairer')]).toEqual([false, []]);
});

test('a lint whose program is missing is left to CI, by name', async () => {
  using world = await open({ ...manifestWith({ lint: 'no-such-linter .' }), ...ciWith(['npm run lint', 'npm test']) }, [
    reproduce,
    fix,
    complete(),
  ]);
  expect((await world.say('/goal fix this')).outputs.reason).toBe('proven');
  expect(commands(world)).toEqual(['npm test']);
  expect(world.pull.body).toContain('`npm run lint`, from ci.yml, job test. It needs `no-such-linter`');
});

test('the tests of a project in a folder bind', async () => {
  const files = Object.fromEntries(Object.entries(green).map(([path, text]) => [`web/${path}`, text]));
  using world = await World.create({
    files,
    script: roles([write('web/src/cart.js', 'export const total = () => 0;\n'), complete()]),
    inputs: { 'max-turns': '1' },
  });
  expect((await world.say('/goal Simplify the cart')).outputs.reason).toBe('max_turns');
  expect(world.card).toMatch(/`cd web && npm test` \| ✅ 2 passed \| ❌ 1 failed/);
});

test('the recipe is fixed at the baseline, and only the settings change it later', async () => {
  using world = await open(
    { ...LINT, ...ciWith(['npm run lint', 'npm test']) },
    [reproduce, carryOn(), bash('cat ~/mark'), fix, complete()],
    { 'max-turns': '1' },
  );
  await world.say('/goal fix this');
  world.git.push('main', { ...ciWith(['node --test']), '.github/goal.yml': 'setup: echo from the settings > ~/mark' });
  expect((await world.say('/goal resume')).outputs.reason).toBe('proven');
  expect(commands(world)).toEqual(['npm run lint', 'npm test']);
  expect(world.model.requests[3].last).toBe('from the settings');
});

test("a pull request is judged by the default branch's workflows, not its own", async () => {
  using world = await open({ ...LINT, ...ciWith(['npm run lint', 'npm test']) }, [complete()]);
  world.git.push('topic', ciWith(['node --test']), { onto: world.base });
  const { number } = world.hub.openPull({ branch: 'topic' });
  await world.run(world.hub.comment(number, '/goal Look it over'));
  expect(world.goal(`${number}`).checks.map(({ command }) => command)).toEqual(['npm run lint', 'npm test']);
});

test('a service runs for the checks, and the clean room starts its own from the commit', async () => {
  const server =
    "import { createServer } from 'node:net';\nimport { total } from './src/cart.js';\ncreateServer((socket) => socket.end(`${total([{ price: 250, quantity: 3 }])}`)).listen(`${process.env.HOME}/shop.sock`);\n";
  const asks =
    "return new Promise((resolve) => process.getBuiltinModule('net').connect(`${process.env.HOME}/shop.sock`).on('data', resolve)).then((sum) => assert.equal(`${sum}`, '750'));";
  using world = await open(
    { 'server.js': server, '.github/goal.yml': 'services:\n  - rm -f ~/shop.sock; exec node server.js\n' },
    [write('test/server.test.js', testOf('serves the total', asks)), fix, complete()],
  );
  expect((await world.say('/goal fix this')).outputs).toMatchObject({ reason: 'proven', turns: '1' });
  expect(world.card).toContain('`serves the total` fails before, and passes now.');
});

test('a check that passes with no test read says so', async () => {
  using world = await World.create({
    files: { Makefile: 'test:\n\t@echo demo\n' },
    script: roles([write('a.txt', 'x'), complete()]),
  });
  await world.say('/goal Add a file');
  expect(world.card).toContain('✅ passed, no test read');
  expect(world.pull.body).toContain('No test was read from `make test`');
});

describe('a setup that fails at the baseline', () => {
  const lock = (packages) => JSON.stringify({ lockfileVersion: 3, packages });
  const stale = {
    ...manifestWith({}, { dependencies: { money: 'file:vendor/money' } }),
    'vendor/money/package.json': '{"name":"money","version":"1.0.0"}',
    'package-lock.json': lock({ '': {} }),
    '.npmrc': 'audit=false\nfund=false\nupdate-notifier=false\n',
  };

  test("is the worker's to fix when a stale lock file causes it, and is the witness", async () => {
    using world = await open(stale, [bash('npm install --package-lock-only --offline'), complete()]);
    expect((await world.say('/goal Update the lock file')).outputs).toMatchObject({ reason: 'proven', turns: '1' });
    expect(world.model.requests[0].text).toMatch(/`setup` fails\..*\n\$ npm ci\n[\s\S]*in sync/);
    expect(world.card).toContain('`npm ci` fails before, and passes now.');
    expect(world.model.requestsBy('repairer')).toEqual([]);
  });

  const relock = bash('npm install --package-lock-only --offline');

  test('is no witness of a change to the code, and a test is', async () => {
    using world = await open(stale, [relock, fix, complete()]);
    expect((await world.say('/goal fix this')).outputs.reason).toBe('checked');
    using other = await open(stale, [relock, reproduce, fix, complete()]);
    await other.say('/goal fix this');
    expect(other.card).toContain('### ✅ Proven\n\n`counts quantities` fails before, and passes now.');
  });

  test('does not excuse a lint that the work breaks, nor trap the goal on a test that was red', async () => {
    const files = {
      ...stale,
      ...manifestWith({ lint: '! grep -rn TODO src' }, { dependencies: { money: 'file:vendor/money' } }),
      ...ciWith(['npm ci', 'npm run lint', 'npm test']),
      'test/clock.test.js': testOf('knows the time zone', 'assert.fail();'),
    };
    using world = await open(files, [
      relock,
      write('src/todo.js', '// TODO\n'),
      complete(),
      bash('rm src/todo.js'),
      complete(),
    ]);
    expect((await world.say('/goal Update the lock file')).outputs.reason).toBe('needs_approval');
    expect(world.posted(/turn-1/)[0]).toMatch(/`npm run lint`, `npm test` did not pass/);
    expect(world.lastComment).toContain('Known failures: `knows the time zone`');
  });

  test("is the worker's when the project's own hook asks for a program", async () => {
    const files = { ...stale, ...manifestWith({ prepare: 'no-such-hook' }) };
    using world = await open(files, [write('package.json', manifestWith({})['package.json']), complete()]);
    // A hook counts as test configuration, so a person has to accept its removal.
    expect((await world.say('/goal Remove the prepare script')).outputs.reason).toBe('needs_approval');
  });

  test('has to pass in the clean room', async () => {
    using world = await open(stale, [reproduce, fix, complete()], { 'max-turns': '1' });
    expect((await world.say('/goal fix this')).outputs.reason).toBe('max_turns');
    expect(world.lastComment).toMatch(/`setup` did not pass in a fresh checkout[\s\S]*in sync/);
  });

  test.each([
    ['no-such-tool install', 'It needs `no-such-tool`, which is not installed. Name it under `tools`'],
    ['cat package.json; echo "npm error code E401"; exit 1', 'name the variable of its token under `setup-env`'],
    ['cat package.json; echo "Could not resolve host: example.com"; exit 1', '`https_proxy`'],
    ['cat package.json; echo "Could not reach host gems.example.com."; exit 17', '`https_proxy`'],
  ])("stops before any work when it is the machine's: %s", async (setup, advice) => {
    using world = await open({}, [complete()], { setup });
    expect((await world.say('/goal fix this')).outputs.reason).toBe('setup_failed');
    expect([world.lastComment, world.model.requests]).toEqual([expect.stringContaining(advice), []]);
  });
});

test('a package that only the worker installed is shown to the verifier and the maintainer, with the setup that would do', async () => {
  const install = bash("mkdir -p node_modules/money && echo '' > node_modules/money/index.js");
  const uses = write('test/money.test.js', `import 'money';\n${testOf('has money', '')}`);
  using world = await open({}, [install, uses, blocked('The package is not installed.')]);
  expect((await world.say('/goal fix this')).outputs.reason).toBe('worker_blocked');
  for (const text of [world.model.requestsBy('verifier')[0].text, world.lastComment]) {
    expect(text).toContain('needs a line such as `npm install --no-save money`');
    expect(text).toContain("Cannot find package 'money'");
  }
  expect(world.lastComment).not.toContain('was refused');
});
