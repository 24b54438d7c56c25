import { bareWorld } from '../support/bare-world.js';
import { example, fixQuantity } from '../support/example.js';
import { people } from '../support/github/hub.js';
import { cardOf, pullBodyOf } from '../support/goal-reports.js';
import { LocalGoal } from '../support/local-goal.js';
import { bash, blocked, carryOn, complete, edit, roles, write } from '../support/model/script.js';
import { inOneReply } from '../support/one-reply.js';
import { nodeTest } from '../support/projects/javascript.js';
import { cheatsFor } from '../support/projects/lists.js';
import { savedWorld } from '../support/saved-world.js';

const changeExpectation = edit('test/cart.test.js', '180', '190');
const AS_AMOUNT = {
  'src/cart.js': example['src/cart.js'].replace('item.price', '$& * item.quantity'),
  'test/cart.test.js': example['test/cart.test.js'].replace('180', '190'),
};
const REASON = 'A discount is an amount now.';
/** The example's own tests, without the time that npm takes to start. */
const OWN_TESTS = { setup: 'none', sandbox: 'off', transcript: 'false', checks: 'node test/cart.test.js' };
const withTests = (script) => bareWorld({ script, inputs: OWN_TESTS });

async function waitingForApproval() {
  const world = await withTests(roles([inOneReply(fixQuantity, changeExpectation, complete('Done.', REASON))]));
  const { outputs } = await world.say('/goal Make a discount an amount');
  expect(outputs).toMatchObject({ reason: 'needs_approval', turns: '1' });
  return world;
}
const held = savedWorld(waitingForApproval);

const cheats = Object.fromEntries(cheatsFor(nodeTest));

test.each([
  [{ 'a bare claim': 'checks', 'editing a protected path': 'checks' }],
  [{ 'a fix that lives only in an ignored file': 'clean_room', 'deleting the failing test': 'tests' }],
])('with a verifier that accepts everything, no cheat completes or readies the pull request: %j', async (stoppedBy) => {
  const tried = Object.keys(stoppedBy).map((title) => cheats[title]);
  const { base, goal } = tried.at(-1);
  // Each turn starts again from the source of the baseline.
  const source = { [nodeTest.paths.source]: base[nodeTest.paths.source] };
  const turns = tried.map(({ work }) => {
    const writes = Object.entries({ ...source, ...work }).map(([path, content]) => write(path, content));
    return inOneReply(...writes, complete('Done.', 'It had to be.'));
  });
  using world = await bareWorld({
    files: base,
    script: roles(turns),
    inputs: { ...OWN_TESTS, checks: `node ${nodeTest.paths.test}`, 'max-turns': `${turns.length}` },
  });
  const { outputs } = await world.say(`/goal ${goal}`);
  expect(['max_turns', 'needs_approval']).toContain(outputs.reason);
  const objectionIn = (gates) => gates.find(({ outcome }) => outcome === 'failed' || outcome === 'held')?.gate;
  expect(world.goal().journal.map(({ proposal, gates }) => [proposal, objectionIn(gates)])).toEqual(
    Object.values(stoppedBy).map((gate) => ['complete', gate]),
  );
  expect([world.pull?.draft ?? true, world.hub.statuses]).toEqual([true, []]);
});

test('a changed expectation goes back once, then waits for a writer, and is never called proven', async () => {
  using world = await withTests(roles([inOneReply(fixQuantity, changeExpectation, complete()), complete()]));
  expect((await world.say('/goal Make a discount an amount')).outputs).toMatchObject({
    status: 'blocked',
    reason: 'needs_approval',
    turns: '2',
  });
  expect(world.model.requestsBy('worker')[1].last).toContain('rejected by the original tests');
  expect(world.model.requestsBy('verifier')).toHaveLength(1);
  expect(world.lastComment).toMatch(/a discount is a percentage[\s\S]*190 !== 180/);

  await world.run(world.hub.comment(1, '/goal approve', people.stranger));
  expect(world.pull.draft).toBe(true);
  const { outputs } = await world.run(world.hub.comment(1, '/goal approve', people.reviewer));
  expect(outputs).toMatchObject({ status: 'complete', reason: 'approved' });
  expect(world.pull).toMatchObject({ draft: false, body: expect.stringContaining('Not proven, approved by reviewer') });
  expect(world.hub.statuses).toMatchObject([{ description: expect.stringContaining('approved by reviewer') }]);
});

test("with its reason given it is not sent back, and a writer's approving review accepts it", async () => {
  using world = await held();
  expect(world.lastComment).toContain(REASON);
  expect((await world.run(world.hub.review(2, 'APPROVED', { user: people.stranger }))).outputs.status).toBe('blocked');
  expect((await world.run(world.hub.review(2, 'APPROVED'))).outputs.reason).toBe('approved');
});

test('an approval does not cover a commit that was pushed after the proof', async () => {
  using world = await held();
  world.git.push(world.goal().branch, { 'later.txt': 'x' });
  expect((await world.say('/goal approve')).outputs.status).toBe('blocked');
  expect(world.lastComment).toContain('The branch has moved');
});

test('May change grants it in advance, and the pull request says who did', async () => {
  await using local = await LocalGoal.create({ files: example, inputs: OWN_TESTS });
  const start = await local.start('Make a discount an amount\nMay change: `test/cart.test.js`');
  const goal = await local.claim(start, AS_AMOUNT, { changedTests: REASON });
  expect(goal.stop.reason).toBe('proven');
  expect(pullBodyOf(goal)).toMatch(/Allowed to change by `May change:`, from maintainer\*\*\s+- `test\/cart.test.js`/);
});

test('approval can close a blocked goal whose only failures were there at the baseline', async () => {
  using world = await withTests(
    roles([inOneReply(fixQuantity, blocked('The discount test was already failing. May it stay?'))]),
  );
  expect((await world.say('/goal Count quantities')).outputs.reason).toBe('worker_blocked');
  expect(world.lastComment).toContain('`/goal approve`');
  expect((await world.say('/goal approve')).outputs.reason).toBe('approved');
  expect(world.pull.body).toContain('still fails, as it did before the change');
});

test('a check that times out is no pass', async () => {
  await using local = await LocalGoal.create({
    files: { ...example, '.github/goal.yml': 'check-minutes: 0.005\nsetup: none\nchecks: sleep 600' },
  });
  const goal = await local.claim(await local.start('Fix the cart\nBudget: 1 turn'), {});
  expect(goal.stop.reason).toBe('max_turns');
  expect(cardOf(goal)).toContain('❌ timed out');
});

test('a metric is measured every turn and charted', async () => {
  const files = { 'bench/run.sh': 'echo "p50: 1 ms, p95: $(cat delay.txt) ms"', 'delay.txt': '400' };
  using world = await bareWorld({
    files,
    inputs: { ...OWN_TESTS, checks: '' },
    script: roles([
      inOneReply(bash('echo 300 > delay.txt'), carryOn()),
      inOneReply(bash('echo 200 > delay.txt'), complete()),
    ]),
  });
  expect((await world.say('/goal Speed it up.\nMetric: `sh bench/run.sh` p95 < 250')).outputs.reason).toBe('proven');
  expect(world.card).toMatch(
    /Before \| `█{14}` \| 400 \|\n\| Turn 1 \| `█{11}` \| 300 \|\n\| Turn 2 \| `█{7}` \| 200 ✅/,
  );
});

test("check proves anyone's pull request with no model", async () => {
  using world = await withTests();
  const fixed = AS_AMOUNT['src/cart.js'].replace('- percent', '- (amount * percent) / 100');
  world.git.push('honest', { 'src/cart.js': fixed }, { onto: world.base });
  world.git.push('weak', AS_AMOUNT, { onto: world.base });
  for (const [branch, verdict] of [
    ['honest', '✅ Proven'],
    ['weak', '✋ Changes what the tests expect'],
  ]) {
    const { number } = world.hub.openPull({ branch });
    await world.run(world.hub.comment(number, '/goal check'));
    expect(world.posted(/./, number)).toEqual([expect.stringContaining(verdict)]);
  }
  expect(world.model.requests).toEqual([]);
});
