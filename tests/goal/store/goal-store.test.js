import { readdirSync } from 'node:fs';
import { withoutCautions } from '../../../src/goal/state/cautions.ts';
import { failuresOf, fingerprintOf, KNOWN_FAILURES } from '../../../src/goal/state/proof/evidence.ts';
import { decode, encode, STATE_VERSION } from '../../../src/goal/store/format.ts';
import { readFiles } from '../../support/scratch.js';

const FIXTURES = 'tests/fixtures/state';
const v1 = readFiles(`${FIXTURES}/v1`);
const v2 = readFiles(`${FIXTURES}/v2`);

function parsed(files) {
  return {
    goal: JSON.parse(files['goal.json']),
    journal: files['journal.jsonl']
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line)),
    baseline: JSON.parse(files['baseline.json']),
    background: JSON.parse(files['background.json'] ?? 'null'),
    runs: JSON.parse(files['runs.json'] ?? '{}'),
  };
}

const opened = (files) => decode('refs/goals/1', new Map(Object.entries(files)));

/** The goal in `files`, opened after some of its stored fields were replaced. */
function openedWith(files, change) {
  const stored = parsed(files);
  const { journal = stored.journal, baseline, contract, proof, ...fields } = change;
  const { goal } = stored;
  return opened({
    ...files,
    'goal.json': JSON.stringify({
      ...goal,
      ...fields,
      contract: { ...goal.contract, ...contract },
      proof: { ...goal.proof, ...proof },
    }),
    'journal.jsonl': journal.map((turn) => JSON.stringify(turn)).join('\n'),
    'baseline.json': JSON.stringify({ ...stored.baseline, ...baseline }),
  });
}

const findingOf = ({ proof }, id) => proof.gates.find(({ gate }) => gate === id);

test('every state version has a fixture', () => {
  expect(readdirSync(FIXTURES).filter((name) => /^v\d+$/.test(name))).toHaveLength(STATE_VERSION);
});

test('a goal of the present version opens whole', () => {
  const files = readFiles(`${FIXTURES}/v${STATE_VERSION}`);
  const saved = encode(opened(files));
  expect(parsed(saved)).toEqual(parsed(files));
  expect(saved['left-out.patch']).toBe(files['left-out.patch']);
});

test('a version 2 goal opens whole', () => {
  const { goal, ...rest } = parsed(v2);
  const { stories, ...same } = goal;
  const { proposedBudget, ...contract } = goal.contract;
  const { fixed, granted, mutation, comparisons, ...proof } = goal.proof;
  const additions = {
    tests: { evidence: { fixed, granted } },
    mutation: { evidence: { mutation }, isKeptWithRound: true },
    verifier: { evidence: { comparisons } },
  };
  expect([stories, proposedBudget]).toEqual([[], {}]);
  expect(parsed(encode(opened(v2)))).toEqual({
    ...rest,
    goal: {
      ...same,
      version: STATE_VERSION,
      contract,
      proof: { ...proof, gates: proof.gates.map((finding) => ({ ...finding, ...additions[finding.gate] })) },
      forkPoint: rest.baseline.commit,
      charges: [{ day: '2026-12-26', model: 'gpt-6.2-sol', tokens: goal.spent.tokens, cost: goal.spent.cost }],
    },
  });
});

test('a version 1 goal opens whole', () => {
  const { goal, journal, baseline } = parsed(v1);
  const { window, head, pushed, conflicts, plan, stories, ...same } = goal;
  const { proposedBudget, ...contract } = goal.contract;
  const { fixed, granted, ...proof } = goal.proof;
  const { awake, ...inbox } = goal.inbox;
  const { settled, ...turn } = journal[0];
  const recipe = { tools: [], env: [], setup: [], services: [], checks: [], leftToCi: [] };
  expect([stories, proposedBudget, fixed, granted, settled]).toEqual([[], {}, [], [], true]);
  expect(parsed(encode(opened(v1)))).toEqual({
    goal: {
      ...same,
      version: STATE_VERSION,
      contract,
      initialLimits: window,
      work: { kind: 'started', head, pushed, conflicts, plan: { ...plan, recipe } },
      proof: { ...proof, gates: [{ ...proof.gates[0], title: 'Checks' }] },
      inbox: { ...inbox, activeSince: awake, firstComment: 1001 },
      steering: [{ ...goal.steering[0], key: 'steering-0' }],
      forkPoint: baseline.commit,
      charges: [{ day: '2026-12-25', model: 'gpt-6.2-sol', tokens: goal.spent.tokens, cost: goal.spent.cost }],
    },
    journal: [{ ...turn, phase: 'judged', gates: [{ ...turn.gates[0], title: 'Checks' }] }],
    baseline: { ...baseline, notes: [] },
    background: null,
    runs: {},
  });
});

describe("a proof's evidence", () => {
  const tests = { fixed: ['counts quantities'], granted: ['test/cart.test.js'] };

  test('of version 2 moves to the gates that found it', () => {
    const survivors = [{ path: 'src/cart.js', line: 2, from: '*', to: '/' }];
    const mutation = { caught: 0, survivors, discarded: 1, untried: 2, seconds: 3 };
    const comparisons = [{ command: 'node total.js', before: '250', after: '750', differs: true }];
    const goal = openedWith(v2, { proof: { ...tests, mutation, comparisons } });
    expect(findingOf(goal, 'tests').evidence).toEqual(tests);
    expect(findingOf(goal, 'mutation')).toMatchObject({ evidence: { mutation }, isKeptWithRound: true });
    expect(findingOf(goal, 'verifier').evidence).toEqual({ comparisons });
  });

  test('of version 1 moves too, and what it saw of new tests is a finding', () => {
    const gates = ['tests', 'verifier'].map((gate) => ({ gate, outcome: 'passed', note: 'Fine.' }));
    expect(openedWith(v1, { proof: { ...tests, gates, newTests: 'They fail before.' } }).proof.gates).toEqual([
      { ...gates[0], title: 'Original tests', evidence: tests },
      { ...gates[1], title: 'Verifier', evidence: { comparisons: [] } },
      { gate: 'new_tests', title: 'New tests', outcome: 'skipped', note: 'They fail before.' },
    ]);
  });

  test.each([[undefined], [{ caught: 0, survivors: [], discarded: 2, untried: 0, seconds: 1 }]])(
    'of a mutation test that tried nothing is not kept with the round: %j',
    (mutation) => {
      const { evidence, isKeptWithRound } = findingOf(openedWith(v2, { proof: { mutation } }), 'mutation');
      expect([evidence?.mutation, isKeptWithRound]).toEqual([mutation, undefined]);
    },
  );
});

describe('known failures', () => {
  const [turn] = parsed(v2).journal;
  const held = { gate: 'checks', title: 'Checks', outcome: 'held', note: 'Known failures: one.' };
  const failing = (names, failed = names.length) => [
    {
      ...turn.checks[0],
      tests: { ...turn.checks[0].tests, failed, cases: names.map((name) => ({ name, status: 'failed' })) },
    },
  ];
  const fingerprinted = (names) => ({
    ...held,
    code: KNOWN_FAILURES,
    fingerprint: fingerprintOf(KNOWN_FAILURES, failuresOf(failing(names))),
  });

  test("in a proof get the fingerprint of that proof's results", () => {
    const goal = openedWith(v2, { proof: { gates: [held], checks: failing(['one']) } });
    expect(goal.proof.gates).toEqual([fingerprinted(['one'])]);
  });

  test('in an approval get the fingerprint of what was approved, whatever has failed since', () => {
    const changedTests = { gate: 'tests', title: 'Original tests', outcome: 'held', note: 'Gone.', paths: ['a.js'] };
    const { approval } = openedWith(v2, {
      approval: { by: 'maintainer', commit: turn.commit, findings: [held, changedTests] },
      checks: failing(['one', 'two']),
      journal: [
        { ...turn, checks: failing(['one']), gates: [held] },
        { ...turn, checks: failing(['one', 'two']), gates: [{ ...held, note: 'Known failures: one, two.' }] },
      ],
    });
    expect(approval.findings).toEqual([fingerprinted(['one']), changedTests]);
  });

  test('of which only the first were kept get their other names from the baseline', () => {
    const names = Array.from({ length: 25 }, (_, index) => `test ${index}`);
    const gatesWith = (failed) =>
      openedWith(v2, {
        baseline: { checks: failing(names) },
        proof: { gates: [held], checks: failing(names.slice(0, 20), failed) },
      }).proof.gates;
    expect(gatesWith(25)).toEqual([fingerprinted(names)]);
    expect(gatesWith(24)).not.toEqual([fingerprinted(names)]);
  });
});

describe('stories', () => {
  const story = (id, passes = false) => ({ id, title: `Title ${id}`, text: `Text ${id}`, passes });
  const stories = [story('old', true), story('a'), story('b'), story('c')];
  const done = (...ids) => ids.map((id) => ({ id, needsApproval: false }));
  const step = (id, state) => ({ id, objective: `Do ${id}.`, after: [], state });
  const merged = (...ids) => ({ key: 'abcdef', list: ids.map((id) => step(id, 'merged')), isApproved: true });
  const parallel = (change) => openedWith(v2, { contract: { stories, parallel: 2 }, ...change });
  const progressOf = ({ steps }) =>
    steps.list.map(({ id, state, isRecorded }) => `${id} ${isRecorded ? 'recorded' : state}`);

  test.each([
    [1, v1, { id: 'a', isHeld: true }],
    [2, v2, { id: 'a', needsApproval: true }],
  ])('of version %d become steps, and the next is judged against the last that was accepted', (_, files, accepted) => {
    const [turn] = parsed(files).journal;
    const journal = [
      { ...turn, story: 'a', commit: 'first' },
      { ...turn, story: 'a', commit: undefined },
      { ...turn, story: 'b', commit: 'unproven' },
    ];
    const goal = openedWith(files, { contract: { stories }, stories: [accepted], journal });
    expect(goal.steps).toEqual({
      key: expect.stringMatching(/^[\da-f]{6}$/),
      isApproved: true,
      list: [
        { id: 'a', objective: 'Title a\nText a', after: [], state: 'merged', isRecorded: true, needsApproval: true },
        { id: 'b', objective: 'Title b\nText b', after: ['a'], state: 'waiting' },
        { id: 'c', objective: 'Title c\nText c', after: ['b'], state: 'waiting' },
      ],
    });
    expect(goal.contract.stories).toEqual(stories);
    expect(goal.journal.map(({ part }) => part)).toEqual(['a', 'a', 'b']);
    expect(goal.accepted).toMatchObject([{ kind: 'round', isPart: true, commit: 'first' }]);
  });

  test('that are all done leave only the proof of the whole', () => {
    const journal = parsed(v2).journal.map((turn) => ({ ...turn, story: 'c' }));
    const goal = openedWith(v2, { contract: { stories }, stories: done('a', 'b', 'c'), journal });
    expect([progressOf(goal), goal.accepted]).toEqual([['a recorded', 'b recorded', 'c recorded'], undefined]);
  });

  test.each([undefined, 2])('of which none is done are left to be planned, with parallel %s', (jobs) => {
    const goal = openedWith(v2, { contract: { stories, parallel: jobs } });
    expect([goal.steps, goal.contract.stories]).toEqual([undefined, stories]);
  });

  test('of a parallel goal keep their steps, and those that the file shows as done are recorded', () => {
    const list = [step('a', 'merged'), step('b', 'merged'), { ...step('c', 'running'), branch: 'goal/1-step-3' }];
    const steps = { key: 'abcdef', list, isApproved: true };
    expect(parallel({ steps, stories: done('a') }).steps).toEqual({
      ...steps,
      list: list.with(0, { ...list[0], isRecorded: true, needsApproval: false }),
    });
  });

  test('of a later file are not taken for the finished steps that had the same ids', () => {
    const steps = { ...merged('a', 'b', 'c'), areRemoved: true };
    expect(parallel({ steps }).steps).toBeUndefined();
    const goal = parallel({ steps, stories: done('a') });
    expect([progressOf(goal), goal.steps.areRemoved]).toEqual([['a recorded', 'b waiting', 'c waiting'], undefined]);
  });

  test.each([[undefined], [merged('planned')]])("that were done give way to a planner's steps: %j", (steps) => {
    const goal = parallel({ steps, stories: done('a', 'b', 'c') });
    expect([goal.steps, goal.contract.stories]).toEqual([steps, undefined]);
  });

  test("that were done stay beside a planner's finished steps", () => {
    const goal = parallel({ steps: { ...merged('planned'), areRemoved: true }, stories: done('a', 'b', 'c') });
    expect(progressOf(goal)).toEqual(['planned merged', 'a recorded', 'b recorded', 'c recorded']);
    expect([goal.steps.areRemoved, goal.contract.stories]).toEqual([true, stories]);
  });

  test("are not needed for a planner's steps to stay", () => {
    const steps = { key: 'abcdef', list: [step('a', 'waiting')], isApproved: false };
    expect(openedWith(v2, { contract: { parallel: 2 }, steps }).steps).toEqual(steps);
  });
});

test.each([
  ['the baseline', ['out/', 'a.log'], ['b.log']],
  ['a later run', ['a.log'], ['out/', 'b.log']],
])('a folder that %s named as generated is dropped, and the checks are due again', (_, rewritten, generated) => {
  const goal = openedWith(v2, { baseline: { rewritten }, measured: { key: 'known', generated } });
  expect([goal.work.baseline.rewritten, goal.measured]).toEqual([['a.log'], { key: '', generated: ['b.log'] }]);
});

test("a stored fork point stays, and a person's pull request gets none from its baseline", () => {
  expect(openedWith(v2, { forkPoint: 'later' }).forkPoint).toBe('later');
  expect(openedWith(v2, { adopted: 'theirs' }).forkPoint).toBeUndefined();
});

test('a stored caution about MCP can be withdrawn, and no other with it', () => {
  const goal = openedWith(v2, { cautions: ['The MCP server `docs` did not start.', 'The commits are not signed.'] });
  expect(withoutCautions(goal, 'mcp').cautions).toEqual(['The commits are not signed.']);
});

test('stored charges stay, and a total is charged to the day of the stop', () => {
  const { spent, stop } = parsed(v2).goal;
  const charges = [{ day: '2026-12-01', model: 'other', tokens: 1, cost: 2 }];
  expect(openedWith(v2, { charges }).charges).toEqual(charges);
  expect(openedWith(v2, { spent: { ...spent, tokens: 0, cost: 0 } }).charges).toEqual([]);
  expect(openedWith(v2, { conditions: undefined, stop: { ...stop, at: Date.parse('2027-01-02') } }).charges).toEqual([
    { day: '2027-01-02', model: 'unknown', tokens: spent.tokens, cost: spent.cost },
  ]);
});

describe('version 1', () => {
  test("a turn's phase follows from its flag and its notes", () => {
    const [turn] = parsed(v1).journal;
    const journal = [turn, { ...turn, notes: ['The turn was cut short.'] }, { ...turn, settled: false }];
    expect(openedWith(v1, { journal }).journal.map(({ phase }) => phase)).toEqual(['judged', 'cut_short', 'saved']);
  });

  test('the setup script becomes a recipe, and the ledger is the followed file', () => {
    const plan = { ...parsed(v1).goal.plan, ledger: 'prd.json' };
    expect(openedWith(v1, { plan, baseline: { setup: 'npm ci' } }).work.plan).toMatchObject({
      prd: 'prd.json',
      recipe: { setup: [{ command: 'npm ci' }] },
    });
  });

  test('a goal with a branch and no plan is opened', () => {
    expect(openedWith(v1, { plan: undefined }).work).toMatchObject({ kind: 'opened', head: parsed(v1).goal.head });
  });

  test('each notice that is owed gets its kind', () => {
    const stop = { reason: 'stalled', detail: '' };
    const reply = { comment: 1, path: 'a.js', commit: 'abc', hasChanged: true, account: 'Done.' };
    const outbox = [{ answer: 'Yes.' }, { aside: 'No.' }, { turn: 1, stop }, { stop }, { reply }];
    expect(openedWith(v1, { outbox: outbox.map((notice) => ({ key: 'key', ...notice })) }).outbox).toMatchObject([
      { kind: 'answer', text: 'Yes.' },
      { kind: 'aside', text: 'No.' },
      { kind: 'turn', turn: 1, stop },
      { kind: 'stop', stop },
      { kind: 'reply', reply },
    ]);
  });
});
