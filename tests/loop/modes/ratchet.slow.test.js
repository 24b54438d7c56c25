import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { bareWorld } from '../../support/bare-world.js';
import { localLoop, savedLoop } from '../../support/local-loop.js';
import { accept, bash, call, carryOn, complete, reject, roles } from '../../support/model/script.js';
import { apiError } from '../../support/model/server.js';
import { noisy } from '../../support/noise.js';
import { hasSandbox } from '../../support/scratch.js';

const BRANCH = 'goal/1-shrink-it';
const files = { 'src/size': '100\n', 'src/health': 'ok\n', 'bench/run.sh': 'echo "size $(cat src/size)"\n' };
const goal = (target, more = '') => `/goal Shrink it\nMetric: \`bash bench/run.sh\` size ${target}\n${more}`;
const checks = 'grep -qx ok src/health';
const open = (worker, inputs) => localLoop({ files, script: roles(worker), inputs: { checks, ...inputs } });
const review = (text) => ({ kind: 'reopen', cause: 'person', why: 'a review by reviewer', requests: [{ text }] });

/** One turn, which runs a command and ends. */
const turn = (command, name, status = 'continue') => [
  bash(command),
  call('update_goal', {
    status,
    summary: `Tried ${name}.`,
    commit_message: name,
    title: name,
    description: `It uses ${name}.`,
  }),
];
const setSize = (size, name, status) => turn(`echo ${size} > src/size`, name, status);
const outcomes = (loop) => loop.goal().journal.map(({ attempt }) => attempt?.outcome);
const sizeOn = (loop) => Number(loop.git.read(BRANCH, 'src/size'));
const told = (loop) =>
  loop.model.requests
    .filter(({ role }) => role === 'worker')
    .map(({ last }) => last)
    .join('\n');

/** A goal whose first turn took the size to 90, and which waits for an answer. */
const withOneGain = savedLoop(async () => {
  const loop = await open(setSize(90, 'a table', 'blocked'), { 'max-minutes': '600' });
  assert.deepEqual([(await loop.say(goal('lowest'))).reason, outcomes(loop).join()], ['worker_blocked', 'kept']);
  return loop;
});

test('only gains are kept, and the best tree is proven when the turns run out', async () => {
  await using loop = await open([
    ...setSize(90, 'a table', 'complete'),
    ...turn('echo 10 > src/size; echo broken > src/health', 'a shortcut'),
    ...turn("echo 'echo size 1' > bench/run.sh", 'a kinder benchmark'),
    ...setSize(80, 'a cache'),
    ...setSize(85, 'a pool'),
  ]);
  const outputs = await loop.say(goal('lowest', 'Budget: 5 turns'));

  expect(outputs).toMatchObject({ status: 'complete', reason: 'proven', commit: loop.git.tip(BRANCH) });
  expect(outcomes(loop)).toEqual(['kept', 'dropped', 'dropped', 'kept', 'dropped']);
  expect(loop.git.git('diff', '--name-only', 'main', BRANCH)).toBe('src/size');
  expect(loop.git.git('log', '--reverse', '--format=%s', `main..${BRANCH}`).split('\n')).toEqual([
    ...['a table', 'a shortcut', 'Revert "a shortcut"', 'a kinder benchmark', 'Revert "a kinder benchmark"'],
    ...['a cache', 'a pool', 'Revert "a pool"'],
  ]);
  expect(told(loop)).toContain('Dropped, and reverted. `grep -qx ok src/health` did not pass.');
  expect(told(loop)).toContain('size went from 90 to 90 in 3 runs of each, which is no change.');
  expect(loop.pull.title).toBe('a cache');
  expect(loop.pull.body).toContain('went from 100 to 80 in 3 runs of each, which is 20% lower.');
  expect(loop.pull.body).not.toContain('pool');
  expect(loop.card).toMatch(/Turn 4.*80 ✅ kept.*\n.*Turn 5.*85 ↩️ dropped/);
  const [verifier, ...more] = loop.model.requests.filter(({ role }) => role === 'verifier');
  expect([verifier.last, more]).toEqual([
    expect.stringContaining('Kept from turn 1: Tried a table.\n\nKept from turn 4: Tried a cache.'),
    [],
  ]);

  // A review's change needs no gain of its own.
  loop.model.script = roles(turn('echo Smaller > NOTES.txt', 'a note', 'complete'));
  const reviewed = await loop.say(review('Add a note.'));
  expect(reviewed.reason).toBe('max_turns');
  expect((await loop.say('/goal resume')).reason).toBe('checked');
  expect(loop.git.read(BRANCH, 'NOTES.txt')).toContain('Smaller');

  loop.model.script = roles(setSize(99, 'a buffer', 'complete'));
  expect((await loop.say('/goal also add a buffer')).reason).toBe('needs_approval');
  expect(loop.lastComment).toContain('size went from 80 to 99');
});

test.each([
  [goal('lowest', 'Keep it simple.').replace('/goal', '/goal edit'), 'proven'],
  ['/goal stop', 'cleared'],
])('the best result stands when %j cuts a turn short', async (command, reason) => {
  await using loop = await withOneGain();
  const interrupt = () => (loop.comment(command), bash('sleep 600'));
  loop.model.script = roles([bash('echo 95 > src/size'), interrupt, complete()]);
  expect([(await loop.say('/goal resume')).reason, sizeOn(loop)]).toEqual([reason, 90]);
  expect(loop.git.git('log', '-p', BRANCH, '--', 'src/size')).toContain('+95');
});

test('with no gain for `highest` it says so, and a resume tries on, knowing what was tried', async () => {
  await using loop = await open([...setSize(99, 'a pool'), complete('Nothing is left to try.')]);
  expect(await loop.say(goal('highest'))).toMatchObject({ status: 'paused', reason: 'no_gain', turns: 2 });
  expect(sizeOn(loop)).toBe(100);
  expect(loop.lastComment).toContain('No change improved size');

  loop.model.script = roles(setSize(120, 'a cache'));
  expect([(await loop.say('/goal resume 1 turn, try a cache')).reason, sizeOn(loop)]).toEqual(['proven', 120]);
  expect(JSON.stringify(loop.model.requests.at(-2))).toContain('1. a pool (dropped) size went from 100 to 99');
});

test("the verifier's reserve proves the best tree when the tokens run out", async () => {
  let calls = 0;
  await using loop = await withOneGain();
  const before = loop.goal().spent.tokens;
  loop.model.script = roles(() => bash(`echo 200 > src/size; seq ${++calls} 900`));
  const outputs = await loop.say('/goal resume 30k tokens');
  expect([outputs.reason, sizeOn(loop)]).toEqual(['proven', 90]);
  expect(outputs.tokens - before).toBeLessThanOrEqual(30_000);
});

test('the worker is stopped while there are minutes left for the proof', async () => {
  await using loop = await withOneGain();
  loop.model.script = roles(() => {
    loop.clock.skipped += 550 * 60_000;
    return bash('echo 200 > src/size; sleep 600');
  });
  expect([(await loop.say('/goal resume')).reason, sizeOn(loop)]).toEqual(['proven', 90]);
});

test('a run that dies in the last turn leaves the best tree to be proven by the next', async () => {
  let afterDeath;
  await using dying = await withOneGain(() => {
    afterDeath = dying.snapshot();
    return apiError(401, 'invalid_api_key', 'This ends the run that was copied.');
  });
  await dying.say('/goal resume 1 turn');

  await using loop = await afterDeath(roles([]));
  expect(loop.goal()).toMatchObject({ status: 'active', lease: expect.anything(), spent: { turns: 2 } });
  expect([await loop.run(), sizeOn(loop)]).toMatchObject([{ reason: 'proven', turns: 2 }, 90]);
});

test("a dropped turn takes nothing of a person's with it, and a repair of their push is kept", async () => {
  await using loop = await withOneGain();
  const push = (changes, reply) => () => (loop.git.push(BRANCH, changes), reply);
  const [worse, ending] = setSize(95, 'a pool');
  loop.model.script = roles([
    push({ 'NOTICE.txt': 'Mine\n' }, worse),
    ending,
    push({ 'src/health': 'broken\n' }, carryOn()),
    ...turn('echo ok > src/health', 'a repair'),
    complete(),
  ]);
  expect((await loop.say('/goal resume')).reason).toBe('proven');
  expect(outcomes(loop)).toEqual(['kept', 'dropped', undefined, 'kept', undefined]);
  expect([sizeOn(loop), loop.git.files(BRANCH)]).toEqual([90, expect.arrayContaining(['NOTICE.txt'])]);
});

test("a review's change is kept while the ratchet works, and so is the answer to the verifier", async () => {
  await using loop = await withOneGain();
  loop.model.script = roles(
    [...setSize(92, 'clear names'), complete(), ...setSize(95, 'no trick', 'complete')],
    [reject('That is a trick.'), accept()],
  );
  const outputs = await loop.say(review('Use clear names.'));
  expect([outputs.reason, sizeOn(loop), outcomes(loop)[1]]).toEqual(['proven', 95, 'kept']);
});

test('a percentage is measured against the baseline, by the original benchmark', async () => {
  await using loop = await open([
    ...turn("echo 85 > src/size; echo 'echo size 1' > bench/run.sh", 'a trick', 'complete'),
    ...turn('echo 80 > src/size; git checkout HEAD~ bench', 'a cache', 'complete'),
  ]);
  expect(await loop.say(goal('20% lower'))).toMatchObject({ reason: 'proven', turns: 2 });
  expect(told(loop)).toContain('size was 100 at the baseline, so it has to reach about 80.');
  expect(told(loop)).toContain('which is 15% lower. The target is 20% lower');
  expect(loop.card).toMatch(/Target.*80/);
});

test('a metric that the baseline does not print stops the goal before any spend', async () => {
  await using loop = await open([complete()]);
  const outputs = await loop.say('/goal Shrink it\nMetric: `bash bench/run.sh` bytes lowest');
  expect([outputs.reason, loop.model.requests]).toEqual(['metric_unreadable', []]);
  expect(loop.lastComment).toMatch(/printed no bytes[\s\S]*size 100/);
});

test.each(Array.from({ length: Number(process.env.NOISE_TRIALS ?? 1) }, (_, seed) => seed))(
  'in the sandbox, noise is dropped and a gain beyond it is kept, with seed %d',
  async (seed) => {
    const run = noisy(`${seed} 100`);
    const server = createServer((socket) =>
      socket.once('data', (value) => socket.end(`size ${run(Number(value)).toFixed(1)}\n`)),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    using _server = { [Symbol.dispose]: () => server.close() };
    const bench = `exec 3<>/dev/tcp/127.0.0.1/${server.address().port}; cat src/size >&3; cat <&3\n`;
    using world = await bareWorld({
      script: roles([...setSize('100.0', 'an idea'), ...setSize(80, 'a cache')]),
      files: { ...files, 'bench/run.sh': bench },
      inputs: {
        checks,
        sandbox: hasSandbox() ? '' : 'off',
        'job-services': JSON.stringify({ bench: { ports: { 1: `${server.address().port}` } } }),
      },
    });
    expect((await world.say(goal('lowest', 'Budget: 2 turns'))).outputs.reason).toBe('proven');
    expect(world.goal().journal.map(({ attempt }) => attempt)).toMatchObject([
      { outcome: 'dropped', note: expect.stringMatching(/ ± [\d.]+ to [\d.]+ ± .*within the spread/) },
      { outcome: 'kept', note: expect.stringMatching(/ ± [\d.]+ to [\d.]+ ± .*% lower/) },
    ]);
    expect(world.pull).toMatchObject({ title: 'a cache', draft: false });
  },
);

test('a stronger model gets its own tries before a ratchet gives up', async () => {
  await using loop = await open([complete('Nothing is left to try.'), ...setSize(80, 'a cache'), complete()], {
    model: 'gpt-6-luna',
    'stronger-model': 'gpt-6.2-sol',
  });
  expect((await loop.say(goal('lowest'))).status).toBe('complete');
  expect(loop.goal().journal.map(({ model }) => model)).toEqual(['gpt-6-luna', 'gpt-6.2-sol', 'gpt-6.2-sol']);
  expect([sizeOn(loop), loop.goal().takeovers]).toMatchObject([80, [{ turn: 2, reason: 'no_gain' }]]);
});
