import { bareWorld } from '../../support/bare-world.js';
import { example, fixBoth, fixDiscount, fixQuantity } from '../../support/example.js';
import { accept, bash, blocked, call, carryOn, complete, roles, write } from '../../support/model/script.js';
import { World } from '../../support/world.js';

const files = { ...example, '.github/goal.yml': 'env: [MARKER]' };
const everything = (world) => [world.git.git('log', '-p', '--all'), world.pull?.body, ...world.posted()].join('\n');

describe('after a resume', () => {
  const MARKER = 'amount - percent;';
  const check = `! grep -q '${MARKER}' src/cart.js`;
  /** Only that check refuses the claim of the second turn. */
  const worker = [fixQuantity, blocked('Which way?'), complete(), fixDiscount, complete()];

  test('a check in an input that holds a passed value still binds', async () => {
    using world = await bareWorld({ files, script: roles(worker), inputs: { checks: check } });
    const env = { MARKER };
    await world.say('/goal Fix the cart', { env });
    expect((await world.say('/goal resume', { env })).outputs).toMatchObject({ status: 'complete', turns: '3' });
  });

  test("passed values that are also in the goal's check, its commit and its base break none of them", async () => {
    using world = await bareWorld({
      files: { ...example, '.github/goal.yml': 'env: [MARKER, SHA, REF]' },
      defaultBranch: 'release-2026',
      script: roles(worker),
      inputs: { checks: 'grep -q item.quantity src/cart.js' },
    });
    const env = { MARKER, REF: 'release-2026' };
    await world.say(`/goal Fix the cart\nCheck: \`${check}\``, { env: { ...env, SHA: world.base } });
    expect((await world.say('/goal resume', { env })).outputs).toMatchObject({ reason: 'proven', turns: '3' });
    expect(world.pull.base).toBe('release-2026');
  });
});

test('no spelling of a secret, and no credential of an input, reaches the branch, the state, the thread or a model', async () => {
  const secret = String.raw`made\up"Secret42`;
  const said = `It is ${secret}.`;
  const claim = {
    status: 'complete',
    summary: said,
    changed_tests: said,
    commit_message: said,
    title: said,
    description: said,
  };
  const worker = [
    bash('node -p "JSON.stringify(process.env.MARKER)" | tee dump.json; git add -A; git commit -qm "Add $MARKER"'),
    carryOn(said),
    fixBoth,
    call('update_goal', claim),
  ];
  using world = await World.create({
    files,
    script: roles(worker, [accept(said, [{ requirement: said, evidence: said }])]),
    inputs: {
      setup: 'true --token madeUpSecret43',
      checks: 'node -p "JSON.stringify(process.env.MARKER)"; grep -q quantity src/cart.js',
    },
  });
  const { outputs } = await world.say('/goal Fix the cart', { env: { MARKER: secret } });
  expect([outputs.status, world.git.read(outputs.branch, 'dump.json')]).toEqual(['complete', '"***"']);
  expect(everything(world) + world.model.requests.map(({ last }) => last).join()).not.toMatch(/Secret4\d/);
});

describe('where every ref refuses a key', () => {
  const key = 'madeup_live_0123456789abcdefghij';

  test('the worker is told, and the goal goes on', async () => {
    using world = await bareWorld({
      script: roles([fixBoth, write('key.txt', key), complete(`I used ${key}.`), bash('rm key.txt'), complete()]),
    });
    world.git.refuse('secret', 'refs/*');
    expect((await world.say('/goal Fix the cart')).outputs).toMatchObject({ reason: 'proven', turns: '2' });
    expect(world.model.requestsBy('worker')[3].last).toMatch(/GitHub refused the commit.*path: key.txt/);
    expect(everything(world)).not.toContain(key);
  });

  test('a goal that stops there keeps the rest of its work, and names what it could not', async () => {
    using world = await bareWorld({
      script: roles([fixBoth, write('key.txt', key), carryOn(), complete()]),
      inputs: { 'max-turns': '1' },
    });
    world.git.refuse('secret', 'refs/*');
    expect((await world.say('/goal Fix the cart')).outputs.reason).toBe('max_turns');
    expect(world.lastComment).toContain('refused to store the unfinished changes to `key.txt`');
    expect((await world.say('/goal resume')).outputs.reason).toBe('proven');
  });

  test('with no reason given, the goal pauses', async () => {
    using world = await bareWorld({
      script: roles([fixBoth, write('key.txt', 'made.up.key.value'), complete('It is made.up.key.value')]),
    });
    world.git.refuse('unexplained', 'refs/*');
    await world.say('/goal Fix the cart');
    expect([world.goal().stop.reason, world.goal().lease]).toEqual(['push_refused', undefined]);
    expect(world.card).toContain('refused to store the changes since the last commit');
  });

  test('a goal that holds one itself is refused before any spend', async () => {
    using world = await bareWorld();
    world.git.refuse('secret', 'refs/*');
    await world.say(`/goal Use ${key} in the cart`);
    expect([world.lastComment, world.model.requests]).toEqual([
      expect.stringContaining('word the goal without it'),
      [],
    ]);
  });
});
