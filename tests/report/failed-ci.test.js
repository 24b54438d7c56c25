import { applyEvent } from '../../src/goal/state/events.ts';
import { cardOf, pullBodyOf } from '../support/goal-reports.js';
import { aGoal, aProof, workAt } from '../support/goals.js';

const RED = 'c'.repeat(40);
const result = (outcome) => ({ command: 'npm test', outcome, exitCode: 1, seconds: 1, excerpt: '' });

/** A complete goal whose pull request was red at `RED`. Each baseline is a commit and the check's outcome there. */
function completed(baselines, outcome) {
  const failedCi = { commit: RED, names: ['e2e'] };
  const background = { discussions: [], withheld: { others: 0, edited: 0 }, unread: [], failedCi, otherPulls: [7] };
  let goal = aGoal({ background, work: workAt(), display: { pullRequest: { number: 2, url: 'url' } } });
  for (const [commit, before] of baselines) {
    const baseline = { ...goal.work.baseline, commit, checks: [result(before)] };
    goal = applyEvent(goal, { type: 'baseline_taken', plan: goal.work.plan, baseline });
  }
  const stop = { reason: 'checked', detail: '' };
  return { ...goal, status: 'complete', stop, proof: aProof(), checks: [result(outcome)] };
}

const LATER = ['d'.repeat(40), 'passed'];

test.each([
  ['fails here too', [[RED, 'failed']], 'passed', 'fails here too', 'Review and merge'],
  ['failed here, in an earlier round', [[RED, 'failed'], LATER], 'passed', 'fails here too', 'Review and merge'],
  ['fails here, and the check still does', [[RED, 'failed']], 'failed', 'fails here too', 'See that CI passes'],
  ['passes here', [[RED, 'passed']], 'passed', 'not reproduced: no check fails here', 'See that CI passes'],
  ['was not tried here', [[LATER[0], 'failed']], 'passed', 'not reproduced: the checks were not', 'See that CI passes'],
])('the report on a commit that was red in CI and %s', (_, baselines, outcome, sentence, next) => {
  const goal = completed(baselines, outcome);
  for (const report of [cardOf(goal), pullBodyOf(goal)]) expect(report).toContain(sentence);
  expect(cardOf(goal)).toContain(`**Next:** ${next}`);
});

test('the card and the pull request link to other work on the issue', () => {
  const goal = completed([LATER], 'passed');
  for (const report of [cardOf(goal), pullBodyOf(goal)]) expect(report).toContain('when this goal was set: #7.');
});
