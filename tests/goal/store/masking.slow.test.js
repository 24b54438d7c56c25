import { bareWorld } from '../../support/bare-world.js';
import { example, fixBoth, fixDiscount, fixQuantity } from '../../support/example.js';
import { localLoop } from '../../support/local-loop.js';
import { accept, bash, blocked, call, carryOn, complete, roles, write } from '../../support/model/script.js';
import { World } from '../../support/world.js';

const files = { ...example, '.github/goal.yml': 'env: [MARKER]' };
const everything = ({ git, pull }, posted) => [git.git('log', '-p', '--all'), pull.body, ...posted].join('\n');

describe('after a resume', () => {
  const MARKER = 'amount - percent;';
  const check = `! grep -q '${MARKER}' src/cart.js`;
  /** Only that check refuses the claim of the second turn. */
  const worker = [fixQuantity, blocked('Which way?'), complete(), fixDiscount, complete()];

  test('a check in an input that holds a passed value still binds', async () => {
    await using loop = await localLoop({ files, script: roles(worker), inputs: { checks: check } });
    const env = { MARKER };
    await loop.say('/goal Fix the cart', { env });
    expect(await loop.say('/goal resume', { env })).toMatchObject({ status: 'complete', turns: 3 });
  });

  test("passed values that are also in the goal's check, its commit and its base break none of them", async () => {
    await using loop = await localLoop({
      files: { ...example, '.github/goal.yml': 'env: [MARKER, SHA, REF]' },
      defaultBranch: 'release-2026',
      script: roles(worker),
      inputs: { checks: 'grep -q item.quantity src/cart.js' },
    });
    const env = { MARKER, REF: 'release-2026' };
    await loop.say(`/goal Fix the cart\nCheck: \`${check}\``, { env: { ...env, SHA: loop.base } });
    expect(await loop.say('/goal resume', { env })).toMatchObject({ reason: 'proven', turns: 3 });
    expect(loop.goal().base).toBe('release-2026');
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
  expect(everything(world, world.posted()) + world.model.requests.map(({ last }) => last).join()).not.toMatch(
    /Secret4\d/,
  );
});

describe('where every ref refuses a key', () => {
  const key = 'madeup_live_0123456789abcdefghij';

  test('the worker is told, and the goal goes on', async () => {
    await using loop = await localLoop({
      script: roles([fixBoth, write('key.txt', key), complete(`I used ${key}.`), bash('rm key.txt'), complete()]),
    });
    loop.git.refuse('secret', 'refs/*');
    expect(await loop.say('/goal Fix the cart')).toMatchObject({ reason: 'proven', turns: 2 });
    expect(loop.model.requestsBy('worker')[3].last).toMatch(/GitHub refused the commit.*path: key.txt/);
    expect(everything(loop, [loop.card, ...loop.shown.notices])).not.toContain(key);
  });

  test('a goal that stops there keeps the rest of its work, and names what it could not', async () => {
    await using loop = await localLoop({
      script: roles([fixBoth, write('key.txt', key), carryOn(), complete()]),
      inputs: { 'max-turns': '1' },
    });
    loop.git.refuse('secret', 'refs/*');
    expect((await loop.say('/goal Fix the cart')).reason).toBe('max_turns');
    expect(loop.lastComment).toContain('refused to store the unfinished changes to `key.txt`');
    expect((await loop.say('/goal resume')).reason).toBe('proven');
  });

  test('with no reason given, the goal pauses', async () => {
    await using loop = await localLoop({
      script: roles([fixBoth, write('key.txt', 'made.up.key.value'), complete('It is made.up.key.value')]),
    });
    loop.git.refuse('unexplained', 'refs/*');
    await loop.say('/goal Fix the cart');
    expect([loop.goal().stop.reason, loop.goal().lease]).toEqual(['push_refused', undefined]);
    expect(loop.card).toContain('refused to store the changes since the last commit');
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
