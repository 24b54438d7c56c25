import { bareWorld } from '../../support/bare-world.js';
import { example, fixBoth, fixDiscount, fixQuantity } from '../../support/example.js';
import { localLoop } from '../../support/local-loop.js';
import { accept, bash, blocked, carryOn, complete, roles } from '../../support/model/script.js';
import { savedWorld } from '../../support/saved-world.js';
import { sharedRun } from '../../support/shared-run.js';

const BRANCH = 'goal/1-fix-the-cart';
const after = (effect, reply) => () => {
  effect();
  return reply;
};
const wouldChange = ({ git }, base = 'main', branch = BRANCH) =>
  git.git('diff', '--name-only', base, git.git('merge-tree', '--write-tree', base, branch));

/** Gives the base a commit that `rewrite` drops. */
function withLeak(world, earlier) {
  const kept = earlier ? world.git.push('main', earlier) : world.base;
  world.git.push('main', { 'leak.txt': 'x', '.github/workflows/leak.yml': 'x' });
  return Object.assign(world, { rewrite: () => world.git.git('update-ref', 'refs/heads/main', kept) });
}

/** A branch named `goal` appears in the first turn, and the pull request gets an older base in the second. */
const retargeted = sharedRun(async () => {
  const world = withLeak(await bareWorld());
  world.git.push('release', { VERSION: '1' }, { onto: world.base });
  world.model.script = roles([
    after(() => world.git.git('branch', 'goal', 'main'), fixQuantity),
    carryOn(),
    after(() => (world.pull.base = 'release'), fixDiscount),
    complete(),
  ]);
  return { world, job: await world.say('/goal Fix the cart') };
});

test('a goal follows a default branch that is renamed, before there is a pull request and under it', async () => {
  const useBase = (name) => bash(`git checkout -q origin/${name} -- src && echo found`);
  const before = [blocked('Which way?'), useBase('trunk'), fixQuantity, blocked('Which rounding?')];
  using world = await bareWorld({ script: roles([...before, useBase('next'), fixBoth, complete()]) });
  await world.say('/goal Fix the cart');
  expect(world.pull).toBeUndefined();

  world.hub.renameBranch('main', 'trunk');
  await world.say('/goal resume');
  expect([world.pull.base, world.goal().base]).toEqual(['trunk', 'trunk']);

  world.hub.renameBranch('trunk', 'next');
  expect((await world.say('/goal resume')).outputs.reason).toBe('proven');
  expect([world.pull.base, world.goal().base]).toEqual(['next', 'next']);
  expect(world.model.requests.filter(({ last }) => last === 'found')).toHaveLength(2);
});

describe('a commit that the base drops does not come back', () => {
  /** The base dropped its last commit during the first turn, and has another to drop. */
  async function prove() {
    const world = withLeak(await bareWorld(), { 'old.txt': 'x', '.github/workflows/old.yml': 'x' });
    world.model.script = roles([after(world.rewrite, fixBoth), complete()]);
    expect((await world.say('/goal Fix the cart')).outputs.reason).toBe('proven');
    return world;
  }
  const proven = savedWorld(prove);

  test('before the first push, not even in the history', async () => {
    using world = await proven();
    expect(world.git.git('log', '--name-only', BRANCH)).not.toContain('leak');
  });

  test('during the proof', async () => {
    await using loop = withLeak(await localLoop());
    loop.model.script = roles([fixBoth, complete()], [after(loop.rewrite, accept())]);
    const outputs = await loop.say('/goal Fix the cart');
    expect([outputs.reason, wouldChange(loop), loop.goal().proof.commit]).toEqual([
      'proven',
      'src/cart.js',
      loop.git.tip(BRANCH),
    ]);
    expect(loop.pull.body).toMatch(/no longer has the commit.*`leak.txt`.*squash when you merge/);
  });

  test('after the goal is complete', async () => {
    using world = await proven();
    world.model.script = roles([complete()]);
    world.git.push('main', { ...example, 'new.txt': 'x' }, { onto: null });
    await world.run(world.hub.schedule());
    expect((await world.run(world.hub.dispatches[0])).outputs.reason).toBe('proven');
    expect([wouldChange(world), world.hub.statuses.at(-1).sha]).toEqual(['src/cart.js', world.git.tip(BRANCH)]);
  });

  test('when the pull request is retargeted to an older branch', async () => {
    const { world, job } = await retargeted();
    expect(job.outputs.reason).toBe('proven');
    expect([world.goal().base, wouldChange(world, 'release', job.outputs.branch)]).toEqual(['release', 'src/cart.js']);
  });
});

test("a person's own pull request keeps what the base dropped, and they are told", async () => {
  using world = withLeak(await bareWorld());
  world.git.push('own', { 'own.txt': 'x' }, { onto: world.git.tip('main') });
  const { number } = world.hub.openPull({ branch: 'own' });
  world.model.script = roles([after(world.rewrite, fixBoth), complete()]);
  await world.run(world.hub.comment(number, '/goal Fix the cart'));
  expect(wouldChange(world, 'main', 'own')).toContain('leak.txt');
  expect(world.posted(/./, number).join('\n')).toMatch(/`leak.txt`.*would bring that back, unless you rebase it/);
});

test("a person's binary file is a conflict, and is not overwritten", async () => {
  await using loop = await localLoop({ files: { ...example, 'logo.png': 'old\0' } });
  const push = () => loop.git.push(BRANCH, { 'logo.png': 'person\0' });
  const worker = [
    fixBoth,
    carryOn(),
    after(push, bash("printf 'worker\\0' > logo.png")),
    complete(),
    complete(),
    bash('rm logo.png.unmerged'),
    complete(),
  ];
  loop.model.script = roles(worker);
  expect(await loop.say('/goal Fix the cart')).toMatchObject({ reason: 'proven', turns: 4 });
  expect([loop.git.read(BRANCH, 'logo.png'), wouldChange(loop)]).toEqual(['person\0', 'logo.png\nsrc/cart.js']);
  expect(loop.shown.notices[1]).toContain('Both sides changed `logo.png`');
});

test('where a branch named `goal` is made during the turn, the goal takes a name that git allows', async () => {
  const { world, job } = await retargeted();
  expect(job.outputs).toMatchObject({ reason: 'proven', branch: 'goal-1-fix-the-cart' });
  expect(world.pull.labels).toEqual([{ name: 'goal' }]);
});
