import { readdirSync } from 'node:fs';
import { decode, encode, STATE_VERSION } from '../../../src/goal/store/format.ts';
import { readFiles } from '../../support/scratch.js';

const FIXTURES = 'tests/fixtures/state';
const stored = readFiles(`${FIXTURES}/v1`);
const parsed = (files) =>
  ['goal.json', 'baseline.json', 'journal.jsonl', 'background.json'].map((name) =>
    (name.endsWith('l') ? files[name].trim().split('\n') : [files[name] ?? 'null']).map((text) => JSON.parse(text)),
  );
const reopened = (files) => encode(decode('refs/goals/1', new Map(Object.entries(files))));

test('every state version has a fixture', () => {
  expect(readdirSync(FIXTURES).filter((name) => /^v\d+$/.test(name))).toHaveLength(STATE_VERSION);
});

test('a goal of the present version opens whole', () => {
  const files = readFiles(`${FIXTURES}/v${STATE_VERSION}`);
  expect(parsed(reopened(files))).toEqual(parsed(files));
});

function withoutProposedBudget(contract) {
  const { proposedBudget: _, ...rest } = contract;
  return rest;
}

test('a version 2 goal opens whole', () => {
  const files = readFiles(`${FIXTURES}/v2`);
  const [[goal], ...rest] = parsed(files);
  const migrated = { ...goal, version: STATE_VERSION, contract: withoutProposedBudget(goal.contract) };
  expect(parsed(reopened(files))).toEqual([[migrated], ...rest]);
});

test('a version 1 goal opens whole', () => {
  const [
    [{ version: _, contract, window, head, pushed, conflicts, plan, inbox, steering, ...same }],
    baseline,
    journal,
  ] = parsed(stored);
  const { awake, ...read } = inbox;
  expect(parsed(reopened(stored))).toMatchObject([
    [
      {
        ...same,
        contract: withoutProposedBudget(contract),
        initialLimits: window,
        work: { head, pushed, conflicts, plan },
        inbox: { ...read, activeSince: awake },
        steering,
      },
    ],
    baseline,
    journal.map(({ settled, ...turn }) => ({ ...turn, phase: settled ? 'judged' : 'saved' })),
    [null],
  ]);
});
