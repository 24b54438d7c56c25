import { inLanes } from '../../src/proof/gates/mutation/lanes.ts';
import { mayBeStarved, tryMutant } from '../../src/proof/gates/mutation/suites.ts';

const tests = (passed, failed) => ({ passed, failed, skipped: 0, cases: [], unloaded: [], opaque: [] });
const PASS = { outcome: 'passed', exitCode: 0, seconds: 2, excerpt: '', tests: tests(1, 0) };
const FAIL = { outcome: 'failed', exitCode: 1, seconds: 2, excerpt: 'expected 1 to be 2', tests: tests(0, 1) };
const suiteOf = (command) => ({ whole: PASS, own: PASS, check: { command }, builds: [], seconds: 2 });
const suite = suiteOf('test');

/** A candidate whose runs, in any lane, give the result that `answer` has for them. */
function candidateWith(answer) {
  const open = new Set();
  const run = async (trial, signal) => ({ checks: [await answer(trial, signal)], seconds: 2 });
  const beside = (signal) => {
    const lane = { run: (trial) => run(trial, signal), [Symbol.asyncDispose]: async () => open.delete(lane) };
    open.add(lane);
    return lane;
  };
  return { open, options: { mutationSeconds: 6000 }, trials: { run, beside }, resultAs: (_, { checks }) => checks[0] };
}

test('items run side by side, and a doubtful one again once the lanes are closed', async () => {
  const candidate = candidateWith(() => PASS);
  const bothStarted = Promise.withResolvers();
  const lanes = new Set();
  const alone = [];
  await inLanes(candidate, { suite, lanes: 2 }, ['a', 'b', 'c'], async (item, lane) => {
    if (!lane) return alone.push([item, candidate.open.size]);
    if (lanes.add(lane).size === 2) bothStarted.resolve();
    await bothStarted.promise;
    return { isDoubtful: item === 'b' };
  });
  expect(alone).toEqual([['b', 0]]);
});

test('if the real code fails beside other runs, nothing that ran there counts', async () => {
  const controlled = Promise.withResolvers();
  const candidate = candidateWith(() => {
    setImmediate(() => controlled.resolve());
    return FAIL;
  });
  const alone = [];
  await inLanes(candidate, { suite, lanes: 2 }, ['a', 'b'], async (item, lane) => {
    await controlled.promise;
    if (!lane) alone.push(item);
    return {};
  });
  expect(alone).toEqual(['a', 'b']);
});

test('a lane that is still being set up when the work is done is ended', async () => {
  const endless = (_, signal) => new Promise((_resolve, reject) => signal.addEventListener('abort', reject));
  const candidate = candidateWith(endless);
  const done = [];
  await inLanes(candidate, { suite, lanes: 3 }, ['a', 'b'], async (item) => done.push(item));
  expect([done, candidate.open.size]).toEqual([['a', 'b'], 0]);
});

test.each([
  [{}, false],
  [{ excerpt: 'plugins: timeout-2.4.0\ntimeout: 60.0s\nsetTimeout(done)\nassert 1 == 2' }, false],
  [{ excerpt: 'Error: Timeout of 2000ms exceeded' }, true],
  [{ excerpt: 'context deadline exceeded' }, true],
  [{ seconds: 4 }, true],
  [{ exitCode: undefined }, true],
])('load may have caused a failure with %j: %s', (fields, expected) => {
  expect(mayBeStarved(suite, { checks: [{ ...FAIL, ...fields }] })).toBe(expected);
});

describe('a mutant', () => {
  const mutant = { path: 'a.js', tree: async () => 'tree' };
  const failing = (wanted, result = FAIL) =>
    candidateWith(({ checks }) => (checks[0].command === wanted ? result : PASS));

  test.each([
    ['first', false],
    ['second', true],
  ])('that the %s suite catches in a lane is doubtful: %s', async (command, isDoubtful) => {
    const candidate = failing(command);
    const attempt = await tryMutant(candidate, ['first', 'second'].map(suiteOf), mutant, { lane: candidate.trials });
    expect(attempt).toMatchObject({ fate: 'caught', isDoubtful });
  });

  test('is judged by the plain command if the runner refuses to stop at the first failure', async () => {
    const candidate = failing('test --bail', { ...FAIL, tests: undefined });
    const attempt = await tryMutant(candidate, [{ ...suite, bailing: { command: 'test --bail' } }], mutant);
    expect(attempt.fate).toBe('survived');
  });
});
