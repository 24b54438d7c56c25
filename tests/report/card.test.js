import { cardOf } from '../support/goal-reports.js';
import { aGoal } from '../support/goals.js';

const warningsOn = (fields) => cardOf(aGoal(fields)).match(/^⚠️.*/gm) ?? [];

test.each([
  ['active', undefined],
  ['paused', { reason: 'requested', detail: '' }],
  ['cleared', { reason: 'cleared', detail: '' }],
])('the card of a goal that is %s has a warning only for a caution', (status, stop) => {
  expect(warningsOn({ status, stop })).toEqual([]);
  expect(warningsOn({ status, stop, cautions: ['Mind the gap.'] })).toEqual(['⚠️ Mind the gap.']);
});
