import { applyEvent } from '../../../src/goal/state/events.ts';
import { goalSchema } from '../../../src/goal/state/goal.ts';
import { firstGoal } from '../../../src/goal/state/orders.ts';
import { aGoal, aProof, aTurn, LIMITS, message, workAt } from '../../support/goals.js';

const after = (goal, ...events) => events.reduce((now, event) => applyEvent(now, event), goal);
const received = (key, order) => ({ type: 'message_received', message: message(key, order) });
const JUDGED = { type: 'turn_judged', gates: [], feedback: [], sentBack: [], answered: [], replies: [] };
const STOP = { reason: 'max_turns', detail: '' };
const SET = {
  kind: 'set',
  contract: aGoal().contract,
  placement: { id: '1', base: 'main', branch: 'b', limits: LIMITS },
};
const midMerge = { head: 'h', pushed: true, patch: 'p', merging: 'm', conflicts: ['a.js'] };
const atCheckpoint = aGoal({ work: workAt('h', midMerge), journal: [aTurn()] });

test("a turn's report and the stop that follows it are one comment, unless the report may be on show", () => {
  const judged = after(atCheckpoint, JUDGED);
  const outboxWith = (sent) => after(judged, { type: 'stopped', stop: STOP, sent }).outbox;
  expect(outboxWith([])).toMatchObject([{ kind: 'turn', stop: STOP }]);
  expect(outboxWith(judged.outbox)).toEqual([judged.outbox[0], expect.objectContaining({ kind: 'stop', stop: STOP })]);
  expect(after(atCheckpoint, { ...JUDGED, stop: STOP }).outbox).toEqual(outboxWith([]));
});

test("a turn's journal entry and its work arrive together", () => {
  const ended = { type: 'turn_ended', turn: aTurn(), branch: midMerge, stall: aGoal().stall };
  expect(after(aGoal({ work: workAt() }), ended)).toMatchObject({ journal: [{ phase: 'saved' }], work: midMerge });
});

test('a push leaves no patch, merge or conflict behind, and gives the turn its commit', () => {
  const changes = { files: 1, added: 1, removed: 0 };
  const { work, journal } = after(atCheckpoint, { type: 'work_pushed', head: 'new', changes });
  expect(work).toEqual(workAt('new'));
  expect(journal).toMatchObject([{ commit: 'new', changes }]);
});

test('a new goal has the unfinished work of the last one only if it keeps the branch', () => {
  const workAfter = (reuseBranch) => after(atCheckpoint, received('m', { ...SET, reuseBranch })).work;
  expect(workAfter(false)).toEqual({ kind: 'unstarted', pushed: false });
  expect(workAfter(true)).toEqual({ kind: 'opened', ...midMerge });
});

test('of two comments with the same words, only the one that was given is marked as heard', () => {
  const steer = { kind: 'steer', text: 'Hurry.' };
  const delivered = { type: 'mail_delivered', steering: ['one'], requests: [] };
  const { steering } = after(aGoal(), received('one', steer), received('two', steer), delivered);
  expect(steering.map((entry) => entry.delivered)).toEqual([true, false]);
});

test('the comment that set the first goal stays the start of the thread', () => {
  const first = firstGoal({ ...message('comment-7', SET), comment: 7 });
  const second = after(first, { type: 'message_received', message: { ...message('comment-9', SET), comment: 9 } });
  const byLabel = firstGoal(message('label-3', SET));
  expect([first, second, byLabel].map(({ inbox }) => inbox.firstComment)).toEqual([7, 7, undefined]);
});

test('a goal that was stopped during its proof is not judged', () => {
  const paused = after(atCheckpoint, received('m', { kind: 'stop', reason: 'requested' }));
  expect(after(paused, { ...JUDGED, proof: aProof(), stop: { reason: 'proven', detail: '' } })).toBe(paused);
});

test.each([
  ['an active goal with a stop', { stop: STOP }],
  ['a stopped goal with none', { status: 'paused' }],
  ["a status that is not its stop's", { status: 'paused', stop: STOP }],
  ['a complete goal with no proof', { status: 'complete', stop: { reason: 'proven', detail: '' } }],
  ['started work with no head', { work: { ...workAt(), head: undefined } }],
])('%s cannot be read', (_, fields) => {
  expect([aGoal(), aGoal(fields)].map((goal) => goalSchema.safeParse(goal).success)).toEqual([true, false]);
});
