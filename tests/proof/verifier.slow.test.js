import { join } from 'node:path';
import { turnOpening } from '../../src/agents/worker/prompts.ts';
import { goalSchema } from '../../src/goal/state/goal.ts';
import { KNOWN_FAILURES } from '../../src/goal/state/proof/evidence.ts';
import { transition } from '../../src/goal/state/transition.ts';
import { goalReport } from '../../src/report/terminal/reports.ts';
import { ONE_PROCESS } from '../support/example.js';
import { commentOf, pullBodyOf } from '../support/goal-reports.js';
import * as js from '../support/green.js';
import { sharedGoal } from '../support/local-goal.js';
import { accept, bash, call, roles } from '../support/model/script.js';
import { scratchFolder } from '../support/scratch.js';
import { cartWith, FIXED, SUITE, shop, TESTED, testOf } from '../support/shell-shop.js';

const compare = (command) => call('compare', { command });
const verdict = (fields) => call('verdict', { decision: 'accept', reason: 'Fine.', ...fields });
const visible = (goal) => pullBodyOf(goal).replace(/<details>[^]*?<\/details>/g, '');

/** The goal after a claim that this verifier judges, as another job would read it. */
async function judged({ local }, goal, files, verifier = [accept()], turn = {}) {
  Object.assign(local.model, { script: roles([], verifier), requests: [], repeated: [] });
  return goalSchema.parse(JSON.parse(JSON.stringify(await local.claim(goal, files, turn))));
}

describe('in a shop whose fix makes an item with no quantity fail', () => {
  const files = { ...shop, 'AGENTS.md': 'Prices are in cents.' };
  const shared = sharedGoal({ files, inputs: { checks: SUITE, setup: 'none' } });
  const explore = '. src/cart.sh; for cart in "5 1" "5 3" 5; do echo "total $cart => $(total $cart 2>/dev/null)"; done';
  const assertion = '. src/cart.sh; got=$(total 5 2>/dev/null); echo "got <$got>"; [ "$got" = 5 ]';
  const finding = { text: 'An item with no quantity has no total.', path: 'src/cart.sh', line: 1, comparison: 2 };
  const contests = [{ finding: 'F1', reason: 'Every item has a quantity.' }];
  // biome-ignore lint/suspicious/noTemplateCurlyInString: The text is a shell script.
  const mended = { 'src/cart.sh': cartWith('$1 * ${2:-1}') };
  let found;
  beforeAll(async () => {
    const verifier = [compare(explore), compare(assertion), verdict({ findings: [finding] })];
    found = await judged(shared, shared.start, TESTED, verifier);
  });

  test('a reproduced finding outranks an acceptance, and the worker gets the command and both outputs', () => {
    expect(found).toMatchObject({ status: 'active', findings: [{ reproduction: { isRegression: true } }] });
    expect(goalReport(found).match(/: was .*/g)).toEqual([
      ': was 5, is now 15',
      ': was 5, is now nothing',
      ': was got <5>, is now got <>',
    ]);
    expect(turnOpening(found, 50_000)).toContain(
      `F1, in \`src/cart.sh:1\`: ${finding.text}\n$ ${assertion}\nOn the old code, where it passes:\ngot <5>\nOn the new code:\ngot <>\n[Exit code 1]`,
    );
  });

  test('it blocks with no model asked until it passes, and blocks again if it comes back', async () => {
    const still = await judged(shared, found, { 'README.md': 'A shop.' });
    expect([still.status, shared.local.model.requests]).toEqual(['active', []]);
    expect(still.feedback).toEqual([expect.stringContaining('still fails. F1')]);

    const fixed = await judged(shared, still, mended);
    expect(fixed.stop.reason).toBe('proven');
    expect(visible(fixed)).not.toContain('F1');

    const again = await judged(shared, transition(fixed, { type: 'reopen', byPerson: true }), FIXED);
    expect(again).toMatchObject({ status: 'active', feedback: [expect.stringContaining('still fails. F1')] });
  });

  test('a contest goes to a person, who drops the finding or makes it final', async () => {
    const held = await judged(shared, found, {}, [accept()], { contests });
    expect(held.stop.reason).toBe('needs_approval');
    for (const words of [contests[0].reason, finding.text, assertion, 'got <5>'])
      expect(commentOf(held)).toContain(words);

    const approved = transition(held, { type: 'approve', by: 'ada', at: Date.now() });
    expect(approved).toMatchObject({ status: 'complete', findings: [{ isClosed: true }] });

    const resumed = transition(held, { type: 'resume', grant: {} });
    expect(turnOpening(resumed, 50_000)).toContain('A maintainer has decided that it stands.');
    expect((await judged(shared, resumed, {}, [accept()], { contests })).status).toBe('active');
  });

  test("deleting the case of the worker's test that a finding runs is no fix", async () => {
    const cases = testOf('counts quantities', '[ "$(total 250 3)" = 750 ] && [ $# = 0 -o "$(total 5)" = 5 ]');
    const verifier = [compare('sh test/quantity.sh all'), verdict({ findings: [{ ...finding, comparison: 1 }] })];
    const first = await judged(shared, shared.start, { ...FIXED, 'test/quantity.sh': cases }, verifier);
    const deleted = await judged(shared, first, TESTED);
    expect(deleted.feedback).toEqual([expect.stringContaining('still fails. F1')]);
    expect(turnOpening(deleted, 50_000)).toContain('If a test was wrong, contest the finding.');
    expect((await judged(shared, deleted, mended)).stop.reason).toBe('proven');
  });

  test('a script that fails alike on both sides has tried nothing', async () => {
    const goal = await judged(shared, shared.start, TESTED, [compare('if then'), accept()]);
    expect(shared.local.model.repeated).toHaveLength(1);
    expect(visible(goal)).toContain('Nobody tried to break');
    expect(visible(goal)).not.toContain('No output differs');
  });

  test('what does not fail twice is a concern, which stays in plain sight until it is settled', async () => {
    const findings = [
      { text: 'A name that starts with = becomes a formula.' },
      { text: 'This one passes.', comparison: 1 },
      { text: 'This one has no program.', comparison: 2 },
    ];
    const verifier = [compare('true'), compare('no-such-program'), verdict({ findings })];
    const first = await judged(shared, shared.start, TESTED, verifier);
    expect(first.stop.reason).toBe('proven');
    const reopened = transition(first, { type: 'reopen', byPerson: true });
    for (const goal of [first, reopened]) for (const { text } of findings) expect(visible(goal)).toContain(text);

    const second = await judged(shared, reopened, {}, [verdict({ settled: ['F2', 'F3'] })]);
    expect(shared.local.model.requests[0].text).toContain(`F1: ${findings[0].text}`);
    expect(visible(second).match(/has a concern, F\d/g)).toEqual(['has a concern, F1']);
    expect(visible(second)).not.toContain('found no gap');
  });

  test('the pull request shows the rows that the verifier picks, as they were measured', async () => {
    const differences = [
      { comparison: 1, row: 1, asked: true, input: 'Made up', before: 'Made up' },
      { comparison: 1, row: 2, asked: false },
      { comparison: 1, row: 9, asked: true },
    ];
    const verifier = [bash('touch ~/mine /tmp/mine-too'), compare(`ls ~/mine /tmp/mine-too 2>/dev/null; ${explore}`)];
    const description = 'Screenshots are attached.';
    const script = [...verifier, verdict({ witness: 7 }), verdict({ differences })];
    const goal = await judged(shared, shared.start, TESTED, script, { description });
    expect(visible(goal)).toContain('| `total 5` | `5` | nothing | **No** |\n| `total 5 3` | `5` | `15` | Yes |\n\n');
    expect(visible(goal)).toContain('Both sides printed the same on 1 line.');
    expect(visible(goal)).not.toContain('Nobody tried');
    expect(commentOf({ ...goal, adopted: shared.local.base })).toContain('| `total 5` | `5` | nothing | **No** |');
    expect(goalReport(goal)).toContain('total 5: was 5, is now nothing (not asked for)');
    const { requests } = shared.local.model;
    expect(requests.at(-1).last).toBe('Error: There is no comparison 7. You have made 1.');
    for (const words of [description, 'Prices are in cents.']) expect(requests[0].text).toContain(words);
  });

  test.each([
    ['code', TESTED, 1],
    ['prose', { 'README.md': 'A shop.' }, 0],
  ])('an acceptance of changed %s with no comparison', async (_, change, times) => {
    const goal = await judged(shared, shared.start, change);
    expect([goal.status, shared.local.model.repeated.length]).toEqual(['complete', times]);
    expect(visible(goal).match(/Nobody tried to break/g) ?? []).toHaveLength(times);
    expect(visible(goal)).not.toContain('found no gap');
  });
});

describe('in a shop with a test that already fails', () => {
  const files = { ...shop, 'test/clock.sh': testOf('knows the time', 'false') };
  const shared = sharedGoal({ files, inputs: { checks: SUITE, setup: 'none', sandbox: 'off' } });
  const told = () => ({ ...shared.start, sentBack: [KNOWN_FAILURES] });

  test("work with no test goes to a person only with the verifier's witness", async () => {
    const verifier = [
      compare('. src/cart.sh && [ "$(total 2 3)" = 6 ]'),
      verdict({ witness: 1, witness_runs_change: true }),
    ];
    expect((await judged(shared, told(), FIXED, verifier)).stop.reason).toBe('needs_approval');
    expect((await judged(shared, told(), FIXED)).feedback.join()).toContain('nothing shows yet that your change works');
  });

  test.each([
    ['is not fixed by one pass', false, 'still fails. F1'],
    ['can be reproduced again once it has counted as fixed', true, 'Reproduced F2'],
  ])('a fault that comes and goes %s', async (_, isFixed, words) => {
    const command = `mkdir ${join(scratchFolder(), 'once')}`;
    const reproduction = { command, output: { before: '', after: '' }, isRegression: false, isFixed };
    const goal = { ...told(), findings: [{ label: 'F1', text: 'A race.', reproduction }] };
    const verifier = [compare(command), verdict({ findings: [{ text: 'A race.', comparison: 1 }] })];
    expect((await judged(shared, goal, TESTED, verifier)).feedback.join()).toContain(words);
  });
});

describe('with no test, under `require: proof`, a comparison that', () => {
  const files = { ...js.green, 'src/a.css': 'a { z-index: 9 }', '.github/goal.yml': 'require: proof\n' };
  const shared = sharedGoal({
    files,
    inputs: { checks: ONE_PROCESS, setup: 'none', sandbox: 'off', 'mutation-minutes': '1' },
  });
  const cart = { 'src/cart.js': js.fixedCart };
  const refactored = {
    'src/cart.js': js.green['src/cart.js'].replace('sum + item.price', 'item.price + sum'),
    'test/one.test.js': js.testOf('adds one price', 'assert.equal(total([{ price: 2 }]), 2);'),
  };
  const added = { 'src/double.js': 'export function double(n) {\n  return n > 0 ? n * 2 : 0;\n}\n' };
  const double = "(await import('./src/double.js')).double(3)";
  const styles = { 'src/a.css': 'a { top: 0 }' };
  const exitsUnless = (condition) => `node --input-type=module -e "process.exit(${condition} ? 0 : 1)"`;
  const holds = (path, word) => `fs.readFileSync('${path}', 'utf8').includes('${word}')`;
  const runs = exitsUnless("(await import('./src/cart.js')).total([{ price: 2, quantity: 3 }]) === 6");

  test.each([
    [
      'runs the change',
      cart,
      runs,
      'proven',
      '(comparison 1) fails before, and passes now. The script is not kept as a test.',
    ],
    ['passes on both', cart, 'sh -c :', 'needs_approval', 'does not reliably fail'],
    [
      'runs a new test of a refactoring',
      refactored,
      'node test/one.test.js',
      'needs_approval',
      'does not reliably fail',
    ],
    ['only calls new code', added, exitsUnless(`(${double}, true)`), 'needs_approval', 'catches no deliberate fault'],
    ['asserts on new code', added, exitsUnless(`${double} === 6`), 'proven', 'The script is not kept as a test.'],
    [
      'greps',
      cart,
      'set -e; if ! cat src/cart.js | grep -q item.quantity; then exit 1; fi || exit 1',
      'needs_approval',
      'only reads files',
    ],
    ['searches the source', cart, exitsUnless(holds('src/cart.js', 'item.quantity')), 'needs_approval', 'not run'],
    [
      'greps a document through a shell',
      { 'NOTES.md': 'Quantities count.\n' },
      "bash -c 'grep -q Quantities NOTES.md'",
      'needs_approval',
      'still passes when all of the code is broken',
    ],
    [
      'greps through a shell for text that the throw splits',
      cart,
      `bash -c 'grep -qF "=> sum + item.price * (item.quantity" src/cart.js'`,
      'needs_approval',
      'still passes when all of the code is broken',
    ],
    [
      'runs the code on changed data',
      { 'src/items.json': '[{ "price": 2 }]' },
      exitsUnless("(await import('./src/cart.js')).total(JSON.parse(fs.readFileSync('src/items.json'))) === 2"),
      'proven',
      "is the verifier's judgement",
    ],
    ['finds a new rule', styles, exitsUnless(holds('src/a.css', 'top')), 'needs_approval', 'only reads the text'],
    [
      'misses an old rule',
      styles,
      exitsUnless(`!${holds('src/a.css', 'z-')}`),
      'needs_approval',
      'only reads the text',
    ],
  ])('%s', async (_, change, command, reason, words) => {
    const asked = { ...shared.start, sentBack: ['mutation'] };
    const goal = await judged(shared, asked, change, [compare(command), verdict({ witness: 1 })]);
    expect(goal.stop.reason).toBe(reason);
    expect(visible(goal)).toContain(words);
  });
});
