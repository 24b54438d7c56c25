import { inTurn, spread } from '../../src/proof/mutation/choose.ts';
import { bugReport, fix, green, reproduce } from '../support/green.js';
import { accept, bash, call, complete, roles, write } from '../support/model/script.js';
import { World } from '../support/world.js';

const SHIPPING = 'export function shipping(total) {\n  if (total >= 5000) {\n    return 0;\n  }\n  return 495;\n}\n';
const shipping = write('src/shipping.js', SHIPPING);
const tested = (body, load = "import { shipping } from '../src/shipping.js';") =>
  write(
    'test/shipping.test.js',
    `import assert from 'node:assert/strict';\nimport { test } from 'node:test';\n${load}\ntest('charges shipping', () => {\n${body}\n});\n`,
  );
const THOROUGH = 'assert.equal(shipping(4999), 495); assert.equal(shipping(5000), 0); assert.equal(shipping(9000), 0);';
const HALF = 'assert.equal(shipping(100), 495);';
const open = (worker, { verifier, ...inputs } = {}) =>
  World.create({
    files: green,
    issue: bugReport,
    speed: 5,
    script: roles(worker, verifier),
    inputs: { checks: 'node --test', 'mutation-minutes': '', ...inputs },
  });
const firstScreen = ({ pull }) => pull.body.replace(/<details>[\s\S]*?<\/details>/g, '');

test('a thorough test is proven in one turn', async () => {
  using world = await open([shipping, tested(THOROUGH), complete('Adds shipping.')]);
  expect((await world.say('/goal Add shipping')).outputs).toMatchObject({ reason: 'proven', turns: '1' });
  expect(firstScreen(world)).toMatch(
    /What changed\*\*\s+> Adds shipping\.[\s\S]*What shows that it works[\s\S]*caught (\d+) of \1 small[\s\S]*What was not shown\*\*\s+Goalkeeper found no gap/,
  );
  expect(firstScreen(world)).not.toContain('Protected paths');
});

test.each([
  ['cannot load the old code', [shipping, tested('shipping(100);')]],
  [
    'finds no such function there',
    [
      write('src/cart.js', green['src/cart.js'] + SHIPPING),
      tested('cart.shipping(100);', "import * as cart from '../src/cart.js';"),
    ],
  ],
])('a test that only calls the new function, and %s, ends checked', async (_, work) => {
  using world = await open([...work, complete()]);
  expect((await world.say('/goal Add shipping')).outputs).toMatchObject({ reason: 'checked', turns: '2' });
  expect(world.card).toContain('they catch no wrong version of the new code');
});

test('an assertion on a new function that is added to an old test is a witness', async () => {
  const extended = `import * as cart from '../src/cart.js';\n${green['test/cart.test.js'].replace('350);', '350); assert.equal(cart.shipping(1), 495);')}`;
  using world = await open(
    [write('src/cart.js', green['src/cart.js'] + SHIPPING), write('test/cart.test.js', extended), complete()],
    { 'max-turns': '1' },
  );
  expect((await world.say('/goal Add shipping')).outputs.reason).toBe('proven');
});

test('an untested branch goes back once, then to the verifier, and is named by its line', async () => {
  using world = await open([shipping, tested(HALF), complete()]);
  expect((await world.say('/goal Add shipping')).outputs).toMatchObject({ reason: 'proven', turns: '2' });
  const texts = [
    world.model.requestsBy('worker')[3].last,
    world.model.requestsBy('verifier')[0].text,
    firstScreen(world),
  ];
  for (const text of texts) expect(text).toContain('`src/shipping.js:3`');
  expect(world.model.requestsBy('verifier')).toHaveLength(1);
  expect(world.posted(/turn-1/)[0]).toContain('Sent back once. **Mutation test:**');
});

test('the worker can close the gap', async () => {
  using world = await open([shipping, tested(HALF), complete(), tested(THOROUGH), complete()]);
  expect((await world.say('/goal Add shipping')).outputs).toMatchObject({ reason: 'proven', turns: '2' });
  expect(world.goal().proof.mutation.survivors).toEqual([]);
});

test('survivors never cost a goal its ending', async () => {
  using world = await open([shipping, tested(HALF), complete()], { 'max-turns': '1' });
  expect((await world.say('/goal Add shipping')).outputs).toMatchObject({ reason: 'proven', turns: '1' });
  expect(firstScreen(world)).toContain('The tests did not notice `src/shipping.js:3`');
});

test.each([
  ['0', 'Mutation is turned off.'],
  ['0.001', '4 were not tried, for lack of time'],
])('with mutation-minutes: %s a test of new code still counts, and the report says so', async (minutes, text) => {
  using world = await open([shipping, tested('shipping(100);'), complete()], { 'mutation-minutes': minutes });
  expect((await world.say('/goal Add shipping')).outputs).toMatchObject({ reason: 'proven', turns: '1' });
  for (const part of ['No mutant could be tried', text]) expect(firstScreen(world)).toContain(part);
});

test('a mutant that hangs is killed, and counts as caught', async () => {
  const loop = write(
    'src/shipping.js',
    'export function shipping(left) {\n  while (left !== 0) {\n    left -= 1;\n  }\n  return left;\n}\n',
  );
  using world = await open([loop, tested('assert.equal(shipping(3), 0);'), complete()], { 'max-turns': '1' });
  await world.say('/goal Add shipping');
  const { survivors, untried } = world.goal().proof.mutation;
  expect([survivors.filter(({ line }) => line === 3), untried]).toEqual([[], 0]);
});

test('a test that cannot run twice in one checkout does not seem to catch every mutant', async () => {
  using world = await open(
    [
      shipping,
      tested("process.getBuiltinModule('fs').mkdirSync(`${process.env.TMPDIR}/once`); shipping(100);"),
      complete(),
    ],
    { 'max-turns': '1' },
  );
  expect((await world.say('/goal Add shipping')).outputs.reason).toBe('checked');
});

test('mutants are taken evenly from the files and their lines', () => {
  expect(spread([1, 2, 3, 4, 5, 6, 7, 8])).toEqual([1, 5, 3, 7, 2, 6, 4, 8]);
  expect(inTurn([['a1', 'a2', 'a3'], ['b1'], ['c1', 'c2']])).toEqual(['a1', 'b1', 'c1', 'a2', 'c2', 'a3']);
});

test('compare runs on clean checkouts of both sides, and the pull request shows what Goalkeeper measured', async () => {
  const command =
    "node -e \"import('./src/cart.js').then(({ total }) => console.log('total', String(total([{ price: 40, quantity: 2 }]))))\"";
  const verifier = [
    bash("echo 'export const total = () => 1' > src/cart.js"),
    call('compare', { command }),
    bash('cat src/cart.js'),
    accept(),
  ];
  using world = await open([reproduce, fix, complete()], { verifier, 'mutation-minutes': '0' });
  await world.say('/goal fix this');
  const [first, , compared, read] = world.model.requestsBy('verifier');
  expect(first.text).toContain('try inputs that the tests do not use');
  expect([compared.last, read.last]).toEqual([
    'Old code:\ntotal 40\n\nNew code:\ntotal 80',
    expect.stringContaining('item.quantity'),
  ]);
  expect(world.pull.body).toMatch(/Before:\s+```text\ntotal 40\n```\s+After:\s+```text\ntotal 80\n```/);
});
