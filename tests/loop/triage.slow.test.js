import { fixBoth } from '../support/example.js';
import { localLoop } from '../support/local-loop.js';
import { bash, blocked, carryOn, complete, roles } from '../support/model/script.js';
import { apiError } from '../support/model/server.js';

const PROSE = () => ({ text: 'Hard to say.' });

test('words that mean stop end the work before its next call', async () => {
  await using loop = await localLoop();
  const speak = () => {
    loop.comment('/goal por favor, para');
    loop.model.readings.push({ intent: 'stop' });
    return bash('true');
  };
  loop.model.script = roles([speak, carryOn()]);
  expect(await loop.say('/goal Fix the cart')).toMatchObject({ status: 'paused', reason: 'requested' });
  expect([loop.model.requests.length, loop.goal().spent.tokens]).toEqual([1, loop.model.billed.tokens]);
});

test("a pause does not wait for a triage that waits for the worker's call", async () => {
  await using loop = await localLoop({ speed: 20 });
  const speak = () => {
    loop.comment('/goal mind the rounding');
    loop.comment('/goal pause');
    return { ...carryOn(), cut: 'stall' };
  };
  loop.model.script = roles([speak]);
  expect(await loop.say('/goal Fix the cart')).toMatchObject({ status: 'paused', reason: 'requested' });
  expect([loop.model.requests.length, loop.goal().steering[0].text]).toEqual([1, 'mind the rounding']);
});

test('with no reading the goal pauses, a resume takes the words as work, and an answer needs no command', async () => {
  await using loop = await localLoop({ script: roles([blocked('Which rounding?'), fixBoth, complete()]) });
  loop.model.readings = [PROSE, PROSE];
  expect(await loop.say('/goal Fix the cart')).toMatchObject({ status: 'paused', reason: 'triage_failed' });
  expect([loop.model.triaged.length, loop.model.requests, loop.goal().work.kind]).toEqual([2, [], 'unstarted']);

  expect((await loop.say('/goal resume')).reason).toBe('worker_blocked');
  expect(loop.model.triaged).toHaveLength(2);
  expect((await loop.say('/goal half up')).status).toBe('complete');
  expect(loop.model.triaged.at(-1).text).toContain('waits for answers');
});

test("after a server's fault the words are read at the resume, so their limit holds", async () => {
  await using loop = await localLoop({ script: roles([carryOn()]) });
  loop.model.readings = [() => apiError(429, 'insufficient_quota', 'No credit.'), { intent: 'work', budget: '1 turn' }];
  expect((await loop.say('/goal Fix the cart in one go')).reason).toBe('quota');
  expect((await loop.say('/goal resume')).reason).toBe('max_turns');
  expect([loop.goal().spent.turns, loop.card]).toEqual([1, expect.stringContaining('Spend at most 1 turn.')]);
});

test('words to a finished goal that has too little left to read them start no work', async () => {
  await using loop = await localLoop({ script: roles([fixBoth, complete()]) });
  await loop.say('/goal Fix the cart');
  const stored = JSON.parse(loop.git.read('refs/goals/1', 'goal.json'));
  loop.git.push('refs/goals/1', { 'goal.json': JSON.stringify({ ...stored, spent: { ...stored.spent, cost: 10 } }) });
  const billed = { ...loop.model.billed };
  expect([(await loop.say('/goal cost')).reason, loop.model.billed]).toEqual(['triage_failed', billed]);
});
