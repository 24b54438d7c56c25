import { cardOf } from '../support/goal-reports.js';
import { aGoal, aProof, aTurn, workAt } from '../support/goals.js';

const warningsOn = (fields) => cardOf(aGoal(fields)).match(/^⚠️.*/gm) ?? [];

test.each([
  ['active', undefined],
  ['paused', { reason: 'requested', detail: '' }],
  ['cleared', { reason: 'cleared', detail: '' }],
])('the card of a goal that is %s has a warning only for a caution', (status, stop) => {
  expect(warningsOn({ status, stop })).toEqual([]);
  expect(warningsOn({ status, stop, cautions: ['Mind the gap.'] })).toEqual(['⚠️ Mind the gap.']);
});

test.each([
  ['passed', '✅'],
  ['failed', '❌'],
])('a turn whose checks pass and whose verifier %s is marked %s', (verifier, icon) => {
  const checks = [{ command: 'npm test', outcome: 'passed', seconds: 1, excerpt: '' }];
  const turn = aTurn({ phase: 'judged', proposal: 'complete', checks, gates: aProof({ verifier }).gates });
  expect(cardOf(aGoal({ journal: [turn] }))).toContain(`${icon} **1**`);
});

test("a pull request's own commit is not said to be on the base", () => {
  const work = workAt();
  const { commit } = work.baseline;
  expect(cardOf(aGoal({ work, adopted: commit, forkPoint: 'c'.repeat(40) }))).toMatch(/bbbbbbb\) of the pull request/);
  expect(cardOf(aGoal({ work, forkPoint: commit }))).toContain('bbbbbbb) on `main`');
});
