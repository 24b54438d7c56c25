// Each bundle is a repository as the release with that state version left it, with the goal in `refs/goals/1`.

import { resolve } from 'node:path';
import { bareWorld } from '../../support/bare-world.js';
import { fixBoth, fixDiscount } from '../../support/example.js';
import { localLoop } from '../../support/local-loop.js';
import { bash, complete, edit, roles, write } from '../../support/model/script.js';
import { git, readFiles } from '../../support/scratch.js';

const DAY = 24 * 60 * 60_000;

async function restore(open, version, name, worker) {
  // A goal with a plan runs the checks and the `setup` that it stored. Only a draft has yet to read the settings.
  const inputs = name === 'drafted' ? { checks: 'true' } : { checks: 'node --test', setup: '' };
  const world = await open({ script: roles(worker), inputs });
  const bundle = resolve(`tests/fixtures/state/v${version}-goals/${name}.bundle`);
  git(world.git.folder, ['fetch', '--force', bundle, 'refs/*:refs/*']);
  world.clock.skipped = Date.parse(world.goal().inbox.since) + DAY - Date.now();
  return world;
}

/** Also gives GitHub the comments, the pull request and the run that the goal knows of. */
async function restoreOnGitHub(version, name, worker) {
  const world = await restore(bareWorld, version, name, worker);
  const { display, branch, lease } = world.goal();
  world.hub.comment(1, '/goal Fix the cart');
  world.hub.comment(1, '<!-- goalkeeper:card:1 -->\nThe old card.', world.hub.identity);
  if (display.pullRequest) world.hub.openPull({ branch, draft: display.pullRequest.draft });
  if (lease) world.hub.runs.set(`${lease.run}/1`, { status: 'completed' });
  return world;
}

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

/** Checks the finished goal against what was stored `before`. */
function expectCarriedOn(world, key, { before, owed }) {
  const { branch, spent, journal, display } = world.goal();
  expect([branch, spent.tokens]).toEqual([before.branch, owed + world.model.billed.tokens]);
  expect(world.git.read(branch, 'src/cart.js')).toContain('item.quantity');
  for (const [path, text] of Object.entries(WORK[key] ?? {})) expect(world.git.read(branch, path)).toMatch(text);
  expect(world.git.git('for-each-ref', '--format=%(refname)', 'refs/goals/')).toBe('refs/goals/1');
  expect(new Set(world.git.branches())).toEqual(new Set([branch, 'main']));
  expect(world.git.files(branch)).not.toContain('out/last-run.txt');
  expect(journal.slice(0, before.journal.length)).toMatchObject(
    before.journal.map(({ number, summary }) => ({ number, summary })),
  );
  expect([display.card, display.pullRequest.number]).toEqual([before.display.card, 2]);
}

const asStored = (world) => ({ before: world.goal(), owed: tokensOwed(world) });
const finish = [fixDiscount, complete()];

test.each([
  [1, 'blocked', '/goal resume Yes.', finish, 'proven', 2],
  [1, 'needs-approval', '/goal approve', [], 'approved', 1],
  [1, 'drafted', '/goal approve', [fixBoth, complete()], 'proven', 1],
  [2, 'needs-approval', '/goal approve', [], 'approved', 1],
  [2, 'killed-in-the-proof', undefined, [], 'proven', 1],
])(
  'a goal of version %d, stored while %s, finishes on GitHub, with its work, its spend, its card and its pull request',
  async (version, name, command, worker, reason, turns) => {
    using world = await restoreOnGitHub(version, name, worker);
    const stored = asStored(world);
    expect(stored.before.version).toBe(version);

    const dispatch = world.hub.event('workflow_dispatch', undefined, { inputs: { goal: '1' } });
    const { outputs } = await (command ? world.say(command) : world.run(dispatch));
    expect(outputs).toMatchObject({ status: 'complete', reason, turns: `${turns}`, branch: stored.before.branch });
    expectCarriedOn(world, `${version} ${name}`, stored);
    expect(world.hub.pulls).toMatchObject([{ draft: false }]);
    expect(world.posted(/^card/)).toEqual([expect.not.stringContaining('The old card.')]);
  },
);

test.each([
  [1, 'active', undefined, finish, 'proven', 2],
  [1, 'out-of-budget', '/goal resume', finish, 'proven', 2],
  [1, 'between-stories', '/goal resume 2 turns', finish, 'proven', 2],
  [1, 'killed-in-a-turn', undefined, finish, 'proven', 2],
  [1, 'killed-in-the-proof', undefined, [], 'proven', 1],
  [2, 'blocked', '/goal resume Yes.', finish, 'proven', 2],
  [
    2,
    'out-of-budget',
    '/goal resume',
    [fixDiscount, bash('mkdir -p out; date > out/last-run.txt'), complete()],
    'proven',
    2,
  ],
  [2, 'killed-in-a-turn', undefined, finish, 'proven', 3],
  [2, 'drafted', '/goal approve', [fixBoth, complete()], 'proven', 1],
  [2, 'between-stories', '/goal resume 2 turns', finish, 'proven', 2],
  [2, 'blocked-in-a-step', '/goal resume Yes.', finish, 'proven', 4],
  [2, 'killed-in-a-step', undefined, finish, 'proven', 5],
  // The larger size is dropped, since it is measured against the change that was kept.
  [2, 'in-a-ratchet', '/goal resume', [write('src/size', '92\n'), complete()], 'proven', 5],
  [2, 'approved-with-known-failures', '/goal also add notes', [addNotes, complete()], 'approved', 3],
])(
  'a goal of version %d, stored while %s, finishes, with its work and its spend',
  async (version, name, command, worker, reason, turns) => {
    await using loop = await restore(localLoop, version, name, worker);
    const stored = asStored(loop);
    expect(stored.before.version).toBe(version);

    if (command) loop.comment(command);
    expect(await loop.run()).toMatchObject({ status: 'complete', reason, turns, branch: stored.before.branch });
    expectCarriedOn(loop, `${version} ${name}`, stored);
  },
);

test('a story must not break what a story of an earlier release made pass', async () => {
  const undo = edit('src/cart.js', ' * item.quantity', '');
  await using loop = await restore(localLoop, 1, 'between-stories', [undo, complete()]);
  await loop.say('/goal resume 1 turn');
  expect(loop.goal().journal.at(-1).gates).toMatchObject([{ gate: 'checks', outcome: 'failed' }]);
  expect(loop.goal().steps.list.map(({ state }) => state)).toEqual(['merged', 'waiting']);
});

test('tests that a goal of version 2 changed are approved once, and a follow-up is not asked about them', async () => {
  await using loop = await restore(localLoop, 2, 'needs-approval', [addNotes, complete()]);
  await loop.say('/goal approve');
  const outputs = await loop.say('/goal also add notes');
  expect(outputs).toMatchObject({ status: 'complete', turns: 2 });
  expect(loop.git.files(outputs.branch)).toContain('NOTES.md');
});

test.each([1, 2])('a proven goal of version %d is still shown as it ended, and costs nothing more', async (version) => {
  using world = await restoreOnGitHub(version, 'proven', []);
  await world.say('/goal status');
  expect(world.lastComment).toContain('✅ Proven');
  expect(world.model.requests).toEqual([]);
});

const stored = readFiles('tests/fixtures/state/v1');

test('a version 1 goal is carried on, with its commits, its unfinished work and its spend', async () => {
  await using loop = await localLoop({ script: roles([fixDiscount, complete()]) });
  git(loop.git.folder, ['fetch', '--force', resolve('tests/fixtures/state/v1.bundle'), 'refs/heads/*:refs/heads/*']);
  loop.git.push('refs/goals/1', stored);
  const before = loop.goal();

  const outputs = await loop.run();
  expect(outputs).toMatchObject({ status: 'complete', turns: 3, 'pull-request': 2 });
  expect(loop.git.git('diff', '--name-only', 'main', outputs.branch)).toBe('NOTES.md\nsrc/cart.js');
  expect(outputs.tokens).toBe(before.lease.ceiling.tokens + loop.model.billed.tokens);
  expect(loop.model.requestsBy('verifier')[0].text).toContain('Keep the function names.');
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
