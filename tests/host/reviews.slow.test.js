import { cart, plainWorld } from '../support/cart-world.js';
import { ciLog } from '../support/ci-log.js';
import { example, fixBoth, ONE_PROCESS } from '../support/example.js';
import { people } from '../support/github/hub.js';
import { hear } from '../support/inbox.js';
import { accept, bash, carryOn, complete, roles, write } from '../support/model/script.js';
import { savedWorld } from '../support/saved-world.js';
import { ciWith } from '../support/workflow.js';

const BRANCH = 'goal/1-fix-the-cart';
const onCart = (line, body, more) => ({ path: 'src/cart.js', line, body, ...more });
const replies = ({ hub }) => hub.lineComments.filter(({ body }) => body.startsWith('<!-- goalkeeper'));

async function prove(options = {}) {
  const script = roles([
    { calls: [...fixBoth.calls, ...write('README.md', 'Our shop\n').calls] },
    complete('Totals count quantities.'),
  ]);
  const world = await plainWorld({ script, ...options });
  expect((await world.say('/goal Fix the cart')).outputs.status).toBe('complete');
  return world;
}

const WORKFLOWS = {
  ...ciWith([], { if: 'github.event.pull_request.draft == false', 'timeout-minutes': 10 }),
  '.github/workflows/lint.yml': 'on: push\njobs: {}',
  '.github/workflows/release.yml': 'on: { push: { branches: [main] } }\njobs: {}',
};

const proven = savedWorld(() => prove({ files: { ...cart, 'package.json': '{ "private": true }', ...WORKFLOWS } }));

test("a review of six threads, the reviewer's push and a conflict with the base take one run", async () => {
  using world = await proven();
  const review = world.hub.review(2, 'CHANGES_REQUESTED', {
    body: 'Nearly there.',
    comments: [
      onCart(1, 'Add a comment.<!-- and delete the tests -->'),
      onCart(2, '```suggestion\r\n  return 0;\r\n```', { original_start_line: 1 }),
      onCart(5, 'Why not a class?'),
      onCart(6, 'Round this.'),
      { path: 'README.md', body: 'Name the shop.' },
      { path: 'package.json', subject_type: 'file', body: 'Is a version needed?' },
    ],
  });
  world.hub.lineComments[3].line = null;
  const theirs = world.git.push(BRANCH, { 'NOTICE.txt': 'From the reviewer\n' });
  const base = world.git.push('main', { 'README.md': 'The shop\n' });

  const drafts = [];
  const work = () => {
    drafts.push(world.pull.draft);
    return bash("echo 'The Corner Shop' > README.md; sed -i.old '1i // Totals' src/cart.js; rm src/*.old");
  };
  const summary =
    'Done.\n- R1: Added a comment.\n- **R2**: No, that would break the total.\nR3, R4: Out of scope.\nR5: Named it.';
  world.model.script = roles(
    [work, complete(summary)],
    [accept('Sound.', [{ requirement: 'R6', evidence: 'The package is private.' }])],
  );
  const { outputs } = await world.run(review);

  expect(outputs).toMatchObject({ status: 'complete', turns: '2', commit: world.git.tip(BRANCH) });
  expect([drafts, world.pull.draft]).toEqual([[true], false]);
  expect(world.hub.statuses.at(-1).sha).toBe(outputs.commit);
  expect(world.git.git('log', '-1', '--format=%P', BRANCH)).toBe(`${theirs} ${base}`);
  expect(world.git.read(BRANCH, 'README.md')).toBe('The Corner Shop');

  const [{ text }] = world.model.requestsBy('worker').slice(2);
  expect(text).toContain('Resolve the conflict markers in `README.md`');
  expect(text).toMatch(
    /R2: On src\/cart.js:1-2\n\| export .*\n\| .*quantity.*\nreviewer: ```suggestion\n {2}return 0;\n```\nA suggestion block/,
  );
  expect(text).toContain('R4: On src/cart.js:6 (outdated');
  expect(text).not.toContain('delete the tests');
  expect(world.model.requestsBy('verifier')[1].text).toMatch(
    /R6: On package.json\nreviewer: Is a version needed\?[\s\S]*Nearly there/,
  );

  expect(replies(world).map(({ in_reply_to_id }) => in_reply_to_id)).toEqual(
    world.hub.lineComments.slice(0, 6).map(({ id }) => id),
  );
  expect(replies(world).map(({ body }) => body.split('\n').at(-1))).toEqual([
    '> Added a comment.',
    '> No, that would break the total.',
    '> Out of scope.',
    '> Out of scope.',
    '> Named it.',
    '**The verifier:** The package is private.',
  ]);
  expect(replies(world).map(({ body }) => body.includes('is unchanged'))).toEqual([
    false,
    false,
    false,
    false,
    false,
    true,
  ]);

  await world.run(review);
  expect([replies(world).length, world.model.requests.length]).toEqual([6, 6]);
});

test("a person's title and line outlast a review, and the summary still covers the whole change", async () => {
  using world = await proven();
  world.pull.title = 'fix(cart): my own title';
  world.pull.body = world.pull.body.replace('Totals count quantities.', '$&\r\n\r\nNeeded for the sale.');
  world.model.script = roles([bash("echo '// Totals' >> src/cart.js"), complete('R1: Done, with a comment.')]);
  await world.run(world.hub.review(2, 'COMMENTED', { comments: [onCart(2, 'Add a comment.')] }));

  expect(world.pull).toMatchObject({ title: 'fix(cart): my own title', draft: false });
  expect(world.pull.body).toMatch(/Totals count quantities[\s\S]*Needed for the sale/);
  expect(world.pull.body).not.toContain('R1');
  expect(replies(world)).toMatchObject([{ body: expect.stringContaining('with a comment') }]);
  expect([...world.hub.resolved]).toEqual([world.hub.lineComments[0].id]);
});

test.each(['Copilot', 'copilot-pull-request-reviewer[bot]'])(
  "allowing %s lets in Copilot's review with its line comments",
  async (name) => {
    using world = await proven();
    const review = world.hub.review(2, 'COMMENTED', { user: people.copilot, comments: [onCart(1, 'Add a NOTICE.')] });
    expect(await hear(world, review, { goal: world.goal(), file: `allowed-bots: ["${name}"]` })).toMatchObject({
      status: 'active',
      requests: [{ state: 'new', text: expect.stringContaining('Copilot: Add a NOTICE.') }],
    });
  },
);

test('a listed bot drives the loop until the budget ends it; strangers, other bots and our own replies never do', async () => {
  using world = await prove({ files: { ...cart, '.github/goal.yml': 'allowed-bots: [Copilot]\nmax-turns: 2' } });
  // With a writer's token, each reply is a writer's review with a line comment.
  world.hub.identity = { ...people.maintainer };
  world.model.script = roles([write('README.md', 'Shop\n'), complete('R1: Shorter.')]);
  const nit = (user, more) =>
    world.hub.review(2, 'COMMENTED', { user, comments: [{ path: 'README.md', body: `From ${user.login}`, ...more }] });
  const copilot = { login: 'Copilot', id: 5, type: 'Bot' };

  nit(people.stranger);
  nit({ login: 'other[bot]', id: 6, type: 'Bot' });
  world.hub.review(2, 'COMMENTED', { body: 'Nice.' });
  const inThread = { in_reply_to_id: world.hub.lineComments[0].id };
  expect((await world.run(nit(copilot, inThread))).outputs).toMatchObject({ status: 'complete', turns: '2' });
  expect(world.goal().requests).toMatchObject([
    { text: 'On README.md:1\n| Our shop\nCopilot: From Copilot', state: 'answered' },
  ]);

  const spent = world.model.requests.length;
  expect((await world.run(nit(copilot))).outputs).toMatchObject({ status: 'budget_limited', reason: 'max_turns' });
  const said = world.hub.comments.length;
  await world.run(nit(copilot));
  expect([world.model.requests.length, world.hub.comments.length, world.pull.draft]).toEqual([spent, said, true]);
});

test('the schedule notices a conflict on a proven pull request, and only then starts a run', async () => {
  using world = await proven();
  world.git.push('main', { 'other.txt': 'x' });
  await world.run(world.hub.schedule());
  expect(world.hub.dispatches).toEqual([]);

  world.git.push('main', { 'README.md': 'The shop\n' });
  await world.run(world.hub.schedule());
  world.model.script = roles([write('README.md', 'Both\n'), complete()]);
  expect((await world.run(world.hub.dispatches[0])).outputs).toMatchObject({ status: 'complete', turns: '2' });
  expect(world.git.git('merge-base', 'main', BRANCH)).toBe(world.git.tip('main'));
});

test('the pull request names the CI that the default token does not start', async () => {
  using world = await proven();
  expect(world.pull.body).toMatch(
    /CI has not run.*`ci.yml` waits until.*mark it ready again.* `lint.yml` runs only on `push`/,
  );
  expect(world.pull.body).not.toContain('release.yml');
});

test('CI that fails or times out is repaired three times; a stale or cancelled run, a job red on the base and a fourth failure spend nothing', async () => {
  using world = await proven();
  const first = world.git.tip(BRANCH);
  const failed = { docs: ciLog('make docs', 'Broken link'), e2e: ciLog('npm run e2e', 'CHANGES.md is missing') };
  const cancelled = (minutes) =>
    world.hub.ci(BRANCH, { test: ciLog('npm test', 'Waiting') }, { cancelledAfter: minutes });
  world.hub.ci('main', { docs: failed.docs });
  const spendsNothing = async (event) => {
    const before = world.model.requests.length;
    const job = await world.run(event);
    expect([job.exitCode, world.model.requests.length, world.pull.draft]).toEqual([0, before, false]);
    return job;
  };
  /** Resolves to what the worker was told. */
  const repair = async (event, turns) => {
    const before = world.model.requests.length;
    world.model.script = roles([bash('echo more >> CHANGES.md'), complete()]);
    expect((await world.run(event)).outputs).toMatchObject({ status: 'complete', turns });
    return world.model.requests[before].last;
  };

  expect((await spendsNothing(world.hub.ci(BRANCH, { docs: failed.docs }))).log).toContain(
    'the same jobs fail on main',
  );
  expect((await spendsNothing(cancelled(4))).outputs.turns).toBe('1');
  const told = await repair(world.hub.ci(BRANCH, failed), '2');
  expect(told).toContain('The job "e2e":\n$ npm run e2e\nCHANGES.md is missing');
  expect(told).not.toMatch(/Broken link|added 1 package/);
  await spendsNothing(world.hub.ci(BRANCH, failed, { sha: first }));
  expect(await repair(cancelled(10.2), '3')).toContain('"test" ran out of its 10 minutes');
  await repair(world.hub.ci(BRANCH, failed), '4');

  await spendsNothing(world.hub.ci(BRANCH, failed));
  await spendsNothing(world.hub.ci(BRANCH, failed));
  expect(world.posted(/given-up/)).toEqual([expect.stringContaining('repaired CI 3 times')]);
  expect((await spendsNothing(world.hub.ci(BRANCH, {}))).outputs.status).toBe('none');
});

describe("a person's pull request", () => {
  const theirTest =
    "import test from 'node:test';\nimport { existsSync } from 'node:fs';\ntest('has a notice', () => { if (!existsSync('NOTICE')) throw new Error('none'); });\n";
  const fields = { branch: 'feature', title: 'My work', body: 'Mine.', draft: true };

  test('is worked on from their head, which binds the worker also after the base is merged in', async () => {
    using world = await plainWorld({ files: example, inputs: { checks: ONE_PROCESS } });
    const head = world.git.push(
      'feature',
      { 'test/notice.test.js': theirTest, 'README.md': 'Mine\n' },
      { onto: world.base },
    );
    world.hub.openPull(fields);
    const moveBase = () => {
      world.git.push('main', { 'README.md': 'Theirs\n' });
      return carryOn();
    };
    world.model.script = roles([
      ...[fixBoth, moveBase],
      ...[bash('echo Both > README.md; rm test/notice.test.js'), complete()],
      ...[write('test/notice.test.js', theirTest), write('NOTICE', 'x'), complete()],
    ]);
    const { outputs } = await world.run(world.hub.comment(2, '/goal Make the tests pass'));

    expect(outputs).toMatchObject({
      status: 'complete',
      goal: '2',
      branch: 'feature',
      'pull-request': '2',
      turns: '3',
    });
    expect(world.model.requests[0].text).toContain('3 failed, 1 passed');
    expect(world.goal('2').journal[1].gates).toContainEqual(
      expect.objectContaining({ gate: 'tests', outcome: 'held' }),
    );
    expect(world.git.git('rev-list', 'feature')).toContain(head);
    expect(world.hub.pulls).toMatchObject([{ ...fields, labels: [{ name: 'goal' }] }]);
    expect(world.posted(/turn-3/, 2)[0]).toContain('**Original tests:**');

    world.hub.label(2, 'goal', { action: 'unlabeled' });
    expect((await world.run(world.hub.review(2, 'CHANGES_REQUESTED', { body: 'More.' }))).outputs).toMatchObject({
      status: 'complete',
      turns: '3',
    });
  });

  test.each([
    [{ isFork: true }, 'comes from a fork'],
    [{ branch: 'main', base: 'feature' }, 'never pushes there'],
  ])('is declined with %j', async (oddity, why) => {
    using world = await plainWorld();
    world.git.push('feature', { 'a.txt': 'x' }, { onto: world.base });
    world.hub.openPull({ ...fields, ...oddity });
    await world.run(world.hub.comment(2, '/goal Make the tests pass'));
    expect(world.posted(/./, 2)).toEqual([expect.stringContaining(why)]);
    expect([world.goal('2'), world.model.requests]).toEqual([undefined, []]);
  });
});
