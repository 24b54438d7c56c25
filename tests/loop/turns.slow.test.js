import { example, fixBoth } from '../support/example.js';
import { accept, bash, blocked, carryOn, complete, reject, roles, write } from '../support/model/script.js';
import { World } from '../support/world.js';

test("a label starts a goal from the issue's text, on a default branch that is not main", async () => {
  const issue = { title: 'Fix ../the cart: "now"?*~^', body: null };
  const files = { ...example, 'AGENTS.md': 'Prices are in cents.', 'CLAUDE.md': 'Not this one.' };
  using world = await World.quick({ files, issue, defaultBranch: 'trunk', script: roles([fixBoth, complete()]) });
  const { outputs } = await world.run(world.hub.label(1, 'Goal'));
  expect(outputs).toMatchObject({ status: 'complete', branch: 'goal/1-fix-the-cart-now' });
  expect(world.pull.base).toBe('trunk');
  expect(world.model.requests[0].text).toContain('Prices are in cents.');
  expect(world.model.requests[0].text).not.toContain('Not this one.');
});

test('follow reads a file with a BOM and CRLF, and protects it', async () => {
  const plan = '\ufeff# Cart\r\n\r\n## Done when\r\n\r\n- `node --test` exits 0\r\n';
  using world = await World.create({
    files: { ...example, 'docs/plan.md': plan },
    script: roles([fixBoth, write('docs/plan.md', 'Nothing.'), complete()]),
  });
  const { outputs } = await world.say('/goal follow docs/plan.md');
  expect(outputs.status).toBe('complete');
  expect(world.goal().work.plan.checks).toEqual([{ command: 'npm test', kind: 'test' }, { command: 'node --test' }]);
  expect(world.git.git('diff', '--name-only', 'main', outputs.branch)).toBe('src/cart.js');
  expect(world.lastComment).toContain('Changes to protected paths were undone: `docs/plan.md`');
});

test("a rejection is the next turn's input", async () => {
  const verifier = [bash('cat src/cart.js'), reject('The README does not mention it.'), accept()];
  using world = await World.quick({
    script: roles([fixBoth, complete(), write('README.md', 'Cart\n'), complete()], verifier),
  });
  const { outputs } = await world.say('/goal Fix the cart and document it');
  expect(outputs).toMatchObject({ status: 'complete', turns: '2' });
  expect(world.model.requestsBy('verifier')[1].last).toContain('item.quantity');
  expect(world.model.requestsBy('worker')[2].last).toContain(
    'rejected by the verifier: The README does not mention it.',
  );
});

test('an accepted blocked asks once, spends nothing more, and carries on with the answer', async () => {
  const worker = [blocked('Too hard.'), blocked('Should a discount round up or down?'), fixBoth, complete()];
  using world = await World.quick({ script: roles(worker, [reject('Hard is not blocked.'), accept()]) });
  const job = await world.say('/goal Fix the cart');
  expect(job).toMatchObject({ exitCode: 0, outputs: { status: 'blocked', reason: 'worker_blocked', turns: '2' } });
  expect(world.lastComment).toContain('> Should a discount round up or down?');

  const [calls, comments] = [world.model.requests.length, world.hub.comments.length];
  await world.run(world.hub.schedule());
  expect([world.model.requests.length, world.hub.comments.length, world.hub.dispatches]).toEqual([calls, comments, []]);

  expect((await world.say('/goal resume Round down.')).outputs.status).toBe('complete');
  expect(world.model.requests[calls].last).toContain('Round down.');
});

test('a verifier that gives no verdict pauses the goal, and resume asks only the verifier again', async () => {
  const verifier = [{ text: 'Fine.' }, { text: 'Fine.' }, { text: 'Fine.' }, accept()];
  using world = await World.quick({ script: roles([fixBoth, complete()], verifier) });
  expect((await world.say('/goal Fix the cart')).outputs).toMatchObject({
    status: 'paused',
    reason: 'verifier_failed',
  });
  expect(world.pull.draft).toBe(true);
  expect((await world.say('/goal resume')).outputs).toMatchObject({ status: 'complete', turns: '1' });
  expect(world.model.requestsBy('worker')).toHaveLength(2);
});

test('an audit with no checks and no diff reports its findings, says who judged, and opens nothing', async () => {
  using world = await World.create({
    files: { 'notes.txt': 'x' },
    script: roles([complete('No secret is committed.')]),
  });
  const { outputs } = await world.say('/goal Audit the repository for secrets');
  expect(outputs).toMatchObject({ status: 'complete', branch: '', 'pull-request': '' });
  expect(world.git.branches()).toEqual(['main']);
  for (const report of [world.card, world.lastComment]) {
    expect(report).toContain('No secret is committed.');
    expect(report).toContain('the verifier judges alone');
  }
});

test('the worker may use git as it likes: the tree is what gets committed', async () => {
  const tangle = bash(
    'git checkout -qb mine && git commit -qam mine && git reset -q --soft HEAD~ && git stash -q && git stash pop -q && rm -rf .git',
  );
  using world = await World.quick({
    script: roles([fixBoth, tangle, carryOn(), bash('git log --format=%s'), complete()]),
  });
  const { outputs } = await world.say('/goal Fix the cart');
  expect(outputs.status).toBe('complete');
  expect(world.git.branches()).toEqual([outputs.branch, 'main']);
  expect(world.model.requestsBy('worker')[4].last).toBe('More to do\nA change by a maintainer');
});

test('goal.yml changes the command, the branch, the base and the comments', async () => {
  const settings =
    'command: /Task\nbranch-prefix: bot/\nbase: develop\ncomments: card\nchecks: node --test\nmax-turns: 7\n';
  using world = await World.create({
    files: { ...example, '.github/goal.yml': settings },
    script: roles([fixBoth, complete()]),
    inputs: { 'max-turns': '4' },
  });
  world.git.push('develop', { 'extra.txt': 'x' }, { onto: world.base });
  expect((await world.say('/goal Fix the cart')).outputs.status).toBe('none');
  expect((await world.say('/task Fix the cart')).outputs).toMatchObject({
    status: 'complete',
    branch: 'bot/1-fix-the-cart',
  });
  expect(world.pull.base).toBe('develop');
  expect(world.posted()).toEqual([world.card]);
  expect(world.card).toContain('**1** of 4');
});

test("what the checks generate stays out of the commits, and the worker's new files stay in", async () => {
  const checks = 'test ! -f one.txt || touch report.out; test -f two.txt';
  using world = await World.create({
    script: roles([write('one.txt', 'x'), carryOn(), bash('touch report.out two.txt'), complete()]),
    inputs: { checks },
  });
  const { outputs } = await world.say('/goal Add two files');
  expect(world.git.git('diff', '--name-only', 'main', outputs.branch)).toBe('one.txt\ntwo.txt');
  expect(world.model.requests[2].last).toContain('the checks generate `report.out`');
});

test('a comment made during the proof reaches the worker before the goal may end', async () => {
  using world = await World.quick({ speed: 5 });
  const interject = () => world.hub.comment(1, 'Add a note too.') && accept();
  world.model.script = roles([fixBoth, complete(), write('README.md', 'Cart\n'), complete()], [interject, accept()]);
  expect((await world.say('/goal Fix the cart')).outputs).toMatchObject({ status: 'complete', turns: '2' });
  expect(world.model.requestsBy('worker')[2].last).toContain('Add a note too.');
});
