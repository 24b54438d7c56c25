import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { example, fixBoth, fixDiscount, fixQuantity } from '../support/example.js';
import { people } from '../support/github/hub.js';
import { accept, bash, blocked, carryOn, complete, read, reject, roles, write } from '../support/model/script.js';
import { World } from '../support/world.js';

describe.each(['chat', 'responses'])('a /goal comment, through the %s API', (api) => {
  const OBJECTIVE = 'Make the cart tests pass';
  let world;
  let job;
  const seen = {};

  beforeAll(async () => {
    const look = (name, reply) => () => {
      seen[name] = { card: world.card, draft: world.pull?.draft, statuses: [...world.hub.statuses] };
      return reply;
    };
    const worker = [
      look('first', read('src/cart.js')),
      fixQuantity,
      carryOn('Quantities count.'),
      look('second', fixDiscount),
      complete('Both are fixed.'),
    ];
    world = await World.create({
      script: roles(worker, [accept('Sound.', { 'tests pass': '3 of 3' })]),
      inputs: { api },
    });
    job = await world.say(`/goal ${OBJECTIVE}`);
  });
  afterAll(() => world.close());

  test('ends complete, with every output', () => {
    const branch = 'goal/1-make-the-cart-tests-pass';
    expect(job.outputs).toEqual({
      status: 'complete',
      reason: 'proven',
      goal: '1',
      branch,
      commit: world.git.tip(branch),
      'pull-request': '2',
      'pull-request-url': `${world.hub.server.url}/example/shop/pull/2`,
      turns: '2',
      tokens: `${world.model.billed.tokens}`,
      cost: world.model.billed.cost.toFixed(4),
    });
    expect(job.exitCode).toBe(0);
    expect(job.log).not.toMatch(/warning/i);
    expect(job.summary).toContain('✅ Proven');
  });

  test('reacts, and shows the contract and the baseline before any model call', () => {
    expect(world.hub.reactions).toEqual([{ comment: 1001, content: 'eyes' }]);
    expect(seen.first.card).toContain('**Checks (detected):** `npm test`');
    expect(seen.first.card).toContain('❌ 2 failed, 1 passed');
  });

  test('commits each turn, with the requester as co-author', () => {
    const range = `main..${job.outputs.branch}`;
    expect(world.git.git('log', '--format=%s', range).split('\n')).toEqual(['Both are fixed', 'Quantities count']);
    expect(world.git.git('log', '-1', '--format=%(trailers:key=Co-authored-by)', range)).toContain(
      'maintainer <101+maintainer@',
    );
    expect(world.git.tip('main')).toBe(world.base);
  });

  test('keeps the pull request a draft until it is proven, and marks only the proven commit', () => {
    expect(seen.second).toMatchObject({ draft: true, statuses: [] });
    expect(world.hub.pulls).toMatchObject([{ draft: false, title: OBJECTIVE }]);
    expect(world.hub.statuses).toMatchObject([{ sha: job.outputs.commit, context: 'goal/proof', state: 'success' }]);
  });

  test('puts the evidence in the pull request', () => {
    const { body } = world.pull;
    expect(body).toContain('Closes #1');
    expect(body).toContain('| `npm test` | ❌ 2 failed, 1 passed | ✅ 3 passed |');
    expect(body).toContain('- a discount is a percentage');
    expect(body.match(/^- ✅ \*\*/gm)).toHaveLength(6);
    expect(body).toContain('**tests pass**<br>3 of 3');
  });

  test('posts one card and a comment for each turn', () => {
    expect(world.posted(/^card/)).toHaveLength(1);
    expect(world.posted(/^(?!card)/).map((body) => /\*\*Turn \d/.exec(body)[0])).toEqual(['**Turn 1', '**Turn 2']);
  });

  test('stores the goal in a ref that holds nothing else, and lets the lease go', () => {
    expect(world.git.files('refs/goals/1')).toEqual(['baseline.json', 'goal.json', 'journal.jsonl']);
    expect(world.goal()).toMatchObject({ version: 1, status: 'complete', outbox: [] });
    expect(world.goal().lease).toBeUndefined();
  });

  test("leaves the job's workspace and temp folder as it found them", () => {
    expect(readdirSync(join(job.folder, 'workspace'))).toEqual(['.keep']);
    expect(readdirSync(join(job.folder, 'temp'))).toEqual(['_runner_file_commands', 'event.json']);
  });

  test('opens with at most 1,500 tokens, and each later request extends the one before', () => {
    const requests = world.model.requestsBy('worker');
    expect(requests[0].tokens - countTokens(OBJECTIVE)).toBeLessThanOrEqual(1500);
    for (const [index, { items, body }] of requests.slice(1).entries()) {
      expect(items.slice(0, requests[index].items.length)).toEqual(requests[index].items);
      expect(body.tools).toEqual(requests[0].body.tools);
    }
  });

  test("gives the verifier the diff and the claim, never the worker's conversation", () => {
    const [{ text, items }] = world.model.requestsBy('verifier');
    expect(text).toContain('+  return amount - (amount * percent) / 100;');
    expect(text).toContain('(not evidence)\nBoth are fixed.');
    expect(items).toHaveLength(2);
  });
});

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
  expect(world.goal().plan.checks).toEqual([{ command: 'npm test' }, { command: 'node --test' }]);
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
    script: roles([fixQuantity, carryOn(), fixDiscount, complete()]),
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
  expect(world.card).toContain('**2** of 4');
});

describe('events that start no work', () => {
  let world;
  beforeAll(async () => {
    world = await World.create();
  });
  afterAll(() => world.close());

  test.each([
    'Looks good',
    '> /goal do it',
    '```\n/goal do it\n```',
    '/goals are nice',
    'https://example.com/goal x',
    '/goal/x',
  ])('%j is not a command', async (body) => {
    expect(await world.say(body)).toMatchObject({ exitCode: 0, outputs: { status: 'none' } });
    expect(world.hub.requests.filter(({ isWrite }) => isWrite)).toEqual([]);
  });

  test.each([
    ['/goal', 'There is no goal here'],
    ['/goal HELP', '`/goal resume [grant] [hint]`'],
    ['/goal pause', 'There is no goal here'],
    ['/goal puase', 'Did you mean `/goal pause`?'],
    ['/goal follow docs/none.md', '`docs/none.md` is not on the base branch'],
    ['/goal Fix it. Budget: 3 rouds', 'The limit `3 rouds` is not understood'],
  ])('%j is answered', async (body, answer) => {
    expect((await world.say(body)).exitCode).toBe(0);
    expect(world.lastComment).toContain(answer);
    expect([world.goal(), world.model.requests]).toEqual([undefined, []]);
  });

  test.each([
    ['a stranger', people.stranger],
    ['a deleted account', null],
    ['a bot that is not listed', { login: 'Copilot', id: 7, type: 'Bot' }],
  ])("%s's command changes and spends nothing", async (_, user) => {
    const job = await world.run(world.hub.comment(1, '/goal Fix the cart', user));
    expect(job).toMatchObject({ exitCode: 0, outputs: { status: 'none' } });
    expect(world.hub.reactions.at(-1).content).toBe('confused');
    expect([world.goal(), world.model.requests]).toEqual([undefined, []]);
  });

  test("a stranger's label, and another label, do nothing", async () => {
    await world.run(world.hub.label(1, 'goal', { user: people.stranger }));
    await world.run(world.hub.label(1, 'bug'));
    expect(world.goal()).toBeUndefined();
  });
});
