import { completionOf } from '../../src/goal/state/proof/evidence.ts';
import { inTurn, spread } from '../../src/proof/gates/mutation/choose.ts';
import { bareWorld } from '../support/bare-world.js';
import { ONE_PROCESS } from '../support/example.js';
import { cardOf, pullBodyOf } from '../support/goal-reports.js';
import { aGoal, evidenceOf, workAt } from '../support/goals.js';
import { green } from '../support/green.js';
import { LocalGoal, sharedGoal } from '../support/local-goal.js';
import { accept, call, complete, roles, write } from '../support/model/script.js';
import { inOneReply } from '../support/one-reply.js';
import { openProver } from '../support/runner-lists.js';

const SHIPPING = 'export function shipping(total) {\n  if (total >= 5000) {\n    return 0;\n  }\n  return 495;\n}\n';
const shipping = { 'src/shipping.js': SHIPPING };
const inCart = { 'src/cart.js': green['src/cart.js'] + SHIPPING };
const tested = (body, load = "import { shipping } from '../src/shipping.js';") => ({
  'test/shipping.test.js': `import assert from 'node:assert/strict';\nimport { test } from 'node:test';\n${load}\ntest('charges shipping', () => {\n${body}\n});\n`,
});
const THOROUGH = 'assert.equal(shipping(4999), 495); assert.equal(shipping(5000), 0); assert.equal(shipping(9000), 0);';
const HALF = 'assert.equal(shipping(100), 495);';

const firstScreen = (body) => body.replace(/<details>[\s\S]*?<\/details>/g, '');

const CHEAP = { setup: 'none', sandbox: 'off', checks: ONE_PROCESS };

const provers = {};
beforeAll(async () => {
  for (const mode of ['plain', 'real']) provers[mode] = await openProver({ name: 'green' }, mode);
});
afterAll(() => Promise.all(Object.values(provers).map((prover) => prover.close())));

/** The proof of some work, the gates that would send it back, and a goal that ends with it. */
async function proofOf(work, { mutationSeconds = 600, mode = 'plain' } = {}) {
  const scenario = { base: green, work, goal: 'Add shipping', settings: { checks: ONE_PROCESS }, mutationSeconds };
  const { baseline, ...proof } = await provers[mode].prove(scenario);
  expect(proof.gates.filter(({ outcome }) => outcome === 'failed' || outcome === 'held')).toEqual([]);
  const reason = completionOf(proof);
  return {
    reason,
    mutation: evidenceOf(proof, 'mutation')?.mutation,
    questions: proof.gates.filter(({ advice }) => advice).map(({ gate }) => gate),
    goal: aGoal({ status: 'complete', stop: { reason, detail: '' }, work: workAt(proof.commit, { baseline }), proof }),
  };
}

test('a thorough test is proven with no question', async () => {
  expect(await proofOf({ ...shipping, ...tested(THOROUGH) })).toMatchObject({ reason: 'proven', questions: [] });
});

test.each([
  ['cannot load the old code', { ...shipping, ...tested('shipping(100);') }],
  [
    'finds no such function there',
    { ...inCart, ...tested('cart.shipping(100);', "import * as cart from '../src/cart.js';") },
  ],
])('a test that only calls the new function, and %s, is questioned and ends checked', async (_, work) => {
  const { reason, questions, goal } = await proofOf(work);
  expect([reason, questions]).toEqual(['checked', ['mutation']]);
  expect(cardOf(goal)).toContain('they catch none of the deliberate small faults');
});

test('an assertion on a new function that is added to an old test is a witness', async () => {
  const extended = `import * as cart from '../src/cart.js';\n${green['test/cart.test.js'].replace('350);', '350); assert.equal(cart.shipping(1), 495);')}`;
  expect((await proofOf({ ...inCart, 'test/cart.test.js': extended })).reason).toBe('proven');
});

test('an untested branch goes back once, then to the verifier, and is named by its line', async () => {
  const writes = Object.entries({ ...shipping, ...tested(HALF) }).map(([path, content]) => write(path, content));
  using world = await bareWorld({
    files: green,
    script: roles([inOneReply(...writes, complete()), complete()]),
    inputs: { ...CHEAP, 'mutation-minutes': '' },
  });
  expect((await world.say('/goal Add shipping')).outputs).toMatchObject({ reason: 'proven', turns: '2' });
  const texts = [
    world.model.requestsBy('worker')[1].last,
    world.model.requestsBy('verifier')[0].text,
    firstScreen(world.pull.body),
  ];
  for (const text of texts) expect(text).toContain('`src/shipping.js:3`');
  expect(world.model.requestsBy('verifier')).toHaveLength(1);
  expect(world.posted(/turn-1/)[0]).toContain('The worker is asked about this. **Deliberate small faults:**');
});

describe('with an untested branch,', () => {
  const shared = sharedGoal({ files: green, inputs: { ...CHEAP, 'mutation-minutes': '5' } }, 'Add shipping');
  const work = { ...shipping, ...tested(HALF) };

  test('the worker can close the gap, and the pull request then shows none', async () => {
    const sentBack = await shared.local.claim(shared.start, work);
    expect(sentBack.status).toBe('active');
    shared.local.model.script = roles([], [call('compare', { command: 'true' }), accept()]);
    const goal = await shared.local.claim(sentBack, tested(THOROUGH), { summary: 'Adds shipping.' });
    expect(goal.stop.reason).toBe('proven');
    expect(firstScreen(pullBodyOf(goal))).toMatch(
      /What changed\*\*\s+> Adds shipping\.[\s\S]*What shows that it works[\s\S]*caught (\d+) of \1 deliberate[\s\S]*What was not shown\*\*\s+Goalkeeper found no gap/,
    );
    expect(firstScreen(pullBodyOf(goal))).not.toContain('Protected paths');
  });

  test('survivors never cost a goal its ending', async () => {
    const goal = await shared.local.claim({ ...shared.start, limits: { ...shared.start.limits, turns: 1 } }, work);
    expect(goal.stop.reason).toBe('proven');
    expect(firstScreen(pullBodyOf(goal))).toContain(
      'The tests did not notice a deliberate fault at `src/shipping.js:3`',
    );
  });
});

describe('a test of new code still counts, and the report says so,', () => {
  const work = { ...shipping, ...tested('shipping(100);') };

  test('with mutation turned off', async () => {
    const { reason, questions, goal } = await proofOf(work, { mutationSeconds: 0 });
    expect([reason, questions]).toEqual(['proven', []]);
    for (const part of ['No deliberate fault could be tried', 'No deliberate faults were tried'])
      expect(firstScreen(pullBodyOf(goal))).toContain(part);
  });

  test('with too few mutation-minutes', async () => {
    const inputs = { ...CHEAP, 'mutation-minutes': '0.001' };
    await using local = await LocalGoal.create({ files: green, inputs });
    const goal = await local.claim(await local.start('Add shipping'), work);
    expect(goal.stop.reason).toBe('proven');
    for (const part of ['No deliberate fault could be tried', '4 were not tried, for lack of time'])
      expect(firstScreen(pullBodyOf(goal))).toContain(part);
  });
});

test('a mutant that hangs is killed, and counts as caught', async () => {
  // The condition sleeps, so that an endless loop keeps no core busy.
  const isLeft = '(left) => Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10) && left !== 0';
  const work = {
    'src/shipping.js':
      'export function shipping(left, isLeft) {\n  while (isLeft(left)) {\n    left -= 1;\n  }\n  return left;\n}\n',
    ...tested(`assert.equal(shipping(3, ${isLeft}), 0);`),
  };
  const { mutation } = await proofOf(work);
  expect(mutation).toMatchObject({ survivors: [], untried: 0, discarded: 0 });
  expect(mutation.seconds).toBeGreaterThan(5);
});

test('a test that cannot run twice in one checkout does not seem to catch every mutant', async () => {
  const once = tested("process.getBuiltinModule('fs').mkdirSync(`${process.env.TMPDIR}/once`); shipping(100);");
  expect((await proofOf({ ...shipping, ...once }, { mode: 'real' })).reason).toBe('checked');
});

test('mutants are taken evenly from the files and their lines', () => {
  expect(spread([1, 2, 3, 4, 5, 6, 7, 8])).toEqual([1, 5, 3, 7, 2, 6, 4, 8]);
  expect(inTurn([['a1', 'a2', 'a3'], ['b1'], ['c1', 'c2']])).toEqual(['a1', 'b1', 'c1', 'a2', 'c2', 'a3']);
});
