import { report } from '../../src/ecosystems/test-report.ts';
import { failsOnlyAsApproved, forgetPassingTests, hasStepAfterTests, recall } from '../../src/proof/remembered.ts';
import { aRecipe } from '../support/goals.js';

const clock = { name: 'clock', check: 'make test', by: 'ann' };

function resultOf(statuses, counts) {
  const cases = statuses.map((text) => text.split(' ')).map(([name, status]) => ({ name, status }));
  const count = (wanted) => cases.filter(({ status }) => status === wanted).length;
  const tests = report({ cases, passed: count('passed'), failed: count('failed'), ...counts });
  return { command: 'make test', outcome: tests.failed > 0 ? 'failed' : 'passed', tests };
}
const RED = resultOf(['clock failed', 'cart passed']);
const GREEN = resultOf(['clock passed', 'cart passed']);

test.each(
  [
    ['the approved test', true, RED, RED],
    ['a test that passed at the baseline', false, GREEN, RED],
    ['another test too', false, resultOf(['clock failed', 'cart failed'])],
    ['a second test of that name', false, resultOf(['clock failed', 'clock failed'])],
    ['a test with no name too', false, resultOf(['clock failed'], { failed: 2 })],
    ['the same test under another check', false, { ...RED, command: 'make other' }],
    ['a check that names no tests', false, { command: 'make test', outcome: 'failed' }],
  ].map(([name, expected, before, now = before]) => [name, expected, before, now]),
)('a failure of %s is excused: %s', (_, expected, before, now) => {
  expect(failsOnlyAsApproved({ knownFailures: [clock] }, { checks: [before] }, [now])).toBe(expected);
});

test("a goal's metric is never excused", () => {
  const result = { ...RED, metric: { label: 'coverage', op: '>=', target: 90 } };
  const knownFailures = [{ ...clock, check: 'make test (coverage >= 90)' }];
  expect(failsOnlyAsApproved({ knownFailures }, { checks: [result] }, [result])).toBe(false);
});

test.each([
  ['vitest run', false],
  ['eslint . && vitest run', false],
  ['vitest run && tsc --noEmit', true],
  ['sh suite.sh && tsc --noEmit', true],
])('a failure in `%s` hides a later step: %s', async (script, expected) => {
  const read = async () => JSON.stringify({ scripts: { test: script } });
  expect(await hasStepAfterTests('cd web && npm test', read)).toBe(expected);
});

test.each([
  ['passes', 'base', [GREEN], []],
  ['is not among the failures of a runner that names only those', 'base', [resultOf(['a failed'], { passed: 5 })], []],
  ["passes on the worker's code", 'work', [GREEN], [clock]],
  ['is skipped', 'base', [resultOf(['clock skipped', 'cart passed'])], [clock]],
  ['is not reached', 'base', [resultOf(['a passed', 'b failed'])], [clock]],
  ['is in no check that ran', 'base', [{ ...resultOf(['a passed']), command: 'make other' }], [clock]],
  ['has a namesake that passes', 'base', [RED, { ...GREEN, command: 'make other' }], [clock]],
])('what is remembered after a baseline where the test %s', async (_, commit, checks, expected) => {
  let stored = { knownFailures: [clock] };
  const memory = { isRead: true, update: (change) => (stored = change(stored)) };
  await forgetPassingTests(memory, { trusted: { commit: 'base' } }, { commit, checks });
  expect(stored.knownFailures).toEqual(expected);
});

test('with no failing test and nothing left out, the memory is not fetched', async () => {
  const fetches = [];
  const memory = { isRead: false, read: () => fetches.push('read'), update: () => fetches.push('update') };
  const baseline = { commit: 'base', checks: [GREEN] };
  await recall(memory, { recipe: aRecipe() }, baseline);
  await forgetPassingTests(memory, { trusted: { commit: 'base' } }, baseline);
  expect(fetches).toEqual([]);
});
