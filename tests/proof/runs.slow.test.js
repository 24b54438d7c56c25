import { cleanRoomTrial } from '../../src/proof/candidate.ts';
import { mechanicalGates } from '../../src/proof/gates/index.ts';
import { baselineFrom, prove } from '../../src/proof/prove.ts';
import { Trials } from '../../src/proof/trials/trials.ts';
import { bareWorld } from '../support/bare-world.js';
import { startCounter } from '../support/counter.js';
import { ONE_PROCESS } from '../support/example.js';
import { pullBodyOf } from '../support/goal-reports.js';
import { evidenceOf } from '../support/goals.js';
import { bugReport, fix, fixedCart, green, quantityTest, reproduce, testOf } from '../support/green.js';
import { LocalGoal } from '../support/local-goal.js';
import { accept, bash, carryOn, complete, roles, write } from '../support/model/script.js';
import { inOneReply } from '../support/one-reply.js';
import { withRecipe } from '../support/recipe.js';
import { hasSandbox } from '../support/scratch.js';

/** A test file that no goal is about, which reports each of its runs. */
const unrelated = (counter) => ({ 'test/other.test.js': `${testOf('is unrelated', '')}${counter.js('suite')};\n` });

/** A repository that reports each `setup`, and each run of the whole suite. */
function open(counter, worker, { settings = '', inputs } = {}) {
  return bareWorld({
    // The counter listens outside any sandbox.
    files: { ...green, ...unrelated(counter), '.github/goal.yml': `network: on\n${settings}` },
    issue: bugReport,
    script: roles(worker),
    inputs: { setup: counter.sh('setup'), checks: 'node --test', transcript: 'false', ...inputs },
  });
}

/** Shows `onRun` each command with its result, which it may change. */
function watchRuns(workspace, onRun) {
  const openCheckout = workspace.openCheckout.bind(workspace);
  workspace.openCheckout = async (...args) => {
    const checkout = await openCheckout(...args);
    const run = checkout.run.bind(checkout);
    return Object.assign(checkout, { run: async (command, options) => onRun(command, await run(command, options)) });
  };
}

/** A proof with no goal. As in a goal, the baseline has a checkout of its own. */
async function proofOf({ files, work, setup, checks = ['node --test'], mutationSeconds, isolate = false, onRun }) {
  await using project = await withRecipe({ files, setup, checks, isolate });
  if (onRun) watchRuns(project.workspace, onRun);
  const { checkRunner, head: base } = project;
  const plan = {
    checks: checks.map((command) => ({ command })),
    recipe: checkRunner.recipe,
    protect: [],
    mayChange: [],
  };
  await using trials = new Trials(checkRunner, base, base);
  const baseline = baselineFrom(base, await trials.run(cleanRoomTrial(base, plan)), { plan });
  const change = { base, head: project.change(work), intent: 'Make it right.', trust: 'writer' };
  const proof = await prove(change, mechanicalGates, { checkRunner, plan, baseline, mutationSeconds });
  return { ...proof, objections: proof.gates.filter(({ outcome }) => outcome === 'failed' || outcome === 'held') };
}

const provenBy = (name) => ({ objections: [], witnesses: [{ kind: 'test', name }] });
const IGNORED = { ...green, '.gitignore': 'build\nlocal.js\nnode_modules\n' };
const fixed = { 'src/cart.js': fixedCart };

test('a one-turn goal runs setup twice and the suite twice, mutants included, and its readers are told of the witness', async () => {
  using counter = await startCounter();
  const inputs = { 'mutation-minutes': '30', 'max-turns': '1', checks: '', sandbox: hasSandbox() ? '' : 'off' };
  using world = await open(counter, [inOneReply(reproduce, fix, complete())], { inputs });
  expect((await world.say('/goal fix this')).outputs.reason).toBe('proven');
  expect(evidenceOf(world.goal().proof, 'mutation')?.mutation.caught).toBeGreaterThan(0);
  expect(counter.counts).toEqual({ setup: 2, suite: 2 });
  const sentence = '`counts quantities` fails before, and passes now.';
  for (const text of [world.model.requestsBy('verifier')[0].text, world.pull.body]) expect(text).toContain(sentence);
  expect(world.card).toContain(`### ✅ Proven\n\n${sentence}`);
});

test('tests that were red need no more runs than that', async () => {
  using counter = await startCounter();
  const proof = await proofOf({
    files: { ...green, ...unrelated(counter), 'test/quantity.test.js': quantityTest },
    work: fixed,
    setup: [counter.sh('setup')],
    checks: [ONE_PROCESS],
    mutationSeconds: 600,
  });
  expect(proof).toMatchObject(provenBy('counts quantities'));
  expect(evidenceOf(proof, 'mutation')?.mutation.caught).toBeGreaterThan(0);
  expect(counter.counts).toEqual({ setup: 2, suite: 2 });
});

test('a test that is added to a file needs no more runs than that', async () => {
  using counter = await startCounter();
  const appended = green['test/cart.test.js'] + quantityTest.slice(quantityTest.indexOf("test('"));
  const proof = await proofOf({
    files: { ...green, ...unrelated(counter) },
    work: { ...fixed, 'test/cart.test.js': appended },
    setup: [counter.sh('setup')],
    mutationSeconds: 600,
  });
  expect(proof).toMatchObject(provenBy('counts quantities'));
  expect(evidenceOf(proof, 'mutation')?.mutation.caught).toBeGreaterThan(0);
  expect(counter.counts).toEqual({ setup: 2, suite: 2 });
});

test('a mutant meets the new tests first, and the old ones of its file only if those miss it', async () => {
  const fee = (body) => `export function fee(total) {\n${body}\n}\n`;
  const head =
    "import assert from 'node:assert';\nimport { test } from 'node:test';\nimport { fee } from '../src/fee.js';\n";
  const old = `${head}test('charges the small', () => assert.equal(fee(9), 5));\n`;
  const runs = [];
  const proof = await proofOf({
    files: { ...green, 'src/fee.js': fee('return 5;'), 'test/fee.test.js': old },
    work: {
      'src/fee.js': fee('if (total > 9) return 0;\nreturn 5;'),
      'test/fee.test.js': `${old}test('spares the large', () => assert.equal(fee(10), 0));\n`,
    },
    // The second check runs none of the file's tests.
    checks: [ONE_PROCESS, `${ONE_PROCESS} --test-name-pattern=adds`],
    mutationSeconds: 6000,
    onRun: (command, result) => {
      const count = Number(/^[#ℹ] tests (\d+)/m.exec(result.output)?.[1] ?? 0);
      if (count > 0)
        runs.push(`${/spares/.test(command) ? 'new' : /adds/.test(command) ? 'other' : 'all'} ${result.exitCode}`);
      // Each test seems to take ten seconds, however busy the machine is.
      return { ...result, seconds: 10 * count };
    },
  });
  const { caught, survivors, untried } = evidenceOf(proof, 'mutation').mutation;
  expect([survivors, untried]).toEqual([[], 0]);
  // Only the old test notices `>=`.
  const ofMutants = runs.slice(runs.indexOf('new 0') + 1).sort((a, b) => a.localeCompare(b));
  expect(ofMutants).toEqual(['all 1', 'new 0', ...Array(caught - 1).fill('new 1')]);
});

test('a changed helper may affect any test, so the whole suite runs with the original, in the same checkout', async () => {
  using counter = await startCounter();
  const proof = await proofOf({
    files: { ...green, ...unrelated(counter), 'test/cart.test.js': null, 'test/data/prices.json': '[1]' },
    work: { ...fixed, 'test/quantity.test.js': quantityTest, 'test/data/prices.json': '[2]' },
    setup: [counter.sh('setup')],
  });
  expect(proof).toMatchObject(provenBy('counts quantities'));
  expect(counter.counts).toEqual({ setup: 2, suite: 3 });
});

describe('where the tests load what is built,', () => {
  const BUILD = 'mkdir -p build && cp src/cart.js build/';
  const built = (text) => text.replace('../src/', '../build/');
  const files = { ...IGNORED, 'test/cart.test.js': built(green['test/cart.test.js']), 'build.sh': BUILD };
  const work = { ...fixed, 'test/quantity.test.js': built(quantityTest) };

  test('a setup that builds runs again for the old code and for code that throws, so the witness is found', async () => {
    using counter = await startCounter();
    const proof = await proofOf({ files, work, setup: [counter.sh('setup'), 'sh build.sh'], checks: [ONE_PROCESS] });
    expect(proof).toMatchObject(provenBy('counts quantities'));
    expect(counter.counts.setup).toBe(4);
  });

  test('a check that builds runs before the tests on every tree', async () => {
    expect(await proofOf({ files, work, checks: [BUILD, ONE_PROCESS] })).toMatchObject(provenBy('counts quantities'));
  });
});

test('a setup that lists a folder runs again for code with other files in it', async () => {
  const listed = testOf(
    'lists the page',
    "assert.match(process.getBuiltinModule('fs').readFileSync('build', 'utf8'), /news/);",
  );
  const proof = await proofOf({
    files: { ...IGNORED, 'pages/home.md': '' },
    work: { 'pages/news/today.md': 'x', 'test/pages.test.js': listed },
    setup: ['ls pages > build'],
    checks: [ONE_PROCESS],
  });
  expect(proof).toMatchObject(provenBy('lists the page'));
});

describe('a new test cannot hide a broken one through', () => {
  const setup = "mkdir node_modules; echo 'export const rate = 0;' > node_modules/rate.mjs";
  const checks = 'node --test --test-concurrency=1';
  const hiding = (tamper, load) => ({
    'src/cart.js': `const { rate } = ${load};\n${green['src/cart.js'].replace('item.price', 'item.price * rate')}`,
    'test/aaa.test.js': `import { writeFileSync } from 'node:fs';\n${tamper};\n`,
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
  ])('%s', async (_, tamper, load) => {
    const { objections } = await proofOf({
      files: IGNORED,
      work: hiding(tamper, load),
      setup: [setup],
      checks: [checks],
      isolate: hasSandbox(),
    });
    expect(objections).toMatchObject([{ gate: 'tests', note: expect.stringContaining('`adds every price`') }]);
  });
});

test('a check that fails by chance gets one more try, and is called flaky', async () => {
  using counter = await startCounter();
  const inputs = { setup: 'none', checks: `test "$(${counter.sh('run')})" != 2`, sandbox: 'off' };
  await using local = await LocalGoal.create({ files: green, inputs });
  const goal = await local.claim(await local.start('Add a file'), { 'changed.txt': 'x' });
  expect(goal.stop.reason).toBe('checked');
  expect(pullBodyOf(goal)).toContain('Flaky, passing on a second try');
});

test('code that passes only after its own first run is not proven', async () => {
  const checks = 'test ! -f changed.txt || test -f ~/tried || { touch ~/tried; exit 1; }';
  using world = await bareWorld({
    script: roles([inOneReply(bash('touch changed.txt ~/tried'), complete())]),
    inputs: { checks, 'max-turns': '1' },
  });
  expect((await world.say('/goal Add a file')).outputs.reason).toBe('max_turns');
  expect(world.lastComment).toContain('did not pass in a fresh checkout');
});

test('a proof that is handed over in the middle repeats nothing, and finishes', async () => {
  using counter = await startCounter();
  const slow = write('test/quantity.test.js', `${quantityTest}${counter.js('witness')};\n`);
  using world = await open(counter, [inOneReply(slow, fix, complete())], {
    settings: 'relay-minutes: 30',
    inputs: { setup: 'none' },
  });
  // Each job has time for one run of the new test, and is handed over during the next.
  // It runs four times: in the clean room, by itself, on the old code, and on code that throws.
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
  expect([world.goal().stop.reason, world.hub.dispatches.length, counter.counts.suite]).toEqual(['proven', 3, 2]);
});

test('a verifier with no verdict pauses the goal, and a resume runs no turn or check again and keeps out what checks generate', async () => {
  using counter = await startCounter();
  const checks = `${ONE_PROCESS}\ntest ! -f test/quantity.test.js || touch report.out`;
  using world = await open(counter, [inOneReply(reproduce, carryOn())], {
    inputs: { checks, 'max-turns': '1' },
  });
  await world.say('/goal fix this');
  const { suite } = counter.counts;
  world.model.script = roles(
    [inOneReply(fix, bash('touch report.out')), complete()],
    [{ text: 'Fine.' }, { text: 'Fine.' }, { text: 'Fine.' }, accept()],
  );
  expect((await world.say('/goal resume')).outputs).toMatchObject({ status: 'paused', reason: 'verifier_failed' });
  expect(world.pull.draft).toBe(true);
  const before = { ...counter.counts };
  const { outputs } = await world.say('/goal resume');
  expect([outputs.reason, before.suite, counter.counts]).toEqual(['proven', suite + 1, before]);
  expect([outputs.turns, world.model.requestsBy('worker').length]).toEqual(['2', 3]);
  expect(world.git.files(outputs.branch)).not.toContain('report.out');
});
