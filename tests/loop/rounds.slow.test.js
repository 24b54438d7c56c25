import { bareWorld } from '../support/bare-world.js';
import { ONE_PROCESS } from '../support/example.js';
import { pullBodyOf } from '../support/goal-reports.js';
import { evidenceOf } from '../support/goals.js';
import * as js from '../support/green.js';
import { sharedGoal } from '../support/local-goal.js';
import { localLoop } from '../support/local-loop.js';
import { accept, bash, call, carryOn, complete, roles, write } from '../support/model/script.js';
import { inOneReply } from '../support/one-reply.js';
import { npmRegistry } from '../support/registry.js';
import { savedWorld } from '../support/saved-world.js';
import { git, scratchFolder } from '../support/scratch.js';
import { cartWith, fix, fixedCart, reproduce, SUITE, shop, testOf } from '../support/shell-shop.js';
import { World } from '../support/world.js';

const BRANCH = 'goal/1-fix-the-cart';
const inputs = { checks: SUITE, setup: 'none' };
const unfolded = (body) => body.replace(/<details>[^]*?<\/details>/g, '');
const visible = ({ pull }) => unfolded(pull.body);
const lastBrief = ({ model }) => model.requestsBy('verifier').at(-1).text;
const open = (worker, files, more) =>
  localLoop({ files: { ...shop, ...files }, script: roles(worker), inputs: { ...inputs, ...more } });

const withMutants = { inputs: { 'mutation-minutes': '1' } };

/** The shop is the one in JavaScript, which can be mutated. */
async function prove() {
  const world = await bareWorld({
    files: js.green,
    script: roles([inOneReply(js.reproduce, js.fix), complete()]),
    inputs: { ...inputs, checks: ONE_PROCESS },
  });
  expect((await world.say('/goal Fix the cart', withMutants)).outputs.reason).toBe('proven');
  return world;
}

const proven = savedWorld(prove);

test('a follow-up is judged by itself, and its protection undoes no earlier work', async () => {
  using world = await proven();
  world.model.script = roles([write('README.md', 'Our shop\n'), complete()]);
  const { outputs } = await world.say('/goal also add a README\nProtect: `src/`', withMutants);
  expect([outputs.reason, `${world.git.read(BRANCH, 'src/cart.js')}\n`]).toEqual(['checked', js.fixedCart]);
  expect(visible(world)).toMatch(/Closes #1[^]*✅ Proven at .*`counts quantities` fails before.*The tests caught/);
  expect([evidenceOf(world.goal().proof, 'mutation')?.mutation, lastBrief(world).match(/^diff --git .*/gm)]).toEqual([
    undefined,
    ['diff --git a/README.md b/README.md'],
  ]);
  await world.run(world.hub.comment(2, '/goal check'));
  expect(world.posted(/./, 2).at(-1)).toContain('Checked, with no proof that it works');
});

test('a follow-up has no witness but its own, and repeats no run of the accepted commit', async () => {
  using world = await proven();
  world.git.push('main', { '.github/goal.yml': 'require: proof' });
  world.model.script = roles([bash("echo 'export const free = () => 0;' >> src/cart.js"), complete()]);
  const { outputs, log } = await world.say('/goal also add `free`');
  expect([outputs.reason, log.includes('Checking the original code')]).toEqual(['needs_approval', false]);
});

test('tests that were accepted, and tests that a reviewer pushed, bind', async () => {
  using world = await proven();
  world.git.push(BRANCH, { 'test/empty.test.js': js.testOf('refuses nothing', 'assert.throws(() => total([]));') });
  const cheat = bash('git checkout origin/main -- src; rm test/quantity.test.js test/empty.test.js');
  world.model.script = roles([cheat, complete('Done.', 'They were in the way.')]);
  expect((await world.say('/goal also tidy up')).outputs.reason).toBe('needs_approval');
  expect(lastBrief(world)).toMatch(/2 existing tests fail[^]*deleted file[^]*deleted file/);
});

test("a person's push does not accept the test that the worker weakened beneath it", async () => {
  const weaken = inOneReply(bash("sed -i 's/= 350/= 0/' test/price.sh"), write('src/cart.sh', cartWith('0')));
  const push = () => (loop.git.push(BRANCH, { 'NOTICE.txt': 'Mine\n' }), complete('Done.', 'It is simpler.'));
  await using loop = await open([weaken, carryOn(), push]);
  expect((await loop.say('/goal Fix the cart')).reason).toBe('needs_approval');
  expect(lastBrief(loop)).not.toContain('NOTICE.txt');
});

test("a story cannot delete an earlier story's test unnoticed, and the whole is proven at the end", async () => {
  const stories = ['one', 'two'].map((id) => ({ id, title: `Part ${id}`, passes: false }));
  const undo = bash('git checkout origin/main -- src; rm test/quantity.sh; echo two > two.txt');
  await using loop = await open([inOneReply(reproduce, fix), complete(), undo, complete('Done.', 'It is simpler.')], {
    'prd.json': JSON.stringify({ userStories: stories }),
  });
  expect((await loop.say('/goal follow prd.json')).reason).toBe('needs_approval');
  expect(visible(loop)).toMatch(
    /Proven at .*Story one[^]*Held for approval at .*Story two[^]*Accepted tests: .*counts quantities/,
  );
});

test('a workflow that the worker edits is given as a patch, and the issue stays open until a person applies it', async () => {
  const workflow = '.github/workflows/ci.yml';
  const moveBase = () => (loop.git.push('main', { 'NOTICE.txt': 'New\n' }), complete());
  await using loop = await open(
    [inOneReply(reproduce, fix, write(workflow, 'on: pull_request\n')), carryOn(), moveBase],
    {
      [workflow]: 'on: push\n',
    },
  );
  expect((await loop.say('/goal Fix the cart\nMust not: change `schema.sql`')).reason).toBe('proven');
  expect(visible(loop)).toMatch(
    /Part of #1[^]*`schema.sql` matches no file[^]*an older base[^]*ci.yml` was left out[^]*\+on: pull_request/,
  );
  expect(loop.pull.body).not.toMatch(/Closes|Unchanged: .*schema/);
  expect(lastBrief(loop)).toMatch(/not in the commit[^]*\+on: pull_request/);

  const clone = scratchFolder();
  git(clone, ['clone', '--branch', BRANCH, loop.git.folder, '.']);
  git(clone, ['apply'], `${loop.git.read('refs/goals/1', 'left-out.patch')}\n`);
  git(clone, ['commit', '--all', '--message', 'Apply the patch']);
  git(clone, ['push']);
  loop.model.script = roles([complete()]);
  await loop.say('/goal also check that the workflow is right');
  expect(visible(loop)).toMatch(/Closes #1/);
  expect(visible(loop)).not.toContain('left out');
});

test('a submodule that the worker moves is committed, and what it changes inside one is named', async () => {
  await using loop = await open([], {}, { checks: 'true' });
  const [first, second] = ['1', '2'].map((text) => loop.git.push('lib', { 'a.txt': `${text}\n` }));
  const clone = scratchFolder();
  git(clone, ['clone', loop.git.folder, '.']);
  git(clone, ['config', '--file', '.gitmodules', 'submodule.lib.path', 'lib']);
  git(clone, ['update-index', '--add', '--cacheinfo', `160000,${first},lib`, '.gitmodules']);
  git(clone, ['commit', '--message', 'Add a submodule']);
  git(clone, ['tag', 'v2', second]);
  git(clone, ['push', '--tags', 'origin', 'main']);
  const move = 'git clone -q . lib && git -C lib checkout -q v2 && echo 3 > lib/a.txt';
  loop.model.script = roles([bash(move), complete()]);
  const outputs = await loop.say('/goal Fix the cart');
  expect([outputs.status, loop.git.git('rev-parse', `${BRANCH}:lib`)]).toEqual(['complete', second]);
  expect(visible(loop)).toMatch(/Part of #1[^]*`lib` was left out[^]*b\/lib\/a.txt[^]*-2\n\+3/);
});

describe('where nothing can be made to throw', () => {
  const shared = sharedGoal({ files: shop, inputs });
  const styles = testOf('styles', '[ -f src/a.html ]');

  test.each([
    [accept(), 'proven', "is the verifier's judgement"],
    [
      call('verdict', { decision: 'accept', reason: 'Fine.', witness_runs_change: false }),
      'checked',
      'did not find that `styles` runs',
    ],
  ])('the verifier is asked (%#)', async (verdict, reason, words) => {
    const { local, start } = shared;
    local.model.script = roles([], [verdict]);
    const goal = await local.claim(start, { 'src/a.html': '<a>', 'test/a.sh': styles });
    expect(goal.stop.reason).toBe(reason);
    expect(lastBrief(local)).toContain('witness_runs_change');
    expect(unfolded(pullBodyOf(goal))).toContain(words);
  });
});

test('a private dependency that the worker adds waits for approval, and no code of the worker sees the token', async () => {
  const token = 'madeUp-registry-token-1';
  const registry = await npmRegistry({ one: ['one', '1.0.0'], two: ['two', '2.0.0'] }, token);
  using _registry = { [Symbol.dispose]: () => registry.close() };
  const manifest = (dependencies, scripts) => JSON.stringify({ type: 'module', dependencies, scripts });
  const npmrc = `registry=${registry.url}/\naudit=false\npackage-lock=false\n${registry.url.slice(5)}/:_authToken=\${TOKEN}\n`;
  const wanted = manifest({ one: '1.0.0', two: '2.0.0' }, { postinstall: 'test -z "$TOKEN"' });
  using world = await World.create({
    script: roles([
      inOneReply(reproduce, fix, write('package.json', wanted)),
      complete(),
      bash('node_modules/.bin/two'),
      complete(),
    ]),
    files: {
      ...shop,
      'package.json': manifest({ one: '1.0.0' }),
      '.gitignore': 'node_modules',
      '.npmrc': npmrc,
      '.github/goal.yml': 'setup-env: [TOKEN]',
    },
    inputs: { ...inputs, setup: 'npm install' },
    speed: 4,
  });
  const options = { env: { TOKEN: token } };
  expect((await world.say('/goal Fix the cart', options)).outputs.reason).toBe('needs_dependency');
  expect(world.lastComment).toMatch(/\/goal approve[^]*The work changes `package\.json`/);
  expect((await world.say('/goal approve', options)).outputs.reason).toBe('proven');
  expect(JSON.stringify(world.model.requests)).not.toContain(token);
});

test('a protection that is given to an unfinished goal holds from then on', async () => {
  await using loop = await open([inOneReply(reproduce, fix), carryOn()], {}, { 'max-turns': '1' });
  expect((await loop.say('/goal Fix the cart')).reason).toBe('max_turns');
  loop.model.script = roles([bash('echo "# More." >> src/cart.sh'), complete()]);
  const outputs = await loop.say('/goal resume 2 turns\nProtect: `src/`');
  expect([outputs.reason, `${loop.git.read(BRANCH, 'src/cart.sh')}\n`]).toEqual(['proven', fixedCart]);
  expect(visible(loop)).toContain('+# More.');
});
