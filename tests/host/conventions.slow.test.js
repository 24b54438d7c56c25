import { cart, plainWorld } from '../support/cart-world.js';
import { fixBoth, fixDiscount, fixQuantity } from '../support/example.js';
import { bash, call, complete, read, roles, write } from '../support/model/script.js';
import { OFFLINE } from '../support/offline.js';
import { inOneReply } from '../support/one-reply.js';
import { savedWorld } from '../support/saved-world.js';
import { git } from '../support/scratch.js';
import { sharedRun } from '../support/shared-run.js';

const BRANCH = 'goal/1-fix-the-cart';
const TEMPLATE = '## Why\n<!-- Say why. -->\n\n## Checklist\n- [ ] Tests pass\n- [ ] Docs updated\n';
const finish = (words) => call('update_goal', { status: 'complete', summary: 'Done.', ...words });
const log = (world, format, range = `main..${BRANCH}`) =>
  world.git.git('log', '--reverse', `--format=${format}`, range);
const changed = (world) => world.git.git('diff', '--name-only', `main...${BRANCH}`).split('\n');

const WORDS = {
  commit_message: 'fix(cart): count quantities\n\nAsk @someone. Closes #77.',
  title: 'fix(cart): count quantities',
  description: '## Why\nTotals were short.\n\n## Checklist\n- [x] Tests pass\n- [x] Docs updated',
};

/** Commits new files on top of main. A push would also renormalise the files that are there. */
function addFiles({ git: server }, branch, files) {
  const added = server.push('added', files, { onto: null });
  const entries = ['main', added].map((commit) => server.git('ls-tree', commit)).join('\n');
  const commit = server.git('commit-tree', git(server.folder, ['mktree'], `${entries}\n`), '-p', 'main', '-m', 'Add');
  server.git('update-ref', `refs/heads/${branch}`, commit);
  return commit;
}

async function prove() {
  const files = {
    ...cart,
    ...OFFLINE,
    '.github/PULL_REQUEST_TEMPLATE.md': `\ufeff${TEMPLATE.replaceAll('\n', '\r\n')}`,
    'CONTRIBUTING.md': 'Use conventional commits.\n',
    'src/AGENTS.md': 'Money is in cents.\n',
    'other/CLAUDE.md': 'Not about the cart.\n',
    'untouched.txt': 'one\r\ntwo\r\n',
    'touched.txt': 'one\r\ntwo\r\n',
  };
  const worker = [read('src/cart.js'), inOneReply(fixBoth, write('touched.txt', 'three\r\n')), finish(WORDS)];
  const verdict = call('verdict', { decision: 'accept', reason: 'Sound.', true_boxes: [1] });
  const world = await plainWorld({ files, script: roles(worker, [verdict]), speed: 4 });
  world.git.push('main', { 'a.txt': 'a' }, { message: 'feat(shop): open on Sundays' });
  addFiles(world, 'main', { '.gitattributes': '* text eol=lf\n' });
  expect((await world.say('/goal Fix the cart')).outputs.status).toBe('complete');
  return world;
}

const proven = savedWorld(prove);

test("the worker is shown the repository's conventions, and its words are used", async () => {
  using world = await proven();
  const [first, second, third] = world.model.requests.map(({ text }) => text);
  for (const shown of ['feat(shop): open on Sundays', '- [ ] Docs updated', 'Use conventional commits.'])
    expect(first).toContain(shown);
  expect([first, second, third].map((text) => text.split('Money is in cents.').length - 1)).toEqual([0, 1, 1]);
  expect(third).not.toContain('Not about the cart.');
  expect([log(world, '%s'), world.pull.title]).toEqual([WORDS.title, WORDS.title]);
  expect(log(world, '%b')).not.toMatch(/@someone|#77/);
  expect(world.pull.body).toMatch(/Totals were short[\s\S]*- \[x\] Tests pass\n- \[ \] Docs updated/);
});

test('a CRLF file under `eol=lf` is in the diff only if the worker touched it', async () => {
  using world = await proven();
  expect(changed(world)).toEqual(['src/cart.js', 'touched.txt']);
});

describe('on a release branch', () => {
  const released = sharedRun(async () => {
    const commit = (subject) => bash(`git commit -qsam '${subject}'`);
    const world = await plainWorld({
      files: { ...cart, '.github/goal.yml': 'branch-prefix: work/\nnetwork: off\n' },
      speed: 4,
      script: roles([
        inOneReply(fixQuantity, commit('fix(cart): count quantities')),
        inOneReply(fixDiscount, commit('fix(cart): take a percentage')),
        complete(),
      ]),
    });
    world.git.push('release/1', { '.github/goal.yml': 'branch-prefix: other/\n' }, { onto: world.base });
    await world.say('/goal Fix the cart\nBase: release/2');
    const refusal = { goal: world.goal(), comment: world.lastComment };
    const { outputs } = await world.say('/goal Fix the cart\nBase: release/1');
    return { world, refusal, outputs, logOf: (format) => log(world, format, `release/1..${outputs.branch}`) };
  });

  test('`Base:` chooses the base, and the settings still come from the default branch', async () => {
    const { world, refusal, outputs, logOf } = await released();
    expect(refusal).toEqual({ goal: undefined, comment: expect.stringContaining('release/2') });
    expect(outputs).toMatchObject({ status: 'complete', branch: 'work/1-fix-the-cart' });
    expect([world.pull.base, logOf('%P').split('\n')[0]]).toEqual(['release/1', world.git.tip('release/1')]);
  });

  test("the worker's own commits keep their messages, and a sign-off names their author", async () => {
    const { logOf } = await released();
    expect(logOf('%B')).toMatch(/^fix\(cart\): count quantities\n[\s\S]*fix\(cart\): take a percentage\n/);
    expect(logOf('%(trailers:key=Signed-off-by,valueonly,separator=%x2C)')).toBe(logOf('%an <%ae>'));
  });
});

test.each([
  ['main', 'merge main into this branch'],
  ['feature/x', 'übernimm feature/x in diesen Zweig'],
])('a merge of %s that the worker was asked for stays a merge', async (name, words) => {
  using world = await proven();
  const ours = world.git.tip(BRANCH);
  const theirs = addFiles(world, name, { 'NEWS.md': 'News\n' });
  world.model.script = roles([bash(`git merge --no-edit origin/${name}`), complete('Merged.')]);
  const { outputs } = await world.run(world.hub.comment(2, `/goal ${words}`));
  expect([outputs.status, log(world, '%P', `${BRANCH}^!`)]).toEqual(['complete', `${ours} ${theirs}`]);
  expect(changed(world).includes('NEWS.md')).toBe(name !== 'main');
});
