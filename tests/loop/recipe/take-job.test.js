import { EMPTY_RECIPE } from '../../../src/goal/state/recipe.ts';
import { takeJob } from '../../../src/loop/recipe/take-job.ts';

/** Takes a job whose one command passes two tests, of which it prints these names. */
function take(names, earlier = [], read = ['test_cart.py']) {
  const cases = names.map((name) => ({ name, status: 'passed' }));
  const result = { outcome: 'passed', tests: { passed: 2, failed: 0, cases } };
  const commands = [{ lines: ['run-tests'], role: 'test', result, read: new Set(read) }];
  return takeJob({ from: 'ci.yml' }, { surroundings: EMPTY_RECIPE, commands, modified: [] }, earlier);
}

test.each([
  [['a', 'b'], ['a', 'b'], 0],
  [['a', 'b'], [], 0],
  [[], ['a', 'b'], 0],
  [['a', 'b'], ['a', 'c'], 1],
])('after a suite that names %j, one of the same files that names %j adds %i checks', (first, second, checks) => {
  expect(take(second, [take(first)]).commands).toHaveLength(checks);
});

test('a suite that reads other files is no repeat of one without names', () => {
  expect(take(['a', 'b'], [take([])], ['test_tax.py']).commands).toHaveLength(1);
});
