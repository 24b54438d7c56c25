// Each bundle is a repository as the release with that state version left it, with the goal in `refs/goals/1`.
import { resolve } from 'node:path';
import { fixBoth, fixDiscount } from '../../support/example.js';
import { bash, complete, roles } from '../../support/model/script.js';
import { git, readFiles } from '../../support/scratch.js';
import { World } from '../../support/world.js';

const DAY = 24 * 60 * 60_000;

async function restore(version, name, worker) {
  const world = await World.create({ script: roles(worker), inputs: { checks: 'node --test' } });
  git(world.git.folder, [
    'fetch',
    '--force',
    resolve(`tests/fixtures/state/v${version}-goals/${name}.bundle`),
    'refs/*:refs/*',
  ]);
  const { inbox, display, branch, lease } = world.goal();
  world.clock.skipped = Date.parse(inbox.since) + DAY - Date.now();
  world.hub.comment(1, '/goal Fix the cart');
  world.hub.comment(1, '<!-- goalkeeper:card:1 -->\nThe old card.', world.hub.identity);
  if (display.pullRequest) world.hub.openPull({ branch, draft: display.pullRequest.draft });
  if (lease) world.hub.runs.set(`${lease.run}/1`, { status: 'completed' });
  return world;
}

const dispatched = ({ hub }) => hub.event('workflow_dispatch', undefined, { inputs: { goal: '1' } });
const said = (body) => (world) => world.hub.comment(1, body);

test.each([
  [1, 'active', dispatched, [fixDiscount, complete()], 'proven', 2],
  [1, 'blocked', said('/goal resume Yes.'), [fixDiscount, complete()], 'proven', 2],
  [1, 'needs-approval', said('/goal approve'), [], 'approved', 1],
  [1, 'out-of-budget', said('/goal resume'), [fixDiscount, complete()], 'proven', 2],
  [1, 'drafted', said('/goal approve'), [fixBoth, complete()], 'proven', 1],
  [1, 'between-stories', said('/goal resume 2 turns'), [fixDiscount, complete()], 'proven', 2],
  [1, 'killed-in-a-turn', dispatched, [fixDiscount, complete()], 'proven', 2],
  [1, 'killed-in-the-proof', dispatched, [], 'proven', 1],
  [2, 'blocked', said('/goal resume Yes.'), [fixDiscount, complete()], 'proven', 2],
  [2, 'needs-approval', said('/goal approve'), [], 'approved', 1],
  [
    2,
    'out-of-budget',
    said('/goal resume'),
    [fixDiscount, bash('mkdir -p out; date > out/last-run.txt'), complete()],
    'proven',
    2,
  ],
  [2, 'killed-in-a-turn', dispatched, [fixDiscount, complete()], 'proven', 3],
  [2, 'killed-in-the-proof', dispatched, [], 'proven', 1],
])(
  'a goal of version %d, stored while %s, finishes, with its work and its spend',
  async (version, name, event, worker, reason, turns) => {
    using world = await restore(version, name, worker);
    const before = world.goal();
    expect(before.version).toBe(version);

    const { outputs } = await world.run(event(world));
    expect(outputs).toMatchObject({ status: 'complete', reason, turns: `${turns}`, branch: before.branch });
    expect(Number(outputs.tokens)).toBe((before.lease?.ceiling ?? before.spent).tokens + world.model.billed.tokens);
    expect(world.git.read(outputs.branch, 'src/cart.js')).toContain('item.quantity');
    expect(world.git.files(outputs.branch)).not.toContain('out/last-run.txt');
    expect(world.hub.pulls).toMatchObject([{ draft: false }]);
    expect(world.posted(/^card/)).toEqual([expect.not.stringContaining('The old card.')]);
    expect(world.goal().journal.slice(0, before.journal.length)).toMatchObject(
      before.journal.map(({ number, summary }) => ({ number, summary })),
    );
  },
);

test.each([1, 2])('a proven goal of version %d is still shown as it ended, and costs nothing more', async (version) => {
  using world = await restore(version, 'proven', []);
  await world.say('/goal status');
  expect(world.lastComment).toContain('✅ Proven');
  expect(world.model.requests).toEqual([]);
});

const stored = readFiles('tests/fixtures/state/v1');

test('a version 1 goal is carried on, with its commits, its unfinished work and its spend', async () => {
  using world = await World.quick({ script: roles([fixDiscount, complete()]) });
  git(world.git.folder, ['fetch', '--force', resolve('tests/fixtures/state/v1.bundle'), 'refs/heads/*:refs/heads/*']);
  world.git.push('refs/goals/1', stored);
  const before = world.goal();
  world.hub.openPull({ branch: before.branch, draft: true });
  world.hub.runs.set(`${before.lease.run}/1`, { status: 'completed' });

  const { outputs } = await world.run(world.hub.event('workflow_dispatch', undefined, { inputs: { goal: '1' } }));
  expect(outputs).toMatchObject({ status: 'complete', turns: '3', 'pull-request': '2' });
  expect(world.git.git('diff', '--name-only', 'main', outputs.branch)).toBe('NOTES.md\nsrc/cart.js');
  expect(Number(outputs.tokens)).toBe(before.lease.ceiling.tokens + world.model.billed.tokens);
  expect(world.model.requestsBy('verifier')[0].text).toContain('Keep the function names.');
});

test.each([
  [
    'newer',
    { 'goal.json': stored['goal.json'].replace('"version": 1', '"version": 99') },
    'stored by a newer Goalkeeper',
  ],
  ['cut short', { 'goal.json': stored['goal.json'].slice(0, 500) }, '`goal.json` is not valid'],
  ['missing a file', { 'journal.jsonl': null }, '`journal.jsonl` is missing'],
  [
    'holding a bad value',
    { 'goal.json': stored['goal.json'].replace('"status": "active"', '"status": "odd"') },
    '`status` is not valid',
  ],
])('a state that is %s is refused, and never overwritten', async (_, change, message) => {
  using world = await World.quick();
  const commit = world.git.push('refs/goals/1', { ...stored, ...change });
  expect(await world.say('/goal set Start again')).toMatchObject({
    exitCode: 1,
    outputs: { reason: 'unreadable_state' },
  });
  expect([world.lastComment, world.git.tip('refs/goals/1')]).toEqual([expect.stringContaining(message), commit]);
});
