import { startCounter } from '../support/counter.js';
import { example, fixBoth } from '../support/example.js';
import { bugReport, fix, green, quantityTest, reproduce, testOf } from '../support/green.js';
import { accept, bash, carryOn, complete, roles, write } from '../support/model/script.js';
import { manifestWith } from '../support/workflow.js';
import { World } from '../support/world.js';

/** A repository that reports each `setup`, and each run of a test file that no goal is about. */
function open(counter, worker, { files = green, setup = '', inputs, ...options } = {}) {
  return World.create({
    files: { ...files, 'test/other.test.js': `${testOf('is unrelated', '')}${counter.js('suite')};\n` },
    issue: bugReport,
    script: roles(worker),
    inputs: { setup: `${counter.sh('setup')}\n${setup}`, ...inputs },
    ...options,
  });
}
const IGNORED = { ...green, '.gitignore': 'build\nlocal.js\nnode_modules\n' };
const appended = write(
  'test/cart.test.js',
  `${green['test/cart.test.js']}${quantityTest.slice(quantityTest.indexOf("test('"))}`,
);

test.each([
  ['a new test file', green, [reproduce, fix]],
  ['a test added to a file', green, [appended, fix]],
  ['tests that were red', example, [fixBoth]],
])('a one-turn goal with %s runs setup twice and the suite twice, mutants included', async (_, files, work) => {
  using counter = await startCounter();
  using world = await open(counter, [...work, complete()], {
    files,
    inputs: { 'mutation-minutes': '30', 'max-turns': '1' },
  });
  expect((await world.say('/goal fix this')).outputs.reason).toBe('proven');
  expect(world.goal().proof.mutation.caught).toBeGreaterThan(0);
  expect(counter.counts).toEqual({ setup: 2, suite: 2 });
});

test('a changed helper may affect any test, so the whole suite runs with the original, in the same checkout', async () => {
  using counter = await startCounter();
  using world = await open(counter, [reproduce, fix, write('test/data/prices.json', '[2]'), complete()], {
    files: { ...green, 'test/data/prices.json': '[1]' },
  });
  expect((await world.say('/goal fix this')).outputs.reason).toBe('proven');
  expect(counter.counts).toEqual({ setup: 2, suite: 3 });
});

test('a setup that builds the source runs again for the old code, so the witness is still found', async () => {
  using counter = await startCounter();
  const built = (text) => text.replace('../src/', '../build/');
  const files = {
    ...IGNORED,
    'test/cart.test.js': built(green['test/cart.test.js']),
    'build.sh': 'mkdir -p build; cp src/cart.js build/',
  };
  using world = await open(counter, [write('test/quantity.test.js', built(quantityTest)), fix, complete()], {
    files,
    setup: 'sh build.sh',
  });
  expect((await world.say('/goal fix this')).outputs.reason).toBe('proven');
  expect(counter.counts.setup).toBe(3);
});

test('a setup that lists a folder runs again for code with other files in it', async () => {
  const listed = testOf(
    'lists the page',
    "assert.match(process.getBuiltinModule('fs').readFileSync('build', 'utf8'), /news/);",
  );
  using world = await World.create({
    files: { ...IGNORED, 'pages/home.md': '' },
    script: roles([write('pages/news/today.md', 'x'), write('test/pages.test.js', listed), complete()]),
    inputs: { setup: 'ls pages > build', checks: 'node --test' },
  });
  expect((await world.say('/goal Add the news')).outputs.reason).toBe('proven');
});

test('a check that builds runs before the tests on every tree', async () => {
  const built = (text) => text.replace('../src/', '../build/');
  using world = await World.create({
    files: {
      ...IGNORED,
      ...manifestWith({ build: 'mkdir -p build && cp src/cart.js build/' }),
      'test/cart.test.js': built(green['test/cart.test.js']),
    },
    issue: bugReport,
    script: roles([write('test/quantity.test.js', built(quantityTest)), fix, complete()]),
    inputs: { checks: 'npm run build\nnpm test' },
  });
  await world.say('/goal fix this');
  expect(world.card).toContain('### ✅ Proven\n\n`counts quantities` fails before, and passes now.');
});

test.each([
  [
    'an ignored file that it creates',
    "writeFileSync('local.js', 'export const rate = 1;')",
    "await import('../local.js').catch(() => ({ rate: 0 }))",
  ],
  [
    'a file in the home folder',
    "writeFileSync(`${process.env.HOME}/rate.mjs`, 'export const rate = 1;')",
    'await import(`${process.env.HOME}/rate.mjs`).catch(() => ({ rate: 0 }))',
  ],
  [
    'an installed package that it edits',
    "writeFileSync('node_modules/rate.mjs', 'export const rate = 1;')",
    "await import('../node_modules/rate.mjs')",
  ],
])('a new test cannot hide a broken one through %s', async (_, tamper, load) => {
  using counter = await startCounter();
  const cart = `const { rate } = ${load};\n${green['src/cart.js'].replace('item.price', 'item.price * rate')}`;
  const first = `import { writeFileSync } from 'node:fs';\n${tamper};\n`;
  using world = await open(counter, [write('src/cart.js', cart), write('test/aaa.test.js', first), complete()], {
    files: IGNORED,
    setup: "mkdir node_modules; echo 'export const rate = 0;' > node_modules/rate.mjs",
    inputs: { checks: 'node --test --test-concurrency=1', 'max-turns': '1' },
  });
  expect((await world.say('/goal Add a rate')).outputs.reason).toBe('max_turns');
  expect(world.lastComment).toMatch(/Original tests:.*`adds every price`/);
});

test('a check that fails by chance gets one more try, and is called flaky', async () => {
  using counter = await startCounter();
  using world = await World.create({
    script: roles([write('changed.txt', 'x'), complete()]),
    inputs: { checks: `test "$(${counter.sh('run')})" != 2` },
  });
  expect((await world.say('/goal Add a file')).outputs.reason).toBe('checked');
  expect(world.pull.body).toContain('Flaky, passing on a second try');
});

test('code that passes only after its own first run is not proven', async () => {
  const checks = 'test ! -f changed.txt || test -f ~/tried || { touch ~/tried; exit 1; }';
  using world = await World.create({
    script: roles([bash('touch changed.txt ~/tried'), complete()]),
    inputs: { checks, 'max-turns': '1' },
  });
  expect((await world.say('/goal Add a file')).outputs.reason).toBe('max_turns');
  expect(world.lastComment).toContain('did not pass in a fresh checkout');
});

test('a proof that is handed over in the middle repeats nothing, and finishes', async () => {
  using counter = await startCounter();
  const slow = write('test/quantity.test.js', `${quantityTest}${counter.js('witness')};\n`);
  using world = await open(counter, [slow, fix, complete()], {
    files: { ...green, '.github/goal.yml': 'relay-minutes: 30' },
    speed: 5,
  });
  // Each job has time for one run of the new test, and is handed over during the next.
  let isFirstOfJob = true;
  counter.onCount = async (name) => {
    if (name !== 'witness') return undefined;
    if (isFirstOfJob) return void (isFirstOfJob = false);
    world.clock.skipped += 31 * 60_000;
    return job.done;
  };
  let job = world.start(world.hub.comment(1, '/goal fix this'));
  while ((await job.done).outputs.status === 'active') {
    isFirstOfJob = true;
    job = world.start(world.hub.dispatches.at(-1));
  }
  expect([world.goal().stop.reason, world.hub.dispatches.length, counter.counts.suite]).toEqual(['proven', 2, 2]);
});

test('a resume runs no check again, and still keeps out what the checks generate', async () => {
  using counter = await startCounter();
  const checks = 'node --test\ntest ! -f test/quantity.test.js || touch report.out';
  using world = await open(counter, [reproduce, carryOn(), fix, bash('touch report.out'), complete()], {
    inputs: { checks, 'max-turns': '1' },
  });
  await world.say('/goal fix this');
  const { suite } = counter.counts;
  world.model.script = roles(
    [fix, bash('touch report.out'), complete()],
    [{ text: 'Fine.' }, { text: 'Fine.' }, { text: 'Fine.' }, accept()],
  );
  expect((await world.say('/goal resume')).outputs.reason).toBe('verifier_failed');
  const before = { ...counter.counts };
  const { outputs } = await world.say('/goal resume');
  expect([outputs.reason, before.suite, counter.counts]).toEqual(['proven', suite + 1, before]);
  expect(world.git.files(outputs.branch)).not.toContain('report.out');
});
