// Each bundle is a repository as the release with that state version left it, with the goal in `refs/goals/1`.
import { resolve } from 'node:path';
import { fixBoth, fixDiscount } from '../support/example.js';
import { bash, complete, roles } from '../support/model/script.js';
import { git } from '../support/scratch.js';
import { World } from '../support/world.js';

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
