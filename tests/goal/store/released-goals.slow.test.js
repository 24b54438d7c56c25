// Each bundle is a repository as the release with that state version left it, with the goal in `refs/goals/1`.

import { resolve } from 'node:path';
import { bareWorld } from '../../support/bare-world.js';
import { fixBoth, fixDiscount } from '../../support/example.js';
import { bash, complete, edit, roles, write } from '../../support/model/script.js';
import { git, readFiles } from '../../support/scratch.js';

const DAY = 24 * 60 * 60_000;

async function restore(version, name, worker) {
  // A goal with a plan runs the checks and the `setup` that it stored. Only a draft has yet to read the settings.
  const inputs = name === 'drafted' ? { checks: 'true' } : { checks: 'node --test', setup: '' };
  const world = await bareWorld({ script: roles(worker), inputs });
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

/** What a goal and its running steps have spent. A job that died is charged all that its lease allowed. */
function tokensOwed(world) {
  const tokensOf = ({ lease, spent }) => (lease?.ceiling ?? spent).tokens;
  const goal = world.goal();
  const uncounted = (goal.steps?.list ?? []).map(({ state, spent }, index) =>
    state === 'running' ? tokensOf(world.goal(`1--${goal.steps.key}-${index + 1}`)) - (spent?.tokens ?? 0) : 0,
  );
  return uncounted.reduce((sum, tokens) => sum + tokens, tokensOf(goal));
}

const addNotes = write('NOTES.md', 'Prices are in cents.\n');

/** Texts that the finished branch must hold, beyond the fix that all of the goals share. */
const WORK = {
  '2 between-stories': { 'prd.json': /^(?![^]*"passes": false)/, 'progress.txt': /Counted them[^]*US-3/ },
  '2 blocked-in-a-step': { 'tasks.md': /\[x\] T1[^]*\[x\] T2/, 'NOTES.md': /Discounts are percentages/ },
  '2 killed-in-a-step': { 'NOTES.md': /Discounts are percentages/ },
  '2 in-a-ratchet': { 'src/size': /^90$/ },
  '2 approved-with-known-failures': { 'NOTES.md': /Prices are in cents/ },
};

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
  [2, 'drafted', said('/goal approve'), [fixBoth, complete()], 'proven', 1],
  [2, 'between-stories', said('/goal resume 2 turns'), [fixDiscount, complete()], 'proven', 2],
  [2, 'blocked-in-a-step', said('/goal resume Yes.'), [fixDiscount, complete()], 'proven', 4],
  [2, 'killed-in-a-step', dispatched, [fixDiscount, complete()], 'proven', 5],
  // The larger size is dropped, since it is measured against the change that was kept.
  [2, 'in-a-ratchet', said('/goal resume'), [write('src/size', '92\n'), complete()], 'proven', 5],
  [2, 'approved-with-known-failures', said('/goal also add notes'), [addNotes, complete()], 'approved', 3],
])(
  'a goal of version %d, stored while %s, finishes, with its work and its spend',
  async (version, name, event, worker, reason, turns) => {
    using world = await restore(version, name, worker);
    const before = world.goal();
    const owed = tokensOwed(world);
    expect(before.version).toBe(version);

    const { outputs } = await world.run(event(world));
    expect(outputs).toMatchObject({ status: 'complete', reason, turns: `${turns}`, branch: before.branch });
    expect(Number(outputs.tokens)).toBe(owed + world.model.billed.tokens);
    expect(world.git.read(outputs.branch, 'src/cart.js')).toContain('item.quantity');
    for (const [path, text] of Object.entries(WORK[`${version} ${name}`] ?? {}))
      expect(world.git.read(outputs.branch, path)).toMatch(text);
    expect(world.git.git('for-each-ref', '--format=%(refname)', 'refs/goals/')).toBe('refs/goals/1');
    expect(new Set(world.git.branches())).toEqual(new Set([before.branch, 'main']));
    expect(world.git.files(outputs.branch)).not.toContain('out/last-run.txt');
    expect(world.hub.pulls).toMatchObject([{ draft: false }]);
    expect(world.posted(/^card/)).toEqual([expect.not.stringContaining('The old card.')]);
    expect(world.goal().journal.slice(0, before.journal.length)).toMatchObject(
      before.journal.map(({ number, summary }) => ({ number, summary })),
    );
  },
);

test('a story must not break what a story of an earlier release made pass', async () => {
  const undo = edit('src/cart.js', ' * item.quantity', '');
  using world = await restore(1, 'between-stories', [undo, complete()]);
  await world.say('/goal resume 1 turn');
  expect(world.goal().journal.at(-1).gates).toMatchObject([{ gate: 'checks', outcome: 'failed' }]);
  expect(world.goal().steps.list.map(({ state }) => state)).toEqual(['merged', 'waiting']);
});

test('tests that a goal of version 2 changed are approved once, and a follow-up is not asked about them', async () => {
  using world = await restore(2, 'needs-approval', [addNotes, complete()]);
  await world.say('/goal approve');
  const { outputs } = await world.say('/goal also add notes');
  expect(outputs).toMatchObject({ status: 'complete', turns: '2' });
  expect(world.git.files(outputs.branch)).toContain('NOTES.md');
});

test.each([1, 2])('a proven goal of version %d is still shown as it ended, and costs nothing more', async (version) => {
  using world = await restore(version, 'proven', []);
  await world.say('/goal status');
  expect(world.lastComment).toContain('✅ Proven');
  expect(world.model.requests).toEqual([]);
});

const stored = readFiles('tests/fixtures/state/v1');

test('a version 1 goal is carried on, with its commits, its unfinished work and its spend', async () => {
  using world = await bareWorld({ script: roles([fixDiscount, complete()]) });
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
  using world = await bareWorld();
  const commit = world.git.push('refs/goals/1', { ...stored, ...change });
  expect(await world.say('/goal set Start again')).toMatchObject({
    exitCode: 1,
    outputs: { reason: 'unreadable_state' },
  });
  expect([world.lastComment, world.git.tip('refs/goals/1')]).toEqual([expect.stringContaining(message), commit]);
});
