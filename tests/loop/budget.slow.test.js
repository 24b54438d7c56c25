import { globSync } from 'node:fs';
import { bareWorld } from '../support/bare-world.js';
import { example, fixBoth, fixQuantity } from '../support/example.js';
import { localLoop } from '../support/local-loop.js';
import { bash, carryOn, complete, roles, write } from '../support/model/script.js';
import { apiError } from '../support/model/server.js';
import { offlineWorld } from '../support/offline.js';
import { inOneReply } from '../support/one-reply.js';
import { sharedRun } from '../support/shared-run.js';
import { until } from '../support/until.js';

function neverStops() {
  let step = 0;
  return () => bash(`echo ${++step} >> work.txt; seq ${step}000 ${step}300`);
}

const hasWritten = ({ folder }, path) => globSync(`${folder}/temp/*/checkout-*/repo/${path}`).length > 0;

function expectTokensHeld(world, branch, commands) {
  expect(world.model.billed.tokens).toBeLessThanOrEqual(25_000);
  expect(world.model.billed.tokens).toBeGreaterThan(12_000);
  expect(world.goal().spent.tokens).toBe(world.model.billed.tokens);
  expect(world.git.read(branch, 'work.txt').split('\n')).toHaveLength(commands.length);
  expect(world.lastComment).toContain('The budget ran out part of the way through.');
  expect(world.lastComment).toContain('`/goal resume`');
}

describe('25,000 tokens hold against a worker that never stops', () => {
  const stopped = { status: 'budget_limited', reason: 'max_tokens' };

  test('in a job, with the Responses API', async () => {
    using world = await bareWorld({ script: roles(neverStops()), inputs: { api: 'responses' } });
    const job = await world.say('/goal Fix the cart\nBudget: 25k tokens');
    expect([job, world.pull.draft]).toMatchObject([{ exitCode: 0, outputs: stopped }, true]);
    expectTokensHeld(world, job.outputs.branch, job.log.match(/worker: bash/g));
  });

  test('with the Chat API', async () => {
    await using loop = await localLoop({ script: roles(neverStops()), inputs: { api: 'chat' } });
    const { branch, agentEvents, ...outputs } = await loop.say('/goal Fix the cart\nBudget: 25k tokens');
    expect(outputs).toMatchObject(stopped);
    expectTokensHeld(
      loop,
      branch,
      agentEvents.filter(({ type, name }) => type === 'call' && name === 'bash'),
    );
  });
});

test('a cost limit holds, and a grant is the most that is then spent', async () => {
  await using loop = await localLoop({ script: roles(neverStops()) });
  expect((await loop.say('/goal Fix the cart\nBudget: $0.04')).reason).toBe('max_cost');
  expect(loop.model.billed.cost).toBeLessThanOrEqual(0.04);
  loop.model.script = roles([fixBoth, complete()]);
  const { spent } = loop.goal();
  expect((await loop.say('/goal resume $3')).status).toBe('complete');
  expect(loop.goal().limits.cost).toBeCloseTo(spent.cost + 3);
  expect(loop.goal().spent.cost).toBeCloseTo(loop.model.billed.cost, 6);
});

test('the turn limit holds, and a bare resume gives one more window', async () => {
  let step = 0;
  await using loop = await localLoop({ script: roles(() => (step++ % 2 ? carryOn() : write('work.txt', `${step}`))) });
  expect(await loop.say('/goal Fix the cart\nBudget: 2 turns')).toMatchObject({
    reason: 'max_turns',
    turns: 2,
  });
  expect(await loop.say('/goal resume')).toMatchObject({ reason: 'max_turns', turns: 4 });
});

test('the minutes cut a running command short and its work is pushed, even with a named pipe as `.gitignore`', async () => {
  using world = await offlineWorld({
    script: roles([bash('mkfifo .gitignore; echo half > work.txt; sleep 600', 600)]),
    inputs: { checks: 'true' },
  });
  const job = world.start(world.hub.comment(1, '/goal Fix the cart\nBudget: 30m'));
  await until(() => world.model.requests.length > 0 && hasWritten(job, 'work.txt'));
  world.clock.skipped += 31 * 60_000;
  const { outputs } = await job.done;
  expect(outputs).toMatchObject({ status: 'budget_limited', reason: 'max_minutes' });
  expect(world.git.read(outputs.branch, 'work.txt')).toBe('half');
  expect(world.pull.body).toMatch(/Not in the commits[^]*named pipe/);
});

describe('with a worker that takes its time', () => {
  const finished = sharedRun(async () => {
    let step = 0;
    const loop = await localLoop({
      script: roles(() => (step++ < 40 ? write('work.txt', `${step}`) : inOneReply(fixBoth, complete()))),
      inputs: { model: 'house-model' },
    });
    return { loop, outputs: await loop.say('/goal Fix the cart') };
  });

  test('a turn ends after 40 model calls', async () => {
    const { loop, outputs } = await finished();
    expect(outputs).toMatchObject({ status: 'complete', turns: 2 });
    expect(loop.shown.notices[0]).toContain('limit of 40 model calls');
  });

  test('a model with no known price is said to have no cost cap', async () => {
    const { loop, outputs } = await finished();
    expect(outputs.cost).toBeUndefined();
    expect(loop.card).toContain('not capped');
    expect(loop.lastComment).toContain('cost not capped');
  });
});

test('a worker that only talks is told, then given a fresh context, then paused', async () => {
  using world = await bareWorld({ script: roles([{ text: 'I will now fix it.' }]) });
  const job = await world.say('/goal Fix the cart');
  expect(job).toMatchObject({ exitCode: 0, outputs: { status: 'paused', reason: 'stalled', turns: '3' } });
  expect(world.model.requests.map(({ items }) => items.length)).toEqual([2, 4, 2]);
  expect(world.model.requests[1].last).toContain('Change your approach');
});

test('notes, a tree seen before and a repeated call are no progress', async () => {
  const undo = bash('git checkout -q HEAD~ -- src; git rm -qf extra.txt');
  const worker = [
    fixQuantity,
    carryOn(),
    write('extra.txt', 'x'),
    carryOn(),
    undo,
    carryOn(),
    write('progress.txt', 'thinking'),
    carryOn(),
    bash('true'),
  ];
  await using loop = await localLoop({ script: roles(worker) });
  expect(await loop.say('/goal Fix the cart')).toMatchObject({ reason: 'stalled', turns: 5 });
  expect(loop.lastComment).toContain('the same call was made three times');
});

test('a quota error costs one request and keeps the work', async () => {
  using world = await bareWorld({
    script: roles([fixQuantity, apiError(429, 'insufficient_quota', 'You exceeded your current quota.')]),
  });
  const job = await world.say('/goal Fix the cart');
  expect(job).toMatchObject({ exitCode: 0, outputs: { status: 'usage_limited', reason: 'quota' } });
  expect(world.model.requests).toHaveLength(2);
  expect(world.git.read(job.outputs.branch, 'src/cart.js')).toContain('item.quantity');
  expect(world.lastComment).toContain('You exceeded your current quota.');
});

test('a small context is compacted, and the contract comes back word for word', async () => {
  const objective = 'Fix the cart.\nContext: prices are in cents, and “rounding” is   half-up.';
  let step = 0;
  const worker = () =>
    ++step < 15 ? bash(`seq ${step}000 ${step}400`) : { calls: [...fixBoth.calls, ...complete().calls] };
  await using loop = await localLoop({
    files: { ...example, '.github/goal.yml': 'context-window: 8000' },
    script: roles(worker),
  });
  loop.model.window = 8000;
  expect((await loop.say(`/goal ${objective}`)).status).toBe('complete');
  const openings = loop.model.requestsBy('worker').filter(({ items }) => items.length === 2);
  expect(openings.length).toBeGreaterThan(2);
  for (const { last } of openings) expect(last).toContain(objective);
  expect(openings[1].last).toContain('Done: some of it.');
  expect(loop.goal().spent.tokens).toBe(loop.model.billed.tokens);
});
