import { setImmediate as nextTurn } from 'node:timers/promises';
import { blobsOf, decode, encode } from '../../src/goal/store/format.ts';
import { GoalState } from '../../src/goal/store/goal-state.ts';
import { systemClock } from '../../src/lib/clock.ts';
import { Halt, messageOf } from '../../src/lib/errors/errors.ts';
import { EarlyVerifier } from '../../src/loop/checkpoint/early-verifier.ts';
import { Overlap } from '../../src/loop/overlap.ts';
import { resolveSettings } from '../../src/settings/settings.ts';
import { aGoal, aTurn, workAt } from '../support/goals.js';

function open({ inputs = {}, yaml, text, seconds, fields } = {}) {
  const state = new GoalState(aGoal({ text, ...fields }), systemClock, []);
  const run = { state, settings: resolveSettings(inputs, yaml), variables: { GOALKEEPER_OVERLAP_SECONDS: seconds } };
  return { state, overlap: new Overlap(run, { needsBaseline: false }) };
}

const pending = { ...workAt(), baseline: { ...workAt().baseline, isPending: true } };

/** A worker's first turn, beside a `baseline` that the test ends. */
function startTurn(takeTurn, signal = new AbortController().signal) {
  const { state, overlap } = open({ fields: { work: pending } });
  const baseline = Promise.withResolvers();
  overlap.early.expect(baseline.promise, { processes: { endTurn: async () => {} } });
  const worker = overlap.early.around({ takeTurn: (assignment) => takeTurn(assignment, state) });
  const turn = worker.takeTurn({ mailbox: async () => {}, signal });
  return { state, overlap, baseline, turn };
}

test.each([
  ['the defaults', {}, true],
  ['no network', { yaml: 'network: off' }, true],
  ['an open network', { yaml: 'network: on' }, false],
  ['no sandbox', { inputs: { sandbox: 'off' } }, false],
  ['a forwarded port', { yaml: 'network: [setup, "localhost:5432"]' }, false],
  ['a metric', { text: 'Speed it up\nMetric: `sh bench.sh` ms <= 5' }, false],
  ['an outside engine', { inputs: { engine: 'codex' } }, false],
  ['one turn', { fields: { limits: { turns: 1 } } }, false],
  ["a fork's code", { fields: { fork: {} } }, false],
  ['overlap turned off', { seconds: 'never' }, false],
])('whether the worker may start early, with %s', (_, options, expected) => {
  expect(open(options).overlap.early !== undefined).toBe(expected);
});

test.each([
  ['tokens', 200_000],
  ['cost', 1],
])('a worker that has spent a tenth of its %s waits for the baseline', async (name, tenth) => {
  let calls = 0;
  const { baseline, turn } = startTurn(async ({ mailbox }, state) => {
    for (; calls < 3; calls++) {
      await mailbox();
      state.apply({ type: 'call_charged', spend: { tokens: 0, cost: 0, [name]: tenth / 2 }, model: 'any', at: 0 });
    }
    return { worked: true };
  });
  await nextTurn();
  expect(calls).toBe(2);
  baseline.resolve();
  await turn;
  expect(calls).toBe(3);
});

test('a turn that uses up the tokens waits for the baseline, since its claim is still tested', async () => {
  const result = { worked: true, halt: new Halt('max_tokens') };
  const { baseline, turn } = startTurn(async () => result);
  expect(await Promise.race([turn, nextTurn('waiting')])).toBe('waiting');
  baseline.resolve();
  expect(await turn).toBe(result);
});

test.each([
  ['keeps its claim when the goal is paused', 'complete', true, 'complete'],
  ['loses an answer, which only the results could bear out', 'answered', true, 'Ended.'],
  ['is cut short when the baseline itself fails', 'complete', false, 'Ended.'],
])('a finished turn that waits for the baseline %s', async (_, proposal, isPaused, outcome) => {
  const pause = new AbortController();
  const { baseline, turn } = startTurn(async () => ({ proposal, worked: true }), pause.signal);
  await nextTurn();
  if (isPaused) pause.abort();
  baseline.reject(new Error('Ended.'));
  expect(await turn.then((result) => result.proposal, messageOf)).toBe(outcome);
});

test('a run that is killed while the baseline is pending has stored its work, and no plan or baseline', () => {
  const goal = aGoal({ work: { ...pending, patch: 'c'.repeat(40) }, journal: [aTurn()] });
  const stored = decode('refs/goals/1', new Map(Object.entries(encode(goal))), new Map(blobsOf(goal)));
  expect(stored.work).toEqual({ ...goal.work, kind: 'opened', plan: undefined, baseline: undefined });
  expect(stored.journal).toEqual(goal.journal);
});

test.each([
  ['stands if the tests catch every mutant', [{ gate: 'mutation' }], [], true],
  ['is dropped for a survivor', [{ gate: 'mutation', detail: 'A survivor.' }], [], false],
  ["is dropped for another gate's finding", [{ gate: 'mutation' }, { gate: 'stray_files' }], [], false],
  ['is dropped for a comment', [{ gate: 'mutation' }], [{ text: 'Keep the old name.' }], false],
])("the verifier's early reply %s", async (_, later, steering, stands) => {
  let hasActed = false;
  await using early = new EarlyVerifier(async (proof, afterReply) => {
    await afterReply();
    hasActed = true;
    return { gates: [...proof.gates, { gate: 'verifier' }] };
  });
  early.start({ gates: [{ gate: 'checks' }] }, aGoal());
  const gates = [{ gate: 'checks' }, ...later];
  const proof = await early.verdictOn({ gates }, aGoal({ steering }));
  expect([proof?.gates, hasActed]).toEqual([stands ? [...gates, { gate: 'verifier' }] : undefined, stands]);
});
