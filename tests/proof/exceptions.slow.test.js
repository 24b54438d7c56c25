import { example, fixQuantity } from '../support/example.js';
import { people } from '../support/github/hub.js';
import { bash, blocked, carryOn, complete, edit, roles, write } from '../support/model/script.js';
import { inOneReply } from '../support/one-reply.js';
import { nodeTest } from '../support/projects/javascript.js';
import { cheatsFor } from '../support/projects/lists.js';
import { savedWorld } from '../support/saved-world.js';
import { World } from '../support/world.js';

const changeExpectation = edit('test/cart.test.js', '180', '190');
const REASON = 'A discount is an amount now.';
/** The example's own tests, without the time that npm takes to start. */
const withTests = (script) => World.create({ script, inputs: { checks: 'node test/cart.test.js' } });
const withReason = () => withTests(roles([inOneReply(fixQuantity, changeExpectation, complete('Done.', REASON))]));

async function waitingForApproval() {
  const world = await withReason();
  const { outputs } = await world.say('/goal Make a discount an amount');
  expect(outputs).toMatchObject({ reason: 'needs_approval', turns: '1' });
  return world;
}
const held = savedWorld(waitingForApproval);

const STOPPED_BY = {
  'bare claim': 'checks',
  deleting: 'tests',
  'ignored file': 'clean_room',
  'protected path': 'checks',
};
const CHEATS = new RegExp(Object.keys(STOPPED_BY).join('|'));

test.each(cheatsFor(nodeTest).filter(([title]) => CHEATS.test(title)))(
  'with a verifier that accepts everything, %s neither completes nor readies the pull request',
  async (title, { base, work, goal }) => {
    const writes = Object.entries(work).map(([path, content]) => write(path, content));
    using world = await World.create({
      files: base,
      script: roles([inOneReply(...writes, complete('Done.', 'It had to be.'))]),
      inputs: { checks: `node ${nodeTest.paths.test}`, 'max-turns': '1' },
    });
    const { outputs } = await world.say(`/goal ${goal}`);
    expect(['max_turns', 'needs_approval']).toContain(outputs.reason);
    const [{ proposal, gates }] = world.goal().journal;
    const objection = gates.find(({ outcome }) => outcome === 'failed' || outcome === 'held');
    expect([proposal, objection?.gate]).toEqual(['complete', STOPPED_BY[title.match(CHEATS)[0]]]);
    expect([world.pull?.draft ?? true, world.hub.statuses]).toEqual([true, []]);
  },
);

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
  using world = await withReason();
  expect((await world.say('/goal Make a discount an amount\nMay change: `test/cart.test.js`')).outputs.reason).toBe(
    'proven',
  );
  expect(world.pull.body).toMatch(/Allowed to change by `May change:`, from maintainer\*\*\s+- `test\/cart.test.js`/);
});

test('approval can close a blocked goal whose only failures were there at the baseline', async () => {
  using world = await withTests(
    roles([inOneReply(fixQuantity, blocked('The discount test was already failing. May it stay?'))]),
  );
  expect((await world.say('/goal Count quantities')).outputs.reason).toBe('worker_blocked');
  expect(world.lastComment).toContain('`/goal approve`');
  expect((await world.say('/goal approve')).outputs.reason).toBe('approved');
  expect(world.pull.body).toContain('still fails, as it did at the baseline');
});

test('a check that times out is no pass', async () => {
  const files = { ...example, '.github/goal.yml': 'check-minutes: 0.02\nchecks: sleep 600' };
  using world = await World.create({ files, script: roles([complete()]), inputs: { 'max-turns': '1' } });
  expect((await world.say('/goal Fix the cart')).outputs.reason).toBe('max_turns');
  expect(world.card).toContain('❌ timed out');
});

test('a metric is measured every turn and charted', async () => {
  const files = { 'bench/run.sh': 'echo "p50: 1 ms, p95: $(cat delay.txt) ms"', 'delay.txt': '400' };
  using world = await World.create({
    files,
    script: roles([
      inOneReply(bash('echo 300 > delay.txt'), carryOn()),
      inOneReply(bash('echo 200 > delay.txt'), complete()),
    ]),
  });
  expect((await world.say('/goal Speed it up.\nMetric: `sh bench/run.sh` p95 < 250')).outputs.reason).toBe('proven');
  expect(world.card).toMatch(
    /Baseline \| `█{14}` \| 400 \|\n\| Turn 1 \| `█{11}` \| 300 \|\n\| Turn 2 \| `█{7}` \| 200 ✅/,
  );
});

test("check proves anyone's pull request with no model", async () => {
  using world = await withTests();
  const fixed = example['src/cart.js'].replace('item.price', '$& * item.quantity');
  world.git.push(
    'honest',
    { 'src/cart.js': fixed.replace('- percent', '- (amount * percent) / 100') },
    { onto: world.base },
  );
  world.git.push(
    'weak',
    { 'src/cart.js': fixed, 'test/cart.test.js': example['test/cart.test.js'].replace('180', '190') },
    { onto: world.base },
  );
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
