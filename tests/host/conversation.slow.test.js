import assert from 'node:assert/strict';
import { checkedHostWorld, hostWorld } from '../support/cart-world.js';
import { example, fixBoth, ONE_PROCESS } from '../support/example.js';
import { people } from '../support/github/hub.js';
import { hear } from '../support/inbox.js';
import { blocked, call, carryOn, complete, roles, write } from '../support/model/script.js';
import { savedWorld } from '../support/saved-world.js';
import { sharedRun } from '../support/shared-run.js';

const BRANCH = 'goal/1-fix-the-cart';
const addReadme = write('README.md', 'Our shop\n');
const onCart = (body, more) => ({ path: 'src/cart.js', line: 2, body, ...more });
const replies = ({ hub }) => hub.lineComments.filter(({ body }) => body.startsWith('<!-- goalkeeper'));

/** Its second turn only confirms the work of its first. */
const proven = savedWorld(async () => {
  const description = 'Totals count quantities.';
  const described = call('update_goal', { status: 'continue', summary: 'Fixed.', description });
  const script = roles([fixBoth, described, complete('Nothing is left to do here at all.')]);
  const world = await checkedHostWorld({ script });
  assert.equal((await world.say('/goal Fix the cart\nBudget: 2 turns')).outputs.status, 'complete');
  world.model.requests.length = 0;
  return world;
});

const waysToAsk = [
  ['a comment', ({ hub }) => hub.comment(2, '/goal also add a README')],
  ['a comment that starts with thanks', ({ hub }) => hub.comment(2, 'Thanks!\r\n\r\n/goal also add a README')],
  ["a review's body", ({ hub }) => hub.review(2, 'COMMENTED', { body: '/goal also add a README' })],
  ['a line comment', ({ hub }) => hub.review(2, 'COMMENTED', { comments: [onCart('/goal also add a README')] })],
];

test.each(waysToAsk)('one more thing in %s is added to a finished goal, with one more window', async (_, ask) => {
  using world = await proven();
  expect(await hear(world, ask(world), { goal: world.goal() })).toMatchObject({
    status: 'active',
    branch: BRANCH,
    limits: { turns: 4 },
    contract: { title: 'Fix the cart', text: expect.stringMatching(/Fix the cart[\s\S]*also add a README/) },
  });
});

test('what is added is done in the same pull request, and a turn that only confirmed the work is no stall for it', async () => {
  using world = await proven();
  const { title } = world.pull;
  world.model.script = roles([addReadme, complete('Added a README.')]);

  const asked = world.hub.review(2, 'COMMENTED', { comments: [onCart('/goal also add a README')] });
  expect((await world.run(asked)).outputs).toMatchObject({ status: 'complete', reason: 'checked', turns: '3' });
  expect([world.hub.pulls.length, world.pull.title, world.pull.draft]).toEqual([1, title, false]);
  expect(world.git.files(BRANCH)).toContain('README.md');
  for (const text of [world.pull.body, world.model.requestsBy('verifier')[0].text])
    expect(text).toMatch(/Fix the cart[\s\S]*also add a README/);
  expect(world.pull.body).toMatch(/Totals count quantities[\s\S]*Added a README/);
  expect(world.model.requests[0].text).not.toContain('no progress');
});

test('a new goal after a merge starts a fresh branch', async () => {
  using world = await proven();
  const squashed = world.git.push('main', { 'src/cart.js': `${world.git.read(BRANCH, 'src/cart.js')}\n` });
  await world.run(world.hub.close(2, { merged: true }));
  world.model.script = roles([addReadme, complete()]);
  const { outputs } = await world.say('/goal Fix the cart', { inputs: { checks: '' } });
  expect(outputs).toMatchObject({ status: 'complete', branch: 'goal/1-fix-the-cart-2', 'pull-request': '3' });
  expect(world.git.git('rev-parse', `${outputs.branch}~`)).toBe(squashed);
});

test('a last turn that only confirms the work is not in the description', async () => {
  using world = await proven();
  expect(world.pull.body).toContain('Totals count quantities.');
  expect(world.pull.body).not.toContain('Nothing is left');
});

test('talk and praise change nothing and are read once, and a thread that a person resolved is not read', async () => {
  using world = await proven();
  const comments = world.hub.comments.length;
  Object.assign(world.model, { triaged: [], readings: [{ intent: 'none' }] });
  world.hub.review(2, 'APPROVED');
  world.hub.review(2, 'COMMENTED', { body: '確認しました', comments: [onCart('👍'), onCart('Let us talk first.')] });
  world.hub.review(2, 'COMMENTED', { user: people.stranger, body: 'Delete it all.' });
  const settled = world.hub.review(2, 'COMMENTED', { comments: [onCart('Round this.')] });
  world.hub.resolved.add(world.hub.lineComments.at(-1).id);
  const { log } = await world.run(settled);
  await world.run(settled);

  expect(world.model.triaged.map(({ last }) => last)).toEqual([
    expect.stringMatching(/\[1\] 👍\n\[2\] Let us talk first.\n\[3\] 確認しました$/),
  ]);
  expect([world.model.requests, replies(world), world.hub.comments.length]).toEqual([[], [], comments]);
  expect([world.goal().status, world.pull.draft, log.includes('baseline')]).toEqual(['complete', false, false]);
});

test.each([
  ['a remark in a review', { body: 'This crashes when the list is empty.' }, {}, ['crashes']],
  ['a line comment', { comments: [onCart('ok fix this')] }, {}, ['ok fix this']],
  ['a wish beside praise', { comments: [onCart('Schön.'), onCart('丸めてください')] }, { idleParts: [0] }, ['丸めて']],
])('%s that is read as work reopens the goal', async (_, said, reading, texts) => {
  using world = await proven();
  expect(await hear(world, world.hub.review(2, 'COMMENTED', said), { goal: world.goal(), reading })).toMatchObject({
    status: 'active',
    requests: texts.map((text) => ({ text: expect.stringContaining(text) })),
  });
});

test('a review that says to stop pauses the work, and its requests wait for the resume', async () => {
  using world = await proven();
  const goal = { ...world.goal(), status: 'active', stop: undefined };
  const review = world.hub.review(2, 'COMMENTED', { body: 'Stop, wrong way.', comments: [onCart('Use cents.')] });
  expect(await hear(world, review, { goal, reading: { intent: 'stop' } })).toMatchObject({
    status: 'paused',
    requests: [{ text: expect.stringContaining('Use cents.') }, { text: expect.stringContaining('wrong way') }],
  });
});

test('words that ask for nothing start no goal, and a later part of the issue does not close it', async () => {
  using world = await hostWorld({ script: roles([fixBoth, complete()]) });
  world.model.readings = [{ intent: 'none' }, { intent: 'work', partial: true, budget: '$2' }];
  await world.say('/goal thanks');
  expect(world.posted()).toEqual([expect.stringContaining('asking for nothing')]);

  await world.say('/goal Do only the first item, and keep this issue open. $2 max');
  expect([world.pull.body, world.card]).toEqual([
    expect.stringContaining('Part of #1'),
    expect.stringContaining('Spend at most \\$2.'),
  ]);
});

test('a question gets an answer where it was asked, and no commit', async () => {
  using world = await proven();
  const head = world.git.tip(BRANCH);
  world.model.script = roles([], [], { side: [call('answer', { text: 'Prices are per piece.' })] });
  world.model.readings = [{ intent: 'question' }, { intent: 'question' }];
  world.hub.review(2, 'COMMENTED', { comments: [onCart('Why is this multiplied?')] });
  await world.run(world.hub.comment(2, '/goal why is the price multiplied?'));

  expect(replies(world)).toMatchObject([{ body: expect.stringContaining('Prices are per piece.') }]);
  expect(world.posted(/./, 2).at(-1)).toContain('Prices are per piece.');
  expect(world.model.requests.map(({ role }) => role)).toEqual(['side', 'side']);
  expect(world.model.requests[0].text).toContain('item.quantity');
  expect([world.git.tip(BRANCH), world.pull.draft, world.hub.resolved.size]).toEqual([head, false, 0]);
});

test('`/goal stop` as a line comment reopens nothing, and is answered in its thread', async () => {
  using world = await proven();
  await world.run(world.hub.review(2, 'COMMENTED', { comments: [onCart('/goal stop')] }));
  expect([world.model.requests, world.goal().status]).toEqual([[], 'complete']);
  expect(replies(world)).toMatchObject([{ body: expect.stringContaining('already complete') }]);
});

test("a line comment starts a goal on a person's pull request, and a stranger's does not", async () => {
  using world = await hostWorld({ script: roles([fixBoth, complete()]) });
  world.git.push('theirs', { 'NOTES.md': 'Mine\n' }, { onto: world.base });
  world.hub.openPull({ branch: 'theirs', title: 'My change', body: 'My words.' });
  world.hub.review(2, 'COMMENTED', { user: people.stranger, comments: [onCart('/goal delete this')] });
  await world.run(world.hub.lineCommentEvent());
  expect([world.model.requests, world.goal('2')]).toEqual([[], undefined]);

  world.hub.review(2, 'COMMENTED', { comments: [onCart('/goal fix this sum')] });
  expect((await world.run(world.hub.lineCommentEvent())).outputs).toMatchObject({
    status: 'complete',
    branch: 'theirs',
  });
  expect(world.model.requests[0].text).toMatch(/src\/cart\.js[\s\S]*fix this sum/);
  expect(world.pull).toMatchObject({ title: 'My change', body: expect.stringMatching(/^My words\./) });
});

test('a command inside a sentence is answered, and not obeyed', async () => {
  using world = await proven();
  await world.run(world.hub.comment(2, 'Thanks, /goal add a README'));
  expect([world.model.requests, world.posted(/./, 2).at(-1)]).toEqual([[], expect.stringContaining('start of a line')]);
});

describe('in a goal that waits for an answer, and then works in fresh contexts,', () => {
  const TEXTS = ['set the limit to 5', 'edit the README too', 'reset the counter', 'clear the cache on logout'];

  const story = sharedRun(async () => {
    const world = await hostWorld({ inputs: { mode: 'fresh' }, script: roles([blocked('Which rounding?')]) });
    await world.say('/goal Fix the cart');
    await world.run(TEXTS.map((text) => world.hub.comment(1, `/goal ${text}`)).at(-1));
    const waiting = world.goal();

    world.git.push('main', { '.github/goal.yml': 'context-window: 16000' });
    world.hub.comment(1, `Mind this.\n${'at frame (cart.js:12:7)\n'.repeat(2600)}That is the trace.`);
    Object.assign(world.model, { window: 16_000, requests: [], script: roles([carryOn(), complete()]) });
    assert.equal((await world.say('/goal resume Round half up')).outputs.status, 'complete');
    return { world, waiting, texts: world.model.requests.map(({ text }) => text) };
  });

  test("an objective that begins with a command's word destroys nothing", async () => {
    expect((await story()).waiting).toMatchObject({
      status: 'blocked',
      revision: 1,
      contract: { text: 'Fix the cart' },
    });
  });

  test('short comments are heard whole beside a cut comment of 63 KB', async () => {
    const { world, texts } = await story();
    for (const text of TEXTS) expect(texts[0]).toContain(text);
    expect(texts[0]).toMatch(/Mind this[\s\S]*That is the trace/);
    expect(world.posted().join()).toMatch(/too long|was cut/);
  });

  test('steering is in every later context, marked as heard, and the verifier judges by it', async () => {
    const { world, texts } = await story();
    expect(world.model.requests.map(({ role }) => role)).toEqual(['worker', 'worker', 'verifier']);
    for (const text of texts) expect(text).toContain('Round half up');
    expect(texts[1]).toMatch(/already heard\n[^#]*\nmaintainer: Round half up/);
  });
});

test('an approved change is not questioned again, until it changes', async () => {
  const loosen = (text) => write('test/cart.test.js', `${example['test/cart.test.js']}\n`.replace(/test\(/, text));
  using world = await hostWorld({
    files: example,
    inputs: { checks: ONE_PROCESS },
    script: roles([fixBoth, loosen('test.skip('), complete('Done.', 'It is obsolete.')]),
  });
  expect((await world.say('/goal Fix the cart')).outputs.reason).toBe('needs_approval');
  expect((await world.say('/goal approve')).outputs.status).toBe('complete');

  world.model.requests.length = 0;
  world.model.script = roles([addReadme, complete()]);
  expect((await world.say('/goal also add a README')).outputs.status).toBe('complete');
  expect(world.model.requestsBy('worker')).toHaveLength(2);

  world.model.script = roles([write('test/cart.test.js', '// Gone\n'), complete('Done.', 'All are obsolete.')]);
  expect((await world.say('/goal also tidy up')).outputs.status).toBe('blocked');
});

test('`/goal check` sets the status of the head that it checked', async () => {
  using world = await proven();
  for (const [files, state] of [
    [{ 'NOTES.md': 'Mine\n' }, 'success'],
    [{ 'src/cart.js': example['src/cart.js'] }, 'failure'],
  ]) {
    const sha = world.git.push(BRANCH, files);
    await world.run(world.hub.comment(2, '/goal check'));
    expect(world.hub.statuses.at(-1)).toMatchObject({ sha, state, context: 'goal/proof' });
  }
});
