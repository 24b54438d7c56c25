import { setImmediate } from 'node:timers/promises';
import { GoalState } from '../../src/goal/store/goal-state.ts';
import { OutboxPublisher } from '../../src/loop/outbox-publisher.ts';
import { aGoal } from '../support/goals.js';

test('a long turn is shown after a minute and then every three, with no save', async () => {
  let now = 0;
  let tick;
  let saves = 0;
  const minutesShown = [];
  const clock = { now: () => now, every: (_, run) => (tick = run) };
  const state = new GoalState(aGoal(), clock);
  const lease = { saved: state.goal, saveChanges: async () => saves++ };
  const publish = async ({ spent, display, thread }) => {
    minutesShown.push(Math.round(spent.minutes));
    return { display, thread, posted: [] };
  };
  const outbox = new OutboxPublisher({ state, lease, clock, host: { publish } });
  outbox.keepFresh();
  await outbox.publish();
  for (; now <= 10 * 60_000; now += 5000) {
    tick();
    await setImmediate();
  }
  expect([minutesShown, saves]).toEqual([[0, 1, 4, 7, 10], 1]);
});
