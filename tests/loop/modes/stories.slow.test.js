import { RENEWAL_MS } from '../../../src/goal/store/lease.ts';
import { bareWorld } from '../../support/bare-world.js';
import { example, fixDiscount, fixQuantity, ONE_PROCESS } from '../../support/example.js';
import { localLoop } from '../../support/local-loop.js';
import { accept, bash, carryOn, complete, edit, reject, roles, write } from '../../support/model/script.js';
import { Terminal } from '../../support/terminal.js';

const PRD = 'scripts/ralph/prd.json';
const prd = `{
    "project": "Shop", "branchName": "ralph/totals", "description": "Right totals", "owner": 1.0,
    "userStories": [
        { "id": "US-3", "title": "Discounts", "acceptanceCriteria": ["A discount is a percentage"], "priority": 3, "passes": false },
        { "id": "US-1", "title": "A cart", "acceptanceCriteria": ["There is a cart"], "priority": 1, "passes": true },
        { "id": "US-2", "title": "Quantities", "acceptanceCriteria": ["Quantities count"], "priority": 2, "passes": false, "notes": "" }
    ]
}`;

/** What triage, four turns and two recorded stories take, to the state and the branch together. */
const PUSHES = 13;

test("Ralph's prd.json runs a story at a time, and only a proof sets passes", async () => {
  using world = await bareWorld({
    files: { ...example, [PRD]: prd },
    inputs: { checks: ONE_PROCESS },
    speed: 1,
  });
  const onBranch = [];
  const look = (reply) => () => {
    onBranch.push(world.git.tip('ralph/totals') && world.git.read('ralph/totals', PRD));
    return reply;
  };
  world.model.script = roles(
    [
      ...[write(PRD, prd.replaceAll('false', 'true')), complete()],
      ...[fixQuantity, complete('Counted them.\nLesson: Prices are in cents.')],
      ...[look(edit('src/cart.js', ' * item.quantity', '')), complete()],
      ...[look(fixQuantity), fixDiscount, complete('A percentage.')],
    ],
    [reject('Nothing changed.'), accept()],
  );
  const { outputs } = await world.say(`/goal follow ${PRD}`);

  expect(outputs).toMatchObject({
    status: 'complete',
    branch: 'ralph/totals',
    turns: '4',
    commit: world.hub.statuses.at(-1).sha,
  });
  expect(onBranch).toEqual(Array(2).fill(prd.replace('false, "notes"', 'true, "notes"')));
  expect(world.git.read(outputs.commit, PRD)).toBe(prd.replaceAll('false', 'true'));
  expect(world.git.read(outputs.commit, 'scripts/ralph/progress.txt')).toMatch(
    /## Codebase Patterns\n- Prices are in cents.\n[\s\S]* - US-2\n- Counted them.[\s\S]* - US-3\n/,
  );
  expect(world.git.git('log', '--reverse', '--format=%s', 'main..ralph/totals').split('\n')).toEqual([
    'US-2: Counted them',
    'Record US-2 as done',
    'US-3: Done',
    'US-3: A percentage',
    'Record US-3 as done',
  ]);

  const openings = world.model
    .requestsBy('worker')
    .filter(({ items }) => items.length === 2)
    .map(({ text }) => text);
  expect(openings.map((text) => /The story at hand\n(\S+):/.exec(text)[1])).toEqual(['US-2', 'US-2', 'US-3', 'US-3']);
  expect(openings[2]).toContain('## Codebase Patterns\n- Prices are in cents.');
  expect(openings[3]).toContain('was rejected by the checks');
  expect(world.model.requestsBy('verifier').at(-1).text).toMatch(
    /must hold together[\s\S]*Quantities count[\s\S]*A discount is a percentage/,
  );
  expect(world.card).toMatch(
    /Stories: 3 of 3[\s\S]*✅ US-1 A cart \(passed before\)\n- ✅ US-2 Quantities\n- ✅ US-3 Discounts/,
  );
  expect(world.pull).toMatchObject({ draft: false, labels: [{ name: 'goal' }] });

  // Only a machine so slow that the lease or a turn's work comes up for renewal may add pushes.
  const pushes = world.hub.requests.filter(({ name }) => name === 'git/push').length;
  const renewals = 2 * Math.floor((world.goal().spent.minutes * 60_000) / RENEWAL_MS);
  expect(pushes).toBeGreaterThanOrEqual(PUSHES);
  expect(pushes).toBeLessThanOrEqual(PUSHES + renewals);
});

const PLAN =
  '# Mend the cart\n\nTotals are wrong.\n\n## Sum\n- [ ] Count quantities\n\n## Discount\n- [ ] Take a percentage\n';

test('only Goalkeeper ticks a box, once its task has passed the gates', async () => {
  const ticks = [];
  const seen = (reply) => () => {
    ticks.push(loop.git.read(loop.goal().branch, 'tasks.md').match(/\[.\]/g).join(''));
    return reply;
  };
  const script = roles(
    [
      fixQuantity,
      write('tasks.md', PLAN.replaceAll('[ ]', '[x]')),
      complete(),
      complete(),
      seen(fixDiscount),
      complete(),
    ],
    [seen(reject('Not yet.')), accept()],
  );
  await using loop = await localLoop({ files: { ...example, 'tasks.md': PLAN }, script });
  const outputs = await loop.say('/goal follow tasks.md');

  expect([outputs.status, loop.pull.title, ticks]).toEqual(['complete', 'Mend the cart', ['[ ][ ]', '[x][ ]']]);
  expect(`${loop.git.read(outputs.branch, 'tasks.md')}\n`).toBe(PLAN.replaceAll('[ ]', '[x]'));
});

test('a check that is still red after the last story keeps the goal from completing', async () => {
  const oneLeft = prd.replace('false', 'true');
  using terminal = await Terminal.create({ files: { 'prd.json': oneLeft }, script: roles([complete()]) });
  const result = await terminal.json(['run', '--follow', 'prd.json', '--checks', 'false', '--max-turns', '2']);
  expect(result).toMatchObject({ status: 'budget_limited', turns: 2 });
  expect(terminal.git('show', `${result.branch}:prd.json`)).not.toContain('"passes": false');
});

test('fresh mode starts each turn from the contract, the journal, the lessons and git', async () => {
  const script = roles([
    bash('echo zebra; touch a.txt'),
    carryOn('Made a.\nLesson: Keep it short.'),
    write('b.txt', 'x'),
    complete(),
  ]);
  using terminal = await Terminal.create({ files: { 'README.md': 'A shop\n' }, script });
  expect((await terminal.json(['run', 'Add two files', '--mode', 'Fresh', '--checks', 'test -e b.txt'])).status).toBe(
    'complete',
  );
  const { text, items } = terminal.model.requests[2];
  expect(text).toMatch(
    /Add two files[\s\S]*1\. Made a\.[\s\S]*# Lessons\n- Keep it short\.[\s\S]*Changed so far.*`a.txt`/,
  );
  expect([items.length, text.includes('zebra')]).toEqual([2, false]);
});

test('a story waits for the one that it depends on', async () => {
  const stories = [
    { id: 'A', title: 'Use it', priority: 1, dependsOn: ['B'] },
    { id: 'B', title: 'Make it', priority: 2 },
  ];
  await using loop = await localLoop({
    files: { 'prd.json': JSON.stringify(stories) },
    script: roles([write('b.txt', 'b'), complete('Made'), write('a.txt', 'a'), complete('Used')]),
    inputs: { checks: 'test -e b.txt' },
  });
  const { status, branch } = await loop.say('/goal follow prd.json');
  expect([status, ...loop.git.git('log', '--reverse', '--format=%s', `main..${branch}`).split('\n')]).toEqual([
    'complete',
    'B: Made',
    'Record B as done',
    'A: Used',
    'Record A as done',
  ]);
});
