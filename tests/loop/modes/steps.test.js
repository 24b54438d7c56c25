import { allowanceFor, availableTo, exhaustedResources, noAmounts } from '../../../src/goal/budget/limits.ts';
import { parseContract } from '../../../src/goal/contract/contract.ts';
import { applyEvent } from '../../../src/goal/state/events.ts';
import { newGoal } from '../../../src/goal/state/new-goal.ts';
import { applyMessage } from '../../../src/goal/state/orders.ts';
import { maskedForStore } from '../../../src/goal/store/masking.ts';
import { maskKeyLike } from '../../../src/lib/text/secrets.ts';
import { modes, taskOf } from '../../../src/loop/modes/index.ts';
import { applyStepEvent } from '../../../src/loop/modes/steps/events.ts';
import { followedContract } from '../../../src/loop/modes/steps/file/follow.ts';
import { allowanceOf } from '../../../src/loop/modes/steps/parallel/allowance.ts';
import { aProof } from '../../support/goals.js';

const at = '2026-03-01T10:00:00Z';
const author = { login: 'maintainer', id: 1 };
const limits = { turns: 20, tokens: 2_000_000, minutes: 120, cost: 10 };
const contract = parseContract({ text: 'Port it\nParallel: 2', trusted: true });
const setting = { kind: 'set', contract, placement: { id: '1', base: 'main', branch: 'goal/1', limits } };
const fresh = newGoal({ key: 'first', at, author }, setting);
const order = (goal, given) =>
  applyMessage(goal, { key: `${goal.inbox.handled.length}`, at, author, order: given }, modes);
const first = (goal) => goal.steps.list[0];
const start = (goal, step) =>
  applyStepEvent(goal, { type: 'step_started', id: step.id, allowance: allowanceOf(goal, step) });
const seen = (goal, own) => applyStepEvent(goal, { type: 'step_seen', id: 'a', own: { ...fresh, ...own } });

const steps = ['a', 'b'].map((id) => ({ id, objective: `Port ${id}`, after: [] }));
const planned = applyStepEvent(fresh, { type: 'steps_planned', steps, isApproved: true });
const running = planned.steps.list.reduce(start, planned);

test('while steps hold the budget, the goal is not out of it, risks none of it, and can answer a question', () => {
  expect(exhaustedResources(running)).toEqual([]);
  expect(allowanceFor(running, noAmounts)).toEqual({ tokens: 0, cost: 0 });
  expect(availableTo('wrapUp', running).tokens).toBe(12_000);
});

test.each([
  [1, 1],
  [2, 2],
  [8, 3],
])('a step among %d jobs may spend %d tenths of its share before it saves', (jobs, tenths) => {
  expect(allowanceFor({ ...fresh, parent: { jobs } }, noAmounts)).toEqual({ tokens: tenths * 200_000, cost: tenths });
});

test.each([
  { kind: 'edit', contract },
  { ...setting, keepSpend: true },
])('$kind charges what steps could not give back, and names their branches', (replacing) => {
  const own = { branch: 'goal/1-step-1', work: { pushed: true }, limits: { ...limits, cost: 2 } };
  const before = seen(running, own);
  const { spent, charges, outbox, unmergedBranches } = order(before, replacing);
  const held = 2 + before.steps.list[1].reserved.cost;
  expect([spent.cost, charges[0].cost]).toEqual([held, held]);
  expect(unmergedBranches).toEqual(replacing.kind === 'edit' ? ['goal/1-step-1'] : undefined);
  expect(outbox.at(-1).text).toContain('not merged stays on `goal/1-step-1`.');
});

test('a stop that was answered does not hold the step again, if the run died before it could tell the step', () => {
  const own = { status: 'blocked', stop: { reason: 'worker_blocked', detail: '', at: 5 } };
  const held = seen(running, own);
  const resumed = order(held, { kind: 'resume', grant: {}, hint: 'Blue' });
  expect([held, seen(start(resumed, first(resumed)), own)].map((goal) => first(goal).state)).toEqual([
    'held',
    'waiting',
  ]);
});

test('a step that two limits stopped in turn remembers both', () => {
  const stoppedBy = (reason) => ({ limits: { ...limits, tokens: 100, cost: 0.5 }, stop: { reason, at: 5 } });
  const once = seen(running, stoppedBy('max_tokens'));
  expect(first(seen(start(once, first(once)), stoppedBy('max_cost'))).unusable).toMatchObject({
    tokens: 100,
    cost: 0.5,
  });
});

async function following(file, source, addition = '') {
  const followed = await followedContract(file, addition, async () => source);
  return applyEvent({ ...fresh, contract: followed }, { type: 'lease_taken' }, modes);
}
const waitsIn = (goal) => goal.steps.list.map(({ id, after }) => `${id} ${after.join()}`);
const prd = (stories) => JSON.stringify(Object.entries(stories).map(([id, more]) => ({ id, title: 'Do it', ...more })));

/** The ids of the stories in the order in which the goal's own worker gets them. */
function orderOfWork(goal) {
  const { part } = taskOf(goal);
  if (!part) return [];
  const recorded = { type: 'step_recorded', id: part.id, needsApproval: false, branch: { head: 'h', conflicts: [] } };
  return [part.id + (part.isLast ? ' last' : ''), ...orderOfWork(applyStepEvent(goal, recorded))];
}

test.each([
  ['priority alone', { A: { priority: 2 }, B: { priority: 1 } }, ['B', 'A last']],
  ['a dependency before priority', { A: { priority: 1, dependsOn: ['C'] }, B: {}, C: {} }, ['B', 'C', 'A last']],
  ['ids as people type them', { A: { blocked_by: 'b, Ｃ' }, B: { dependencies: ['c'] }, C: {} }, ['C', 'B', 'A last']],
  ['a dependency that is done', { A: { dependsOn: ['C'] }, B: {}, C: { passes: true } }, ['A', 'B last']],
  ["a package's name", { A: { dependencies: ['zod'] }, B: {} }, ['A', 'B last']],
])('stories are taken one at a time, by %s', async (_, stories, expected) => {
  expect(orderOfWork(await following('prd.json', prd(stories)))).toEqual(expected);
});

test('parallel stories wait only for what they depend on, if the file says', async () => {
  const goal = await following('prd.json', prd({ A: {}, B: {}, C: { dependsOn: ['A'] } }), 'Parallel: 2');
  expect(waitsIn(goal)).toEqual(['A ', 'B ', 'C A']);
});

test('stories that depend on each other are refused by name', async () => {
  const circle = prd({ A: { dependsOn: ['B'] }, B: { dependsOn: ['A'] }, C: {} });
  await expect(following('prd.json', circle)).rejects.toThrow('circle of dependencies: `A`, `B`');
});

test("a checklist's open tasks keep their order, except for marked neighbours under one heading", async () => {
  const tasks =
    '# Do the parts\n## Setup\n- [ ] T1 one\n- [ ] T2 [P] two\n- [ ] T3 [P] three\n## Later\n- [x] T4 four\n- [ ] T5 [P] five\n';
  expect(waitsIn(await following('tasks.md', tasks, 'Parallel: 4'))).toEqual(['T1 ', 'T2 T1', 'T3 T1', 'T5 T2,T3']);
});

test('the order of the stories survives a state that had to be stored with key-like words masked', async () => {
  const ids = ['US-001-user-authentication', 'US-002-user-registration'];
  const goal = await following('prd.json', prd({ [ids[0]]: {}, [ids[1]]: {} }));
  expect(orderOfWork(maskedForStore(goal, maskKeyLike, maskKeyLike))).toEqual([ids[0], `${ids[1]} last`]);
});

describe('a follow-up to a goal that was done in steps', () => {
  const finished = (goal) => ({
    ...goal,
    steps: { ...goal.steps, list: goal.steps.list.map((step) => ({ ...step, state: 'merged', isRecorded: true })) },
    status: 'complete',
    stop: { reason: 'proven', detail: '' },
    proof: aProof(),
  });

  test('takes the stories of another file one at a time, unless it asks for more', async () => {
    const { contract: added } = await following('more.json', prd({ a: {}, b: {} }));
    const extended = order(finished(planned), { kind: 'extend', contract: added });
    expect(orderOfWork(applyEvent(extended, { type: 'lease_taken' }, modes))).toEqual(['a', 'b last']);
  });

  test('that is parallel gets new steps, and the earlier stories still have to hold', async () => {
    const done = finished(await following('prd.json', prd({ A: { acceptanceCriteria: ['Adds up'] } })));
    const extended = applyEvent(order(done, { kind: 'extend', contract }), { type: 'lease_taken' }, modes);
    expect([extended.steps, taskOf(extended).text]).toEqual([undefined, expect.stringContaining('Adds up')]);
  });
});
