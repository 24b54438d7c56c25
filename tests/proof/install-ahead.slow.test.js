import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { failedNames } from '../../src/goal/state/checks.ts';
import { GoalState } from '../../src/goal/store/goal-state.ts';
import { systemClock } from '../../src/lib/clock.ts';
import { takeBaseline } from '../../src/loop/baseline/take.ts';
import { tryChecksUnder } from '../../src/proof/checks/under-load.ts';
import { InstallAhead } from '../../src/proof/setup/ahead.ts';
import { resolveSettings } from '../../src/settings/settings.ts';
import { ONE_PROCESS } from '../support/example.js';
import { aGoal, aRecipe, message } from '../support/goals.js';
import { green, testOf } from '../support/green.js';
import { scratchFolder } from '../support/scratch.js';
import { SUITE, testOf as shellTest, shop } from '../support/shell-shop.js';
import { openWorkspace } from '../support/workspace.js';

const FIX = { 'src/cart.js': 'export const total = () => 1;\n' };
const NEW_TEST = { 'test/new.test.js': '// A test.\n' };

let place;
let base;
beforeAll(async () => {
  place = await openWorkspace({ isolate: false });
  base = place.commit({ ...green, 'tools/list.txt': 'a\n' });
});
afterAll(() => place.workspace.close());

const runnerWith = (command) => ({
  ...place,
  branch: 'goal/1',
  recipe: aRecipe({ setup: [{ command, from: 'a test' }] }),
  limits: { seconds: 600, signal: new AbortController().signal },
  trusted: { commit: base },
});

async function installedFor(command, files) {
  using ahead = new InstallAhead();
  const head = place.commit(files, base);
  ahead.start(runnerWith(command), base);
  return { head, ...(await ahead.takeFor(runnerWith(command), head)) };
}

test('a checkout that was installed ahead gets a commit whose changes `setup` did not read', async () => {
  const { head, checkout } = await installedFor('git config core.hooksPath hooks; cp tools/list.txt "$HOME"', {
    ...FIX,
    ...NEW_TEST,
  });
  const { output } = await checkout.run('git rev-parse HEAD; cat src/cart.js test/new.test.js ~/list.txt', {
    seconds: 600,
  });
  expect(output.trim()).toBe(`${head}\n${FIX['src/cart.js']}// A test.\na`);
});

test('it gets the caches that the baseline has left meanwhile, and none is written through a link', async () => {
  const own = await openWorkspace({ isolate: false });
  const commit = own.commit(green);
  const setup = 'mkdir -p ~/.cache/go-build ~/elsewhere; echo own > ~/.cache/go-build/a; ln -s elsewhere ~/go';
  const runner = { ...runnerWith(setup), ...own, trusted: { commit } };
  using ahead = new InstallAhead();
  ahead.start(runner, commit);
  await ahead.finish();
  const baseline = await own.workspace.openCheckout(commit, 'goal/1');
  const compile = 'cd; mkdir -p .cache/go-build go/pkg/mod; echo kept | tee .cache/go-build/{a,b} go/pkg/mod/c';
  await baseline.run(compile, runner.limits);
  await own.workspace.keepCachesOf(baseline);

  const { checkout } = await ahead.take(runner);
  const { output } = await checkout.run('cat ~/.cache/go-build/{a,b}; ls ~/elsewhere', runner.limits);
  await own.workspace.close();
  expect(output.trim()).toBe('own\nkept');
});

test('it is not used where a file can be copied without being read', async () => {
  const programs = scratchFolder();
  writeFileSync(join(programs, 'cp'), '#!/bin/sh\n', { mode: 0o755 });
  const own = await openWorkspace({
    isolate: false,
    host: { ...process.env, PATH: `${programs}:${process.env.PATH}` },
  });
  const commit = own.commit(green);
  const runner = { ...runnerWith('cp src/cart.js ~'), ...own, trusted: { commit } };
  using ahead = new InstallAhead();
  ahead.start(runner, commit);
  const installed = await ahead.takeFor(runner, own.commit(FIX, commit));
  await own.workspace.close();
  expect(installed).toBeUndefined();
});

test.each([
  ['builds from a changed file', 'cp src/cart.js "$HOME"', FIX],
  ['makes a hard link to a changed file', 'ln src/cart.js "$HOME"', FIX],
  ['lists the folder of a new file', 'ls test', NEW_TEST],
  ['reads a file beside a new one', 'cat tools/list.txt', { 'tools/hook.js': '' }],
  ['could have looked for a new file that is no code', 'true', { 'src/local.conf': '' }],
  ['has another manifest', 'true', { 'package.json': '{}' }],
  ['asks git for the commit', 'git rev-parse HEAD', FIX],
  ['writes to a tracked file', 'echo b >> tools/list.txt', FIX],
  ['writes where a new file is', 'touch test/new.test.js', NEW_TEST],
  ['fails', 'false', FIX],
])('it is not used where `setup` %s', async (_, command, files) => {
  expect((await installedFor(command, files)).checkout).toBeUndefined();
});

test.each([
  ['is red alone too, only its file runs again', 'assert.fail();', 'failed', 2],
  ['passes alone, the whole check runs again', 'assert.ok(existsSync(`${process.env.HOME}/alone`));', 'passed', 3],
])('if a test that failed under load %s', async (_, body, outcome, runs) => {
  const red = `import { existsSync } from 'node:fs';\n${testOf('needs a quiet machine', body)}`;
  const checkout = await place.workspace.openCheckout(place.commit({ 'test/red.test.js': red }, base), 'goal/1');
  const runner = runnerWith('true');
  const commands = [];
  runner.limits.onCommand = (command) => commands.push(command);
  const load = { alone: (work) => checkout.run('touch ~/alone', { seconds: 600 }).then(work) };
  expect(await tryChecksUnder(load, runner, checkout, [{ command: ONE_PROCESS }])).toMatchObject([{ outcome }]);
  expect(commands).toEqual([ONE_PROCESS, expect.stringContaining('test/red.test.js'), ONE_PROCESS].slice(0, runs));
});

test('if a test failed only behind the proxy, only its file runs again', async () => {
  const mocked = testOf('mocks a host', "assert.equal(process.env.no_proxy, '*');");
  const checkout = await place.workspace.openCheckout(place.commit({ 'test/mocked.test.js': mocked }, base), 'goal/1');
  const run = checkout.run.bind(checkout);
  checkout.run = async (...args) => ({ ...(await run(...args)), metProxy: true });
  const runner = runnerWith('true');
  const commands = [];
  runner.limits.onCommand = (command) => commands.push(command);
  const results = await tryChecksUnder({ alone: (work) => work() }, runner, checkout, [{ command: ONE_PROCESS }]);
  expect(results).toMatchObject([{ outcome: 'passed', without: 'proxy' }]);
  expect(commands).toEqual([ONE_PROCESS, ONE_PROCESS, expect.stringContaining('test/mocked.test.js')]);
});

test('a second run that trips over what the first one left does not count', async () => {
  const tests = {
    'test/once.sh': shellTest('makes a table', 'mkdir ~/db'),
    'test/red.sh': shellTest('is red', 'false'),
  };
  const checkout = await place.workspace.openCheckout(place.commit({ ...shop, ...tests }), 'goal/1');
  const runner = runnerWith('true');
  let runs = 0;
  runner.limits.onCommand = () => runs++;
  const [result] = await tryChecksUnder({ alone: (work) => work() }, runner, checkout, [{ command: SUITE }]);
  expect([runs, failedNames(result)]).toEqual([2, ['is red']]);
});

test('a `May change:` that is approved while the baseline is being taken is in its plan', async () => {
  const state = new GoalState(
    aGoal({ text: 'Fix the cart\nMay change: test/cart.test.js', trusted: false }),
    systemClock,
  );
  state.apply({ type: 'branch_opened', name: 'goal/1', head: base });
  const checkRunner = runnerWith('true');
  checkRunner.limits.onCommand = () =>
    state.apply({ type: 'message_received', message: message('comment-2', { kind: 'approve' }) });
  const memory = { read: async () => ({}), update: async () => true };
  await takeBaseline(
    { ...place, state, memory, settings: resolveSettings({}), host: { emit() {} } },
    { checkRunner, commit: base },
  );
  expect(state.goal.work.plan.mayChange).toEqual(['test/cart.test.js']);
});
