import { GitHubHost } from '../../src/host/github/github-host.ts';
import { example, fixBoth, fixDiscount, fixQuantity } from '../support/example.js';
import { people } from '../support/github/hub.js';
import { botIn } from '../support/inbox.js';
import { bash, call, complete, read, roles, write } from '../support/model/script.js';
import { savedWorld } from '../support/saved-world.js';
import { git } from '../support/scratch.js';
import { World } from '../support/world.js';

const BRANCH = 'goal/1-fix-the-cart';
const TEMPLATE = '## Why\n<!-- Say why. -->\n\n## Checklist\n- [ ] Tests pass\n- [ ] Docs updated\n';
const finish = (words) => call('update_goal', { status: 'complete', summary: 'Done.', ...words });
const log = (world, format, range = `main..${BRANCH}`) =>
  world.git.git('log', '--reverse', `--format=${format}`, range);
const changed = (world) => world.git.git('diff', '--name-only', `main...${BRANCH}`).split('\n');

test("the worker is shown the repository's conventions, and its words are used", async () => {
  const words = {
    commit_message: 'fix(cart): count quantities\n\nAsk @someone. Closes #77.',
    title: 'fix(cart): count quantities',
    description: '## Why\nTotals were short.\n\n## Checklist\n- [x] Tests pass\n- [x] Docs updated',
  };
  const verdict = call('verdict', { decision: 'accept', reason: 'Sound.', true_boxes: [1] });
  const files = {
    ...example,
    '.github/PULL_REQUEST_TEMPLATE.md': `\ufeff${TEMPLATE.replaceAll('\n', '\r\n')}`,
    'CONTRIBUTING.md': 'Use conventional commits.\n',
    'src/AGENTS.md': 'Money is in cents.\n',
    'other/CLAUDE.md': 'Not about the cart.\n',
  };
  using world = await World.quick({ files, script: roles([read('src/cart.js'), fixBoth, finish(words)], [verdict]) });
  world.git.push('main', { 'a.txt': 'a' }, { message: 'feat(shop): open on Sundays' });
  expect((await world.say('/goal Fix the cart')).outputs.status).toBe('complete');

  const [first, second, third] = world.model.requests.map(({ text }) => text);
  for (const shown of ['feat(shop): open on Sundays', '- [ ] Docs updated', 'Use conventional commits.'])
    expect(first).toContain(shown);
  expect([first, second, third].map((text) => text.split('Money is in cents.').length - 1)).toEqual([0, 1, 1]);
  expect(third).not.toContain('Not about the cart.');
  expect([log(world, '%s'), world.pull.title]).toEqual([words.title, words.title]);
  expect(log(world, '%b')).not.toMatch(/@someone|#77/);
  expect(world.pull.body).toMatch(/Totals were short[\s\S]*- \[x\] Tests pass\n- \[ \] Docs updated/);
});

test("the worker's own commits keep their messages, and a sign-off names their author", async () => {
  const commit = (subject) => bash(`git commit -qsam '${subject}'`);
  const script = roles([
    fixQuantity,
    commit('fix(cart): count quantities'),
    fixDiscount,
    commit('fix(cart): take a percentage'),
    complete(),
  ]);
  using world = await World.quick({ script });
  await world.say('/goal Fix the cart');
  expect(log(world, '%B')).toMatch(/^fix\(cart\): count quantities\n[\s\S]*fix\(cart\): take a percentage\n/);
  expect(log(world, '%(trailers:key=Signed-off-by,valueonly,separator=%x2C)')).toBe(log(world, '%an <%ae>'));
});

test('the setting has GitHub sign commits, where no rule asks for it', async () => {
  using world = await World.quick();
  const signer = (file) => new GitHubHost(botIn(world, file)).signer({ base: 'main' });
  expect(await signer()).toBeUndefined();
  const sign = await signer('sign-commits: true');
  const { id } = await sign(world.git.git('rev-parse', 'main^{tree}'), [world.base], 'Work');
  expect(world.git.git('cat-file', 'commit', id)).toContain('gpgsig');
});

test("by the base's rules, the commit that is proven is the one that GitHub signed", async () => {
  const files = { ...example, '.github/goal.yml': 'sign-off: true' };
  using world = await World.quick({ script: roles([fixBoth, complete()]), files });
  world.hub.rules = { main: ['required_signatures'] };
  const { outputs } = await world.say('/goal Fix the cart');
  const signed = world.git.tip(BRANCH);
  expect([outputs.commit, world.goal().proof.commit, world.hub.statuses.at(-1).sha]).toEqual([signed, signed, signed]);
  expect(world.git.git('cat-file', 'commit', signed)).toContain('gpgsig');
  expect(log(world, '%(trailers:key=Signed-off-by,valueonly,separator=%x2C)')).toBe(log(world, '%an <%ae>'));
  expect(world.git.git('for-each-ref', '--format=%(refname)')).not.toContain('unsigned');
});

test("with a person's token, which GitHub does not sign for, the goal stops and keeps its work", async () => {
  const files = { ...example, '.github/goal.yml': 'sign-commits: true' };
  using world = await World.quick({ script: roles([fixBoth, complete()]), files });
  world.hub.identity = people.maintainer;
  expect((await world.say('/goal Fix the cart')).outputs.reason).toBe('invalid_settings');
  expect(world.git.tip(BRANCH)).toBeUndefined();

  world.model.script = roles([complete()]);
  world.git.push('main', { '.github/goal.yml': 'sign-commits: false' });
  const { outputs } = await world.say('/goal resume');
  expect([outputs.status, changed(world)]).toEqual(['complete', ['src/cart.js']]);
});

test('`Base:` chooses the base, and the settings still come from the default branch', async () => {
  const files = { ...example, '.github/goal.yml': 'branch-prefix: work/\n' };
  using world = await World.quick({ files, script: roles([fixBoth, complete()]) });
  const release = world.git.push('release/1', { '.github/goal.yml': 'branch-prefix: other/\n' }, { onto: world.base });
  await world.say('/goal Fix the cart\nBase: release/2');
  expect([world.goal(), world.lastComment]).toEqual([undefined, expect.stringContaining('release/2')]);

  const { outputs } = await world.say('/goal Fix the cart\nBase: release/1');
  expect(outputs).toMatchObject({ status: 'complete', branch: 'work/1-fix-the-cart' });
  expect([world.pull.base, log(world, '%P', `release/1..${outputs.branch}`)]).toEqual(['release/1', release]);
});

const proven = savedWorld(async () => {
  const world = await World.quick({ script: roles([fixBoth, complete()]) });
  await world.say('/goal Fix the cart');
  return world;
});

test.each(['main', 'feature/x'])('a merge of %s that the worker was asked for stays a merge', async (name) => {
  using world = await proven();
  const [ours, theirs] = [world.git.tip(BRANCH), world.git.push(name, { 'NEWS.md': 'News\n' }, { onto: world.base })];
  world.model.script = roles([bash(`git merge --no-edit origin/${name}`), complete('Merged.')]);
  const { outputs } = await world.run(world.hub.comment(2, `/goal merge ${name} into this branch`));
  expect([outputs.status, log(world, '%P', `${BRANCH}^!`)]).toEqual(['complete', `${ours} ${theirs}`]);
  expect(changed(world).includes('NEWS.md')).toBe(name !== 'main');
});

test('a CRLF file under `eol=lf` is in the diff only if the worker touched it', async () => {
  const files = { ...example, 'a.txt': 'one\r\ntwo\r\n', 'b.txt': 'one\r\ntwo\r\n' };
  using world = await World.quick({ files, script: roles([fixBoth, write('b.txt', 'three\r\n'), complete()]) });
  const attributes = world.git.push('attributes', { '.gitattributes': '* text eol=lf\n' }, { onto: null });
  const entries = [world.base, attributes].map((commit) => world.git.git('ls-tree', commit)).join('\n');
  const commit = world.git.git(
    'commit-tree',
    git(world.git.folder, ['mktree'], `${entries}\n`),
    '-p',
    world.base,
    '-m',
    'Use LF',
  );
  world.git.git('update-ref', 'refs/heads/main', commit);
  await world.say('/goal Fix the cart');
  expect(changed(world)).toEqual(['b.txt', 'src/cart.js']);
});
