import { existsSync } from 'node:fs';
import { bareWorld } from '../support/bare-world.js';
import { example, fixBoth } from '../support/example.js';
import { localLoop } from '../support/local-loop.js';
import { accept, bash, blocked, carryOn, complete, reject, roles, write } from '../support/model/script.js';
import { inOneReply } from '../support/one-reply.js';
import { sharedRun } from '../support/shared-run.js';
import { World } from '../support/world.js';

describe('in a goal of two turns, on a default branch that is not main,', () => {
  const finished = sharedRun(async () => {
    const tangle = bash(
      'git checkout -qb mine && git commit -qam mine && git reset -q --soft HEAD~ && git stash -q && git stash pop -q && rm -rf .git',
    );
    const turns = [
      [inOneReply(fixBoth, write('one.txt', 'x'), tangle), carryOn()],
      [bash('git log --format=%s; touch report.out two.txt'), complete()],
    ];
    const world = await World.create({
      files: {
        ...example,
        'AGENTS.md': 'Prices are in cents.',
        'CLAUDE.md': '@docs/rules.md',
        'docs/rules.md': 'Use tabs.',
      },
      issue: { title: 'Fix ../the cart: "now"?*~^', body: null },
      defaultBranch: 'trunk',
      script: roles(turns.flat()),
      inputs: { checks: 'test ! -f one.txt || touch report.out; test -f two.txt' },
    });
    const { outputs } = await world.run(world.hub.label(1, 'Goal'));
    return { world, outputs, changed: world.git.git('diff', '--name-only', 'trunk', outputs.branch).split('\n') };
  });

  test("a label starts it from the issue's text", async () => {
    const { world, outputs } = await finished();
    expect(outputs).toMatchObject({ status: 'complete', branch: 'goal/1-fix-the-cart-now' });
    expect(world.pull.base).toBe('trunk');
    expect(world.model.requests[0].text).toContain('Prices are in cents.');
    expect(world.model.requests[0].text).toContain('Use tabs.');
  });

  test('the worker may use git as it likes: the tree is what gets committed', async () => {
    const { world, outputs, changed } = await finished();
    expect(changed).toContain('src/cart.js');
    expect(world.git.branches()).toEqual([outputs.branch, 'trunk']);
    expect(world.model.requests[3].last).toBe('More to do\nA change by a maintainer');
  });

  test("what the checks generate stays out of the commits, and the worker's new files stay in", async () => {
    const { world, changed } = await finished();
    expect(changed).toEqual(['one.txt', 'src/cart.js', 'two.txt']);
    expect(world.model.requests[2].last).toContain('the checks generate `report.out`');
  });
});

test('follow reads a file with a BOM and CRLF, and protects it', async () => {
  const plan = '\ufeff# Cart\r\n\r\n## Done when\r\n\r\n- `grep -q item.quantity src/cart.js` exits 0\r\n';
  await using loop = await localLoop({
    files: {
      ...example,
      'package.json': null,
      Makefile: 'test:\n\t@true\n.PHONY: test\n',
      'docs/plan.md': plan,
    },
    script: roles([fixBoth, write('docs/plan.md', 'Nothing.'), complete()]),
    inputs: { checks: '' },
  });
  const outputs = await loop.say('/goal follow docs/plan.md');
  expect(outputs.status).toBe('complete');
  expect(loop.goal().work.plan.checks).toEqual([
    { command: 'make test', kind: 'test' },
    { command: 'grep -q item.quantity src/cart.js' },
  ]);
  expect(loop.git.git('diff', '--name-only', 'main', outputs.branch)).toBe('src/cart.js');
  expect(loop.lastComment).toContain('Changes to protected paths were undone: `docs/plan.md`');
});

test("a rejection is the next turn's input, and so is a comment made during the proof", async () => {
  await using loop = await localLoop();
  const interject = () => (loop.comment('Add a note too.'), accept());
  loop.model.script = roles(
    [fixBoth, complete(), write('README.md', 'Cart\n'), complete(), write('NOTE.md', 'Note\n'), complete()],
    [bash('cat src/cart.js'), reject('The README does not mention it.'), interject, accept()],
  );
  const outputs = await loop.say('/goal Fix the cart and document it');
  expect(outputs).toMatchObject({ status: 'complete', turns: 3 });
  expect(loop.model.requestsBy('verifier')[1].last).toContain('item.quantity');
  const told = loop.model.requestsBy('worker').map(({ last }) => last);
  expect(told[2]).toContain('rejected by the verifier: The README does not mention it.');
  expect(told[4]).toContain('Add a note too.');
});

test('blocked is judged with the conditions of `Stop if`, asks once, spends nothing more, and carries on with the answer', async () => {
  const worker = [blocked('Too hard.'), blocked('Should a discount round up or down?'), fixBoth, complete()];
  using world = await bareWorld({ script: roles(worker, [reject('Hard is not blocked.'), accept()]) });
  const job = await world.say('/goal Fix the cart\nStop if:\n- the schema has to change');
  expect(job).toMatchObject({ exitCode: 0, outputs: { status: 'blocked', reason: 'worker_blocked', turns: '2' } });
  expect(world.lastComment).toContain('> Should a discount round up or down?');
  expect(world.model.requests[0].text).toContain('stop and report blocked:\n- the schema has to change');
  expect(world.model.requestsBy('verifier')[0].text).toMatch(/conditions for stopping.*\n- the schema has to change/);
  expect(world.card).toContain('**Stops as blocked if:** the schema has to change');

  const [calls, comments] = [world.model.requests.length, world.hub.comments.length];
  await world.run(world.hub.schedule());
  expect([world.model.requests.length, world.hub.comments.length, world.hub.dispatches]).toEqual([calls, comments, []]);

  expect((await world.say('/goal resume Round down.')).outputs.status).toBe('complete');
  expect(world.model.requests[calls].last).toContain('Round down.');
});

test('an audit with no checks and no diff reports its findings, says who judged, and opens nothing', async () => {
  using world = await bareWorld({
    files: { 'notes.txt': 'x' },
    inputs: { checks: '' },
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

test('goal.yml changes the command, the branch, the base, the comments and the transcript', async () => {
  const settings =
    'command: /Task\nbranch-prefix: bot/\nbase: develop\ncomments: card\nchecks: grep -q item.quantity src/cart.js\nmax-turns: 7\ntranscript: Off\n';
  using world = await bareWorld({
    files: { ...example, '.github/goal.yml': settings },
    script: roles([fixBoth, complete()]),
    inputs: { checks: '', 'max-turns': '4' },
  });
  world.git.push('develop', { 'extra.txt': 'x' }, { onto: world.base });
  expect((await world.say('/goal Fix the cart')).outputs.status).toBe('none');
  const { outputs, folder } = await world.say('/task Fix the cart');
  expect(outputs).toMatchObject({ status: 'complete', branch: 'bot/1-fix-the-cart' });
  expect(world.pull.base).toBe('develop');
  expect(world.posted()).toEqual([world.card]);
  expect(world.card).toContain('**1** of 4');
  expect([outputs.transcript, existsSync(`${folder}/temp/transcripts`)]).toEqual([undefined, false]);
  expect(world.card).not.toContain('Transcript');
});
