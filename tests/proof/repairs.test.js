import { report } from '../../src/ecosystems/test-report.ts';
import { recipeFault } from '../../src/proof/checks/repairs.ts';
import { aRecipe } from '../support/goals.js';

const check = { command: 'make test', kind: 'test', from: 'Makefile' };

test.each([
  [undefined, true],
  [{ passed: 0, failed: 1 }, false],
  [{ passed: 0, failed: 1, unloaded: ['a.test.js'] }, true],
  [{ passed: 5, failed: 232 }, true],
  [{ passed: 259, failed: 20 }, false],
])('a red suite with the counts %j is put down to the set-up: %s', (counts, expected) => {
  // The goal names the same command, so the result itself has no kind.
  const result = {
    command: check.command,
    outcome: 'failed',
    exitCode: 1,
    excerpt: '',
    tests: counts && report(counts),
  };
  const attempt = { plan: { recipe: aRecipe({ checks: [check] }) }, baseline: { checks: [result] } };
  expect(recipeFault(attempt) !== undefined).toBe(expected);
});
