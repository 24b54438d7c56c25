// What is shown of work that no failing test can show: new tests, a flaky test, a refactoring. And what is left over.
import { completionOf, isQuestion } from '../../src/goal/state/proof/evidence.ts';
import { transition } from '../../src/goal/state/transition.ts';
import { mutationGate } from '../../src/proof/gates/mutation/index.ts';
import { witnessSentence } from '../../src/proof/gates/witness/index.ts';
import { startCounter } from '../support/counter.js';
import { ONE_PROCESS } from '../support/example.js';
import { evidenceOf } from '../support/goals.js';
import { fixedCart, green, quantityTest, testOf } from '../support/green.js';
import { LocalGoal } from '../support/local-goal.js';
import { openProver } from '../support/runner-lists.js';

let prover;
let counter;
beforeEach(async () => {
  counter = await startCounter();
});
afterEach(() => counter[Symbol.dispose]());
beforeAll(async () => {
  prover = await openProver({ name: 'green' }, 'plain');
});
afterAll(() => prover.close());

async function proofOf({ base, work, goal = 'Make it right.', mutationSeconds = 600, checks = ONE_PROCESS }) {
  const settings = { checks };
  const proof = await prover.prove({ base: { ...green, ...base }, work, goal, settings, mutationSeconds });
  const findings = Object.fromEntries(proof.gates.map((finding) => [finding.gate, finding]));
  return { ...findings, proof, reason: completionOf(proof), lead: witnessSentence(proof) };
}

const testOfModule = (name, body, title = `tests ${name}`) =>
  testOf(title, body).replace("{ total } from '../src/cart.js'", `* as it from '../src/${name}.js'`);
const fix = { 'src/cart.js': fixedCart, 'test/quantity.test.js': quantityTest };

describe('where only tests change,', () => {
  const base = { 'src/sum.js': 'export function add(a, b) {\n  return a + b;\n}\n' };
  const adding = (body) => proofOf({ base, work: { 'test/sum.test.js': testOfModule('sum', body) } });

  test('exact ones are proven by the faults that the old tests missed', async () => {
    expect(await adding('assert.equal(it.add(1, 2), 3);')).toMatchObject({
      reason: 'proven',
      lead: 'The new tests catch 3 deliberate small faults in `src/sum.js: add` that the old tests missed.',
    });
  });

  test('a bound is not, although it catches most faults, and the worker is shown what it misses', async () => {
    const { reason, mutation } = await adding('assert(it.add(1, 2) >= 0);');
    expect([reason, mutation.evidence.mutation.caught]).toEqual(['checked', 2]);
    expect(mutation).toMatchObject({ advice: expect.any(String), detail: expect.stringContaining('(a + b) + 1') });
  });

  test('nor is a bound, where an old test checks another result of the function exactly', async () => {
    const checking = (body) => ({ 'test/sum.test.js': testOfModule('sum', `assert.equal(it.add(1), 1); ${body}`) });
    const source = base['src/sum.js'].replace('return', 'if (!b) return a * 1;\n  return');
    const scenario = { base: { 'src/sum.js': source, ...checking('') }, work: checking('assert(it.add(1, 2) >= 0);') };
    expect((await proofOf(scenario)).reason).toBe('checked');
  });

  test('a repair of a failing test is not, and no fault is tried for it', async () => {
    const calling = (name) => ({ 'test/sum.test.js': testOfModule('sum', `assert.equal(it.${name}(1, 2), 3);`) });
    const { proof, mutation } = await proofOf({ base: { ...base, ...calling('plus') }, work: calling('add') });
    expect([proof.witnesses, mutation.note]).toEqual([[], expect.stringContaining('repairs tests that failed')]);
  });

  test('one that repeats an old test is not, even if another old test failed before the change', async () => {
    const exact = 'assert.equal(it.add(1, 2), 3);';
    const proof = await proofOf({
      base: {
        ...base,
        'test/sum.test.js': testOfModule('sum', exact),
        'test/up.test.js': testOf('is up', `assert(${counter.js('run')} > 1);`),
      },
      work: { 'test/again.test.js': testOfModule('sum', exact, 'again') },
    });
    expect(proof).toMatchObject({ reason: 'checked', mutation: { outcome: 'passed' } });
  });
});

describe('a refactoring stays checked, and names', () => {
  const SIGN =
    'export function sign(n) {\n  if (n < 0) {\n    const minus = -1;\n    return minus;\n  }\n  return 1;\n}\n';
  const renamed = { 'src/sign.js': SIGN.replaceAll('minus', 'negative').replace('n < 0', '0 > n') };
  const tested = (body) => ({ 'src/sign.js': SIGN, 'test/sign.test.js': testOfModule('sign', body) });

  test.each([
    [
      'a file that no test loads',
      { 'src/sign.js': SIGN },
      renamed,
      'No test runs these changed lines: `src/sign.js:2-4`.',
    ],
    [
      'a branch that no test takes',
      tested('it.sign(1);'),
      renamed,
      'No test runs these changed lines: `src/sign.js:3-4`.',
    ],
    ['no line that a test runs', tested('it.sign(-1);'), renamed, 'The tests reach each changed function and branch.'],
    ['a file with no parser', { 'a.rb': 'A = 1\n' }, { 'a.rb': 'A = 0 + 1\n' }, 'No test loads `a.rb`'],
  ])('%s', async (_, base, work, sentence) => {
    const { reason, lead } = await proofOf({ base, work });
    expect([reason, lead]).toEqual(['checked', expect.stringContaining(sentence)]);
    expect(lead).not.toMatch(/nothing broke/i);
  });

  test.each([
    ['in one run, however deep they lie', 14, ''],
    ['although the tests hide what is printed', 2, 'console.error = () => {};'],
  ])('the functions that the tests reach %s', async (_, depth, hide) => {
    const chain = (name) =>
      Array.from({ length: depth }, (__, at) => {
        const result = at + 1 < depth ? `f${at + 1}(${name})` : name;
        return `export function f${at}(${name}) {\n  return ${result};\n}\n`;
      }).join('');
    const base = { 'src/chain.js': chain('a'), 'test/chain.test.js': testOfModule('chain', `${hide} it.f0(1);`) };
    const { lead } = await proofOf({ base, work: { 'src/chain.js': chain('b') } });
    expect(lead).toContain('The tests reach each changed function and branch.');
  });
});

test('faults in a file that the tests do not load are not counted as missed', async () => {
  const { proof } = await proofOf({ work: { ...fix, 'src/windows.js': 'export const twice = (n) => n * 2;\n' } });
  const { survivors, unloaded } = evidenceOf(proof, 'mutation').mutation;
  expect([unloaded, survivors.filter(({ path }) => path === 'src/windows.js')]).toEqual([['src/windows.js'], []]);
});

test.each([
  [0, 'passed'],
  [14, 'skipped'],
])('with 5 faults caught and %i untried, the gate is %s', async (untried, outcome) => {
  const measured = { once: async () => ({ caught: 5, survivors: [], discarded: 0, untried, seconds: 1 }) };
  expect(await mutationGate.run(measured, {})).toMatchObject({ outcome });
});

describe('a flaky test', () => {
  const RUN = `. src/queue.sh
isReady && failed=0 || { failed=1; printf 'not '; }
printf 'ok 1 - drains the queue\\n1..1\\n# tests 1\\n# pass %s\\n# fail %s\\n' $((1 - failed)) $failed
exit $failed
`;
  /** `fails` says, from the number `n` of the run on one side, whether it fails. The baseline is the old side's first. */
  const queue = (side, fails) => ({
    'src/queue.sh': `isReady() { n=$(${counter.sh(side)}); [ $((${fails})) = 0 ]; }\n`,
  });
  const named = (before, after) =>
    proofOf({
      base: { 'test/run.sh': RUN, ...queue('old', before) },
      work: queue('now', after),
      goal: 'Steady "drains the queue".',
      checks: 'sh test/run.sh',
      mutationSeconds: 0,
    });

  test('that is cured is proven by the counts on both sides, even with mutants turned off', async () => {
    expect(await named('n % 4 == 0', '0')).toMatchObject({
      reason: 'proven',
      flaky: {
        note: '`drains the queue` failed in 3 of 11 runs before the change, and in 0 of 20 runs with the change.',
      },
    });
  });

  test('that fails too rarely is not said to be cured', async () => {
    const { reason, flaky } = await named('n == 4', '0');
    expect([reason, flaky.note]).toEqual(['checked', expect.stringContaining('show no cure')]);
  });

  test('that is cured in its own file is proven by the repeats alone, with no deliberate fault tried', async () => {
    const adding = (more) => testOfModule('sum', `assert.equal(it.add(1, 2), 3); ${more}`);
    const base = {
      'src/sum.js': 'export function add(a, b) {\n  return a + b;\n}\n',
      'test/sum.test.js': adding(`assert(${counter.js('old')} <= 3);`),
    };
    const { reason, mutation } = await proofOf({ base, work: { 'test/sum.test.js': adding('') } });
    expect([reason, mutation.evidence]).toEqual(['proven', undefined]);
  });

  test('that turns green by luck is not its own witness', async () => {
    expect(await named('n != 4', 'n > 1 && n % 2')).toMatchObject({
      witness: { outcome: 'passed' },
      flaky: { outcome: 'failed' },
    });
  });

  test('is told from one that always failed by five runs of the old code', async () => {
    const { reason, flaky } = await named('1', '0');
    // The baseline and the witness take one run each.
    expect([reason, flaky, counter.counts]).toEqual(['proven', undefined, { old: 7, now: 1 }]);
  });

  test('that loads no changed file does not block', async () => {
    const base = {
      'test/queue.test.js': testOfModule('queue', 'assert(it.run !== 2);'),
      'src/queue.js': `export const run = ${counter.js('run')};\n`,
    };
    const { reason, flaky } = await proofOf({ base, work: fix, mutationSeconds: 0 });
    expect([reason, flaky.outcome, flaky.note]).toEqual([
      'proven',
      'skipped',
      expect.stringContaining('no changed file'),
    ]);
  });

  test('whose code the change touches cannot end the goal on a second try, nor by luck later in that round', async () => {
    const script = `n=$(${counter.sh('run')}); . ./wait.sh || exit; [ $n != 2 ] && [ $((n % 100 < 5 || n % 2)) = 1 ]\n`;
    const files = { 'wait.sh': 'WAIT=1\n', 'test/run.sh': script };
    await using local = await LocalGoal.create({
      files,
      inputs: { setup: 'none', sandbox: 'off', checks: 'sh test/run.sh' },
    });
    const sentBack = await local.claim(await local.start('Fix this flaky test'), { 'wait.sh': 'WAIT=2\n' });
    expect(sentBack).toMatchObject({ status: 'active', feedback: [expect.stringContaining('second try')] });
    // The next proof's checks pass at once, and the old code's runs are kept, so only a repetition on the new code fails.
    counter.counts.run = 100;
    const goal = await local.claim(sentBack, { 'wait.sh': 'WAIT=3\n' });
    expect(goal.stop.reason).toBe('needs_approval');
    expect(goal.proof.checks.filter(({ flaky }) => flaky)).toEqual([]);

    const approved = transition(goal, { type: 'approve', by: 'maintainer', at: goal.stop.at });
    counter.counts.run = 200;
    const next = await local.claim(transition(approved, { type: 'reopen', byPerson: true, title: 'Wait longer' }), {
      'wait.sh': 'WAIT=4\n',
    });
    expect(next.stop.reason).toBe('checked');
    expect(next.proof.gates.map(({ gate }) => gate)).not.toContain('flaky');
  });
});

test.each([
  [
    'a rival lock file and a backup',
    { 'package-lock.json': '{}', 'src/cart.js.bak': 'x' },
    '`package-lock.json`, `src/cart.js.bak`',
  ],
  [
    'the old version of a changed file',
    { 'src/cart.js': fixedCart, 'src/old.js': green['src/cart.js'] },
    '`src/old.js`',
  ],
  ['a lock file that takes the place of another', { 'package-lock.json': '{}', 'yarn.lock': null }, undefined],
  ['a file that the goal names', { 'src/cart.js.map': '{}' }, undefined],
  ['other new files', { 'src/cart.json': '{}', 'notes.txt': 'x', 'site/yarn.lock': '' }, undefined],
])('stray files: %s', async (_, work, named) => {
  const scenario = { base: { 'yarn.lock': '' }, work, goal: 'Add cart.js.map', mutationSeconds: 0 };
  const { gates } = (await proofOf(scenario)).proof;
  expect(gates.find(isQuestion)?.note.split(': ')[1].slice(0, -1)).toBe(named);
});

test('an old test that fails only after a new one has is not said to fail before the change', async () => {
  const later = "test('finds no mock', () => assert.equal(globalThis.mock ?? total([{ price: 2 }]), 2));\n";
  const mocking = testOf(
    'counts quantities',
    'globalThis.mock = 0; assert.equal(total([{ price: 2, quantity: 3 }]), 6); delete globalThis.mock;',
  );
  const path = 'test/mock.test.js';
  const { lead } = await proofOf({
    base: { [path]: testOf('is empty', '') + later },
    work: { 'src/cart.js': fixedCart, [path]: `${mocking}test('is empty', () => {});\n${later}` },
    mutationSeconds: 0,
  });
  expect(lead).toBe('`counts quantities` fails before, and passes now.');
});

test('original tests that all pass are not run again for missing a coverage threshold', async () => {
  const counted = (side) => testOfModule('sum', `${counter.js(side)}; assert.equal(it.add(1, 2), 3);`);
  const add = 'export const add = (a, b) => a + b;\n';
  const { tests } = await proofOf({
    base: { 'src/sum.js': add, 'test/sum.test.js': counted('old') },
    work: {
      'src/sum.js': `${add}export const half = (n) => n / 2;\n`,
      'test/sum.test.js': `${counted('now')}test('halves', () => assert.equal(it.half(4), 2));\n`,
    },
    checks: `${ONE_PROCESS} --experimental-test-coverage --test-coverage-include=src/sum.js --test-coverage-functions=100`,
    mutationSeconds: 0,
  });
  // One run is the baseline's.
  expect([tests.outcome, counter.counts.old]).toEqual(['passed', 2]);
});
