import { KNOWN_FAILURES } from '../../src/goal/state/proof/evidence.ts';
import { bareWorld } from '../support/bare-world.js';
import { ONE_PROCESS } from '../support/example.js';
import { cardOf, commentOf } from '../support/goal-reports.js';
import * as js from '../support/green.js';
import { LocalGoal, sharedGoal } from '../support/local-goal.js';
import { localLoop } from '../support/local-loop.js';
import { accept, bash, call, complete, reject, roles } from '../support/model/script.js';
import { OFFLINE } from '../support/offline.js';
import { sharedRun } from '../support/shared-run.js';
import { cartWith, FIXED, fix, reproduce, SUITE, shop, TESTED, testOf } from '../support/shell-shop.js';
import { Terminal } from '../support/terminal.js';
import { World } from '../support/world.js';

const WITNESS = '`counts quantities` fails before, and passes now.';
const NO_WITNESS = 'No check got worse, and nothing shows that the change works. No test was added or changed';
const inputs = { checks: SUITE };
const open = (script, files) => bareWorld({ files: { ...shop, ...files }, issue: js.bugReport, script, inputs });
const reports = (world, job) => [world.card, world.lastComment, world.pull.body, job.summary];

describe('with a witness,', () => {
  const proven = sharedRun(async () => {
    const command =
      "node -e \"import('./src/cart.js').then(({ total }) => console.log('total', String(total([{ price: 40, quantity: 2 }]))))\"";
    const verifier = [
      bash("echo 'export const total = () => 1' > src/cart.js"),
      call('compare', { command }),
      bash('cat src/cart.js'),
      accept(),
    ];
    const world = await World.create({
      files: { ...js.green, ...OFFLINE },
      issue: js.bugReport,
      script: roles([js.reproduce, js.fix, complete()], verifier),
      inputs: { checks: ONE_PROCESS },
    });
    return { world, job: await world.say('/goal fix this') };
  });

  test('every report leads with it', async () => {
    const { world, job } = await proven();
    expect(job.outputs).toMatchObject({
      status: 'complete',
      reason: 'proven',
      branch: 'goal/1-the-total-ignores-quantities',
    });
    for (const report of reports(world, job)) expect(report).toContain(`### ✅ Proven\n\n${WITNESS}`);
    expect(world.hub.statuses).toMatchObject([{ description: `Proven: ${WITNESS}` }]);
    expect(world.pull.title).toBe(js.bugReport.title);
    expect(world.model.requests[0].text).toContain('reproduce first');
    expect(world.model.requestsBy('verifier')[0].text).toContain(WITNESS);
    expect(world.model.requestsBy('verifier')[0].text).not.toContain('There is no witness');
    for (const text of [world.model.requestsBy('verifier')[0].text, world.pull.body])
      expect(text).toMatch(/on the old code[\s\S]*250 !== 750/i);
  });

  test('compare runs on clean checkouts of both sides, and the pull request shows what Goalkeeper measured', async () => {
    const { world } = await proven();
    const [first, , compared, read] = world.model.requestsBy('verifier');
    expect(first.text).toContain('inputs that the tests do not use');
    expect(world.pull.body).toContain('No deliberate faults were tried');
    expect([compared.last, read.last]).toEqual([
      expect.stringMatching(/^Comparison 1 .*\n1\. old: total 40 \| new: total 80$/),
      expect.stringContaining('item.quantity'),
    ]);
    expect(world.pull.body).toMatch(/Before:\s+```text\ntotal 40\n```\s+After:\s+```text\ntotal 80\n```/);
  });
});

test('with none it is checked, the verifier is told, and no report says proven', async () => {
  using world = await open(roles([fix, complete()]));
  const job = await world.say('/goal fix this');
  expect(job.outputs).toMatchObject({ status: 'complete', reason: 'checked' });
  expect(world.pull.draft).toBe(false);
  expect(world.hub.statuses).toMatchObject([
    { state: 'success', description: 'Checked: no check got worse, and nothing shows that the change works' },
  ]);
  expect(world.model.requestsBy('verifier')[0].text).toContain('There is no witness');

  await world.run(world.hub.comment(2, '/goal check'));
  for (const report of [...reports(world, job), ...world.posted(/./, 2)]) {
    expect(report).toContain(NO_WITNESS);
    expect(report).not.toMatch(/proven/i);
  }
  expect(job.log).not.toMatch(/proven/i);
});

test('the verifier sends a change of behaviour back for a witness', async () => {
  await using local = await LocalGoal.create({
    files: shop,
    inputs,
    script: roles([], [reject('Add a test.'), accept()]),
  });
  const rejected = await local.claim(await local.start(), FIXED);
  expect(rejected).toMatchObject({ status: 'active', feedback: [expect.stringContaining('Add a test.')] });
  expect((await local.claim(rejected, TESTED)).stop.reason).toBe('proven');
});

test('require: proof holds a checked change for approval, and lets a proven one through', async () => {
  const settings = { '.github/goal.yml': '\ufeffRequire: Proof\r\n' };
  using world = await open(roles([fix, complete()]), settings);
  expect((await world.say('/goal fix this')).outputs).toMatchObject({
    status: 'blocked',
    reason: 'needs_approval',
    turns: '1',
  });
  expect([world.pull.draft, world.hub.statuses]).toEqual([true, []]);
  expect(world.lastComment).toMatch(
    /nothing shows that the change works[\s\S]*`\/goal approve`[\s\S]*`require: proof`/,
  );
  expect((await world.say('/goal approve')).outputs.reason).toBe('approved');
  expect(world.hub.statuses[0].description).not.toMatch(/proven/i);

  await using local = await LocalGoal.create({ files: { ...shop, ...settings }, inputs });
  expect((await local.claim(await local.start(), TESTED)).stop.reason).toBe('proven');
});

test('with none, the terminal and prove say checked', async () => {
  using terminal = await Terminal.create({ files: shop, script: roles([fix, complete()]) });
  const options = ['--checks', SUITE, '--mutation-minutes', '0'];
  const run = await terminal.run(['run', 'Count quantities', ...options]);
  const [, branch] = /git merge (\S+)`/.exec(run.stdout);
  for (const { exitCode, stdout } of [run, await terminal.run(['prove', branch, ...options])]) {
    expect([exitCode, stdout]).toEqual([0, expect.stringContaining(NO_WITNESS)]);
    expect(stdout).not.toMatch(/proven/i);
  }
});

test('prove names the witness, and takes the time for mutants from --mutation-minutes', async () => {
  using terminal = await Terminal.create({ files: { ...js.green, ...OFFLINE } });
  terminal.git('checkout', '-b', 'tested');
  terminal.commit({ 'src/cart.js': js.fixedCart, 'test/quantity.test.js': js.quantityTest });
  const prove = (minutes) => ['prove', 'tested', '--checks', ONE_PROCESS, '--mutation-minutes', minutes];
  const { stdout } = await terminal.run(prove('0'));
  expect(stdout).toContain(`✅ Proven\n${WITNESS}`);
  expect(stdout).toContain('No deliberate faults were tried');
  const mutated = await terminal.json(prove('1'));
  expect(mutated).toMatchObject({
    verdict: 'passed',
    reason: 'proven',
    witnesses: [{ kind: 'test', name: 'counts quantities' }],
  });
  expect(mutated.mutation.caught).toBeGreaterThan(0);
});

test.each([
  [{}, ['make test', 'true']],
  [{ checks: SUITE }, [SUITE, 'true']],
  [{ checks: 'None' }, ['true']],
])("with the inputs %j, a goal's own check gives %j", async (given, expected) => {
  await using local = await LocalGoal.create({ files: shop, inputs: given });
  const { checks } = await local.start('Look at it.\nCheck: `true`');
  expect(checks.map(({ command }) => command)).toEqual(expected);
});

describe('a test that was red at the baseline', () => {
  const unrelated = { 'test/clock.sh': testOf('knows the time zone', 'false') };

  test('is named to the worker, goes back once, and is then named as known with approval offered', async () => {
    await using loop = await localLoop({
      files: { ...shop, ...unrelated },
      script: roles([reproduce, fix, complete(), complete()]),
      inputs,
    });
    expect(await loop.say('/goal fix this')).toMatchObject({ reason: 'needs_approval', turns: 2 });
    const [first, , , second] = loop.model.requestsBy('worker');
    expect(first.text).toContain('Already failing at the baseline, before any work: `knows the time zone`');
    expect(second.last).toContain('also failed before you began (`knows the time zone`)');
    expect(loop.model.requestsBy('verifier').map(({ text }) => text)).toEqual([
      expect.stringContaining('Decide whether it lies outside the goal'),
    ]);
    for (const part of [WITNESS, 'Known failures: `knows the time zone`', '`/goal approve`'])
      expect(loop.lastComment).toContain(part);
    expect((await loop.say('/goal approve')).reason).toBe('approved');
  });

  describe('once the worker has been sent back for it', () => {
    const shared = sharedGoal({ files: { ...shop, ...unrelated }, inputs }, 'Fix the cart\nBudget: 1 turn');
    const claim = (files) => shared.local.claim({ ...shared.start, sentBack: [KNOWN_FAILURES] }, files);

    test('has to be fixed if the verifier finds that the goal covers it', async () => {
      shared.local.model.script = roles([], [reject('It is in scope.')]);
      const goal = await claim(TESTED);
      expect(goal.stop.reason).toBe('max_turns');
      expect(cardOf(goal)).toContain('It is in scope.');
    });

    test.each([
      ['there is no witness', FIXED, 1],
      ['another test fails too', { ...TESTED, 'test/more.sh': testOf('more', 'false') }, 0],
    ])('is not excused when %s', async (_, work, verdicts) => {
      expect((await claim(work)).stop.reason).toBe('max_turns');
      expect(shared.local.model.requests).toHaveLength(verdicts);
    });

    test('does not hide a weakened test in the same check', async () => {
      const goal = await claim({
        ...TESTED,
        'src/cart.sh': cartWith('$2 > 1 ? 750 : 0'),
        'test/price.sh': shop['test/price.sh'].replace('= 350', '= 0'),
      });
      expect(goal.stop.reason).toBe('max_turns');
      expect(commentOf(goal)).toMatch(/Original tests:.*1 existing test fails: `adds every price`/);
    });
  });
});
