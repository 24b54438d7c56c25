import { repliesTo } from '../../../src/goal/state/replies.ts';
import { aGoal, aProof, aTurn } from '../../support/goals.js';

const PLACE = { pull: 2, comment: 9, path: 'a.js', commit: 'reviewed' };

function posted(turns, place = PLACE) {
  const request = { label: 'R1', text: 'Rename it.', state: 'delivered', place: place || undefined };
  return repliesTo([request], aGoal({ journal: turns.map(aTurn) }), aProof(), ['R1']).map(({ reply }) => reply);
}
const saying = (outcome, more) => ({ replies: [{ request: 'R1', outcome, text: 'Done.', ...more }] });

test.each([
  ['done', [saying('done')], PLACE, true],
  ['done, with no commit since the review', [saying('done')], { ...PLACE, commit: aProof().commit }, false],
  ['done, with a rule that waits', [saying('done', { rule: 'Use full words.' })], PLACE, false],
  ['declined, whatever its words', [saying('declined')], PLACE, false],
  ['answered', [saying('answered')], PLACE, false],
  ['done in an earlier turn', [saying('done'), {}], PLACE, true],
  ['done, and then declined', [saying('done'), saying('declined')], PLACE, false],
])('whether a thread is resolved: %s', (_, turns, place, isMet) => {
  expect(posted(turns, place)).toMatchObject([{ account: 'Done.', isMet }]);
});

test('a remark that needs no reply gets none', () => {
  expect(posted([saying('noted')])).toEqual([]);
});

test('a turn with no replies, as a release stored it, gives a thread its whole summary and resolves nothing', () => {
  const summary = 'R1: Done.\n\nR2: No.';
  expect(posted([{ summary }])).toMatchObject([{ account: summary, isMet: false }]);
  expect(posted([{ summary }], null)).toEqual([]);
});
