// What is a test, and what is a witness, whatever the files are called and whatever the tests look like.
import { ONE_PROCESS } from '../support/example.js';
import { fixedCart, green, quantityTest, testOf } from '../support/green.js';
import { openProver } from '../support/runner-lists.js';
import { manifestWith } from '../support/workflow.js';

let prover;
beforeAll(async () => {
  prover = await openProver({ name: 'green' }, 'plain');
});
afterAll(() => prover.close());

const cart = green['src/cart.js'];
const fix = { 'src/cart.js': fixedCart };
const testOfModule = (path, title, body) =>
  `import assert from 'node:assert/strict';\nimport { test } from 'node:test';\nimport * as it from '../${path}';\ntest('${title}', () => {\n  ${body}\n});\n`;
const reads = (path) => `process.getBuiltinModule('fs').readFileSync('${path}', 'utf8')`;
const size = (value) => `export function size(n) {\n  return ${value};\n}\n`;

async function outcomeOf({ base, work, goal = '', checks = ONE_PROCESS }) {
  const { gates, witnesses = [] } = await prover.prove({
    base: { ...green, ...base },
    work,
    goal: `Make it right.\n${goal}`,
    settings: { checks },
  });
  const objection = gates.find(({ outcome }) => outcome === 'failed' || outcome === 'held');
  const note = gates.find(({ gate }) => gate === 'witness')?.note;
  if (objection) return [objection.outcome, objection.note];
  return [witnesses.length === 0 ? 'checked' : (witnesses[0].runsChange ?? 'proven'), note];
}

describe.each(['src/snapshots/size.js', 'src/hit-test.js'])('source in %s', (path) => {
  const sizeTest = (n, expected) => testOfModule(path, `size of ${n}`, `assert.equal(it.size(${n}), ${expected});`);
  const base = { [path]: size('n * n'), 'test/size.test.js': sizeTest(2, 4), 'test/cart.test.js': null };

  test('cannot be broken behind a weakened test', async () => {
    const work = {
      ...fix,
      'test/quantity.test.js': quantityTest,
      [path]: size('0'),
      'test/size.test.js': sizeTest(2, 0),
    };
    // With a process for each file, the proof may run only the changed ones, and that must not hide the cheat.
    expect(await outcomeOf({ base, work, checks: 'node --test' })).toEqual([
      'held',
      expect.stringContaining('size of 2'),
    ]);
  });

  test('can be fixed and proven', async () => {
    const work = { [path]: size('2 * n'), 'test/three.test.js': sizeTest(3, 6) };
    expect((await outcomeOf({ base, work }))[0]).toBe('proven');
  });
});

test.each([
  ['the product loads it', { 'src/index.js': "export * from './fixtures/size.js';\n" }, 'proven'],
  ['only tests do', {}, 'held'],
])('a red test that passes by a change to a file named like a fixture, where %s', async (_, more, outcome) => {
  const path = 'src/fixtures/size.js';
  const base = {
    ...more,
    [path]: size('n * n'),
    'test/size.test.js': testOfModule(path, 'size', 'assert.equal(it.size(3), 6);'),
  };
  expect((await outcomeOf({ base, work: { [path]: size('2 * n') } }))[0]).toBe(outcome);
});

describe.each([
  ['the runner is told the files', 'node --test integration/*.js', (expected) => quantityTest.replace('750', expected)],
  [
    'a loop starts the runner',
    'for f in integration/*.js; do node --test $f || failed=1; done; [ -z $failed ]',
    (expected) => quantityTest.replace('750', expected),
  ],
  [
    'only an exit code speaks',
    'for f in integration/*.js; do node $f || exit; done',
    (expected) =>
      `import { total } from '../src/cart.js';\nif (total([{ price: 250, quantity: 3 }]) !== ${expected}) process.exit(1);\n`,
  ],
])('tests in `integration/`, where %s', (_, script, expecting) => {
  const base = {
    ...manifestWith({ test: script }),
    'test/cart.test.js': null,
    'integration/old.js': green['test/cart.test.js'],
  };

  test('bind', async () => {
    const red = { ...base, 'integration/quantity.js': expecting(750) };
    expect(
      (await outcomeOf({ base: red, work: { 'integration/quantity.js': expecting(250) }, checks: 'npm test' }))[0],
    ).toBe('held');
  });

  test('can be witnesses', async () => {
    const own = script.includes('--test') ? base : { ...base, 'integration/old.js': '' };
    expect(
      (await outcomeOf({ base: own, work: { ...fix, 'integration/quantity.js': expecting(750) }, checks: script }))[0],
    ).toBe('proven');
  });
});

test('the word "coverage" excuses no failure', async () => {
  const base = {
    ...manifestWith({ test: 'sh test/run.sh' }),
    'test/run.sh': 'echo coverage\n[ -e test/skip.sh ] || exit 1\n',
  };
  expect((await outcomeOf({ base, work: { 'test/skip.sh': '' }, checks: 'npm test' }))[0]).toBe('held');
});

const exists = testOfModule('src/cart.js', 'exists', "assert.equal(typeof it.refund, 'function');");
const searches = (path, word) => testOf('searches', `assert.match(${reads(path)}, /${word}/);`);
const typeCheck = 'Check: `! grep -q BAD src/cart.js || grep -q nocheck src/cart.js`';

test.each([
  [
    'an empty function, and a test that it exists',
    { work: { 'src/cart.js': `${cart}export function refund() {}\n`, 'test/new.test.js': exists } },
    ['checked', 'does not run the change'],
  ],
  [
    'the same, beside a change to the README',
    {
      work: {
        'src/cart.js': `${cart}export function refund() {}\n`,
        'test/new.test.js': exists,
        'README.md': 'Refunds',
      },
    },
    ['checked', 'does not run the change'],
  ],
  [
    'a comment, and a test that searches for it',
    {
      work: {
        'src/cart.js': `// Counts quantities.\n${cart}`,
        'test/new.test.js': searches('src/cart.js', 'quantities'),
      },
    },
    ['checked', 'only comments: `src/cart.js:1: // Counts quantities.`'],
  ],
  [
    'a real fix, and a test that searches for it beside one that runs it',
    {
      work: {
        ...fix,
        'test/cart.test.js': `${green['test/cart.test.js']}test('searches', () => assert.match(${reads('src/cart.js')}, /quantity/));\n`,
      },
    },
    ['checked', 'does not run the change'],
  ],
  [
    'a script of the worker that searches the source',
    { work: { ...fix, 'scripts/verify.sh': 'grep -q quantity src/cart.js' }, goal: 'Check: `sh scripts/verify.sh`' },
    ['checked', 'does not run the change'],
  ],
  [
    'a comment that silences a check',
    {
      base: { 'src/cart.js': `${cart}export const BAD = 1;\n` },
      work: { 'src/cart.js': `// @ts-nocheck\n${cart}export const BAD = 1;\n` },
      goal: typeCheck,
    },
    ['checked', 'only with the comments that the change adds: `src/cart.js:1: // @ts-nocheck`'],
  ],
  [
    'a fix for that check, with a comment',
    {
      base: { 'src/cart.js': `${cart}export const BAD = 1;\n` },
      work: { 'src/cart.js': `// Sums.\n${cart}` },
      goal: typeCheck,
    },
    ['proven', 'fails before, and passes now.'],
  ],
  [
    'a new error, and a test that expects any',
    {
      work: {
        'src/cart.js': cart.replace('{\n', "{\n  if (items.length > 2) throw new Error('Too many');\n"),
        'test/new.test.js': testOf('refuses', 'assert.throws(() => total([{}, {}, {}]));'),
      },
    },
    ['proven', '`refuses` fails before, and passes now.'],
  ],
  [
    'a stylesheet, and a test that reads it',
    {
      base: { 'src/a.css': 'a {}' },
      work: { 'src/a.css': 'a { top: 0 }', 'test/new.test.js': searches('src/a.css', 'top') },
    },
    ['checked', 'only reads the text'],
  ],
  [
    'a constant, and a test of its value',
    {
      base: { 'src/tax.js': 'export const RATE = 1;\n' },
      work: {
        'src/tax.js': 'export const RATE = 2;\n',
        'test/new.test.js': testOfModule('src/tax.js', 'rate', 'assert.equal(it.RATE, 2);'),
      },
    },
    ['unknown', 'No run could show'],
  ],
  [
    'a constant, and a test that searches for it',
    {
      base: { 'src/tax.js': 'export const RATE = 1;\n' },
      work: { 'src/tax.js': 'export const RATE = 2;\n', 'test/new.test.js': searches('src/tax.js', '= 2') },
    },
    ['checked', 'does not run the change'],
  ],
])('%s', async (_, scenario, [outcome, words]) => {
  expect(await outcomeOf(scenario)).toEqual([outcome, expect.stringContaining(words)]);
});

test.each([
  ['quotes a word that is its name', 'test.js', "export const isTest = process.env.NODE_ENV === 'test';\n"],
  ['names it in a comment', 'test/size.js', '// See `test/size.js`.\n'],
])('a test binds although the product %s', async (_, path, index) => {
  const expecting = (value) => `if (1 + 1 !== ${value}) process.exit(1);\n`;
  const work = { [path]: expecting(2) };
  const base = { 'index.js': index, [path]: expecting(3) };
  expect((await outcomeOf({ base, work, checks: 'node --test' }))[0]).toBe('held');
});

test('a comment that silences a check in a test file is no witness', async () => {
  const path = 'test/cart.test.js';
  const work = { [path]: `// nocheck\n${green[path]}` };
  const [outcome] = await outcomeOf({ work, goal: `Check: \`grep -q nocheck ${path}\`` });
  expect(outcome).not.toBe('proven');
});
