import { GoalState } from '../../../src/goal/store/goal-state.ts';
import { systemClock } from '../../../src/lib/clock.ts';
import { decide } from '../../../src/loop/checkpoint/decide.ts';
import { modeOf, modes } from '../../../src/loop/modes/index.ts';
import { withTurnTried } from '../../../src/loop/modes/ratchet/rules.ts';
import { commentOf } from '../../support/goal-reports.js';
import { aGoal, aTurn, workAt } from '../../support/goals.js';

const FACTS = { now: 7, generated: [], sentBack: [], hasMoved: false, changedSinceReview: [] };

/** The goal after turns whose changes were measured with these outcomes. */
async function after(outcomes, budget = '') {
  const text = `Shrink it\nMetric: \`bash bench/run.sh\` size lowest\n${budget}`;
  const branch = workAt();
  const state = new GoalState(aGoal({ text, work: branch }), systemClock, modes);
  for (const [index, outcome] of outcomes.entries()) {
    state.apply({ type: 'turn_started' });
    state.apply({ type: 'turn_ended', turn: aTurn({ number: index + 1 }), branch, stall: state.goal.stall });
    const attempt = { outcome, summary: 'An idea', note: 'It was measured.' };
    state.update((goal) => withTurnTried(goal, attempt, `tree ${index}`));
    const modeStop = await modeOf(state.goal).afterTurn({ state });
    state.apply(decide({ ...FACTS, goal: state.goal, task: state.task, modeStop }).next);
  }
  return state.goal;
}

const dropped = (turns) => Array(turns).fill('dropped');

test.each([
  ['four turns with no gain', ['kept', ...dropped(4)], 'continue'],
  ['five that are not in a row', ['kept', ...dropped(4), 'kept', 'dropped'], 'continue'],
  ['five in a row', ['kept', ...dropped(5)], 'complete'],
])('after %s, the claim is as the ratchet finds it', async (_, outcomes, proposal) => {
  const { journal, ratchet: found } = await after(outcomes);
  expect([journal.at(-1).proposal, found.isOver ?? false]).toEqual([proposal, proposal === 'complete']);
});

test('a budget that ends with no gain is not complete', async () => {
  const goal = await after(['dropped'], 'Budget: 1 turn');
  expect(goal.stop.reason).toBe('max_turns');
  expect(commentOf(goal)).toContain('No change improved size');
});
