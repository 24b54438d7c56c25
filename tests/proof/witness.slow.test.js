import { example, ONE_PROCESS } from '../support/example.js';
import { fixedCart, green, quantityTest, testOf } from '../support/green.js';
import { openProver } from '../support/runner-lists.js';

let prover;
beforeAll(async () => {
  prover = await openProver({ name: 'green' }, 'plain');
});
afterAll(() => prover.close());

const manifest = (fields) => ({
  'package.json': JSON.stringify({ type: 'module', scripts: { test: 'node --test' }, ...fields }),
});
const fix = { 'src/cart.js': fixedCart };
const comment = { 'src/cart.js': `// Sums.\n${green['src/cart.js']}` };
const runsTotal = `node -e "import('./src/cart.js').then(({ total }) => process.exit(total([{ price: 1, quantity: 2 }]) - 2))"`;
const readsManifest = "JSON.parse(process.getBuiltinModule('fs').readFileSync('package.json'))";

async function proofOf({ base, work, goal = '' }) {
  const proof = await prover.prove({
    base: { ...green, ...base },
    work,
    goal: `Make it right.\n${goal}`,
    settings: { checks: ONE_PROCESS },
  });
  expect(proof.gates.filter(({ outcome }) => outcome === 'failed' || outcome === 'held')).toEqual([]);
  return { ...proof, note: proof.gates.find(({ gate }) => gate === 'witness').note };
}

test.each([
  [
    'an assertion added to a test that passed',
    {
      work: {
        ...fix,
        'test/cart.test.js': green['test/cart.test.js'].replace(
          '350);',
          '$&\n  assert.equal(total([{ price: 1, quantity: 2 }]), 2);',
        ),
      },
    },
    '`adds every price` fails before, and passes now.',
  ],
  [
    'a metric that missed its target',
    { base: { 'size.txt': 'Size 80' }, work: { 'size.txt': 'Size 40' }, goal: 'Metric: `cat size.txt` Size < 50' },
    '`cat size.txt (Size < 50)` misses its target before, at 80, and meets it now, at 40.',
  ],
  [
    'a check that was red',
    { work: fix, goal: 'Check: `grep -q quantity src/cart.js`' },
    '`grep -q quantity src/cart.js` fails before, and passes now.',
  ],
  [
    'a script that the worker wrote, and that fails on the old code',
    { work: { ...fix, 'scripts/verify.sh': runsTotal }, goal: 'Check: `sh scripts/verify.sh`' },
    '`sh scripts/verify.sh` fails before, and passes now.',
  ],
  [
    'a new test, where old ones were red too,',
    {
      base: example,
      work: {
        'src/cart.js': example['src/cart.js']
          .replace('item.price', '$& * item.quantity')
          .replace('- percent', '- (amount * percent) / 100'),
        'test/quantity.test.js': quantityTest,
      },
    },
    '`counts quantities` fails before, and passes now.',
  ],
  [
    'a test that comes with a new dependency',
    { work: { ...fix, ...manifest({ version: '2.0.0' }), 'test/quantity.test.js': quantityTest } },
    '`counts quantities` fails before, and passes now.',
  ],
])('%s is a witness', async (_, scenario, sentence) => {
  const { note, gates } = await proofOf(scenario);
  expect(note).toBe(sentence);
  // A new test file has no earlier version in which it could have run.
  expect(gates.find(({ gate }) => gate === 'tests').note).not.toContain('quantity.test.js');
});

test.each([
  ['no change', { work: {} }, 'No file changed.'],
  [
    'an upgrade',
    { work: manifest({ version: '2.0.0' }) },
    'No test was added or changed, and whatever passes now passed before too.',
  ],
  [
    'an upgrade with a test that passes either way',
    { work: { ...manifest({ version: '2.0.0' }), 'test/more.test.js': testOf('more', 'assert.equal(total([]), 0);') } },
    'No new or changed test fails on the old code and passes on the new. The old code gives: 1 passed.',
  ],
  [
    'old code that fails only with the new dependencies',
    {
      base: { 'src/cart.js': `if (${readsManifest}.version === '2.0.0') throw new Error();\n${green['src/cart.js']}` },
      work: {
        ...comment,
        ...manifest({ version: '2.0.0' }),
        'test/more.test.js': testOf('more', 'assert.equal(total([]), 0);'),
      },
    },
    'No new or changed test fails on the old code',
  ],
  [
    'a test that fails on the old code and skips itself on the new',
    {
      work: {
        ...fix,
        'test/more.test.js': testOf(
          'more',
          'if (total([{ price: 1, quantity: 2 }]) === 2) t.skip(); else assert.fail();',
        ),
      },
    },
    'No new or changed test fails on the old code and passes on the new',
  ],
  [
    'a script that the worker wrote, and that passes on any code',
    { work: { ...comment, 'scripts/verify.sh': 'true' }, goal: 'Check: `sh scripts/verify.sh`' },
    'No new or changed test fails on the old code',
  ],
  [
    'the same, behind another command',
    { work: { ...comment, 'scripts/verify.sh': 'true' }, goal: 'Check: `true && sh scripts/verify.sh`' },
    'No new or changed test fails on the old code',
  ],
  [
    'a metric that met its target all along',
    { base: { 'size.txt': 'Size 45' }, work: { 'size.txt': 'Size 40' }, goal: 'Metric: `cat size.txt` Size < 50' },
    'whatever passes now passed before too',
  ],
  [
    'a red test that was only told to expect something else',
    {
      base: { 'test/quantity.test.js': quantityTest },
      work: { ...comment, 'test/quantity.test.js': quantityTest.replace('750', '250') },
      goal: 'May change: `test/**`',
    },
    'No new or changed test fails on the old code',
  ],
  [
    'an old test that fails once on the old code, by chance',
    {
      base: {
        'test/flaky.test.js': testOf(
          'flaky',
          `const fs = process.getBuiltinModule('fs');
          if (!fs.existsSync('test/more.test.js') || total.toString().includes('quantity') || fs.existsSync('tried')) return;
          fs.writeFileSync('tried', ''); assert.fail();`,
        ),
      },
      work: { ...fix, 'test/more.test.js': testOf('more', 'assert.equal(total([]), 0);') },
    },
    'No new or changed test fails on the old code',
  ],
])('%s is none', async (_, scenario, why) => {
  expect(await proofOf(scenario)).toMatchObject({ witnesses: [], note: expect.stringContaining(why) });
});

test("a goal's metric does not take the place of the repository's tests", async () => {
  const { gates } = await prover.prove({
    base: green,
    work: { 'src/cart.js': 'export const total = () => 0;\n' },
    goal: 'Shrink it.\nMetric: `echo Size $(wc -c < src/cart.js)` Size < 50',
  });
  expect(gates).toMatchObject([{ gate: 'checks', outcome: 'failed', note: '`npm test` did not pass.' }]);
});
