import { bash, carryOn, complete, roles } from './model/script.js';

const NEXT_STEP = `
if [ ! -f CHANGES.md ]; then echo 'Cart fixes' > CHANGES.md; echo more
elif ! grep -q quantity src/cart.js; then sed -i.old 's/item.price/& * item.quantity/' src/cart.js; echo more
else sed -i.old 's|amount - percent|amount - (amount * percent) / 100|' src/cart.js; echo finished
fi; rm -f src/*.old`;

/** A worker with no memory, so that any run can carry on: each turn takes the next of three steps that the checkout lacks. */
export const threeTurns = roles(({ last }) =>
  last === 'more' ? carryOn() : last === 'finished' ? complete() : bash(NEXT_STEP),
);

/** What must be true of a finished goal, whatever happened on the way. */
export function expectFinishedOnce(world) {
  const goal = world.goal();
  expect(goal).toMatchObject({ status: 'complete', outbox: [] });
  expect(world.git.branches()).toEqual([goal.branch, 'main']);
  expect(world.hub.pulls).toMatchObject([{ draft: false, body: expect.stringContaining('Closes #1') }]);
  expect(world.hub.statuses.at(-1)).toMatchObject({ sha: world.git.tip(goal.branch), state: 'success' });
  expect(world.posted(/^card/)).toEqual([expect.stringContaining('✅ Proven')]);
  const turns = world.posted(/^(?!card)/).flatMap((body) => /^\*\*Turn (\d+)/m.exec(body)?.[1] ?? []);
  expect(turns.map(Number)).toEqual(goal.journal.map(({ number }) => number));
  expect(goal.spent.tokens).toBeGreaterThanOrEqual(world.model.billed.tokens);
  expect(goal.spent.cost).toBeGreaterThanOrEqual(world.model.billed.cost - 1e-9);
}
