import { readdirSync } from 'node:fs';
import { decode, encode, STATE_VERSION } from '../../src/store/format.ts';
import { fixDiscount } from '../support/example.js';
import { complete, roles } from '../support/model/script.js';
import { git, readFiles } from '../support/scratch.js';
import { World } from '../support/world.js';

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

const withoutProposedBudget = ({ proposedBudget: _, ...contract }) => contract;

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

test('a version 1 goal is carried on, with its commits, its unfinished work and its spend', async () => {
  using world = await World.quick({ script: roles([fixDiscount, complete()]) });
  git(world.git.folder, ['fetch', '--force', `${process.cwd()}/${FIXTURES}/v1.bundle`, 'refs/heads/*:refs/heads/*']);
  world.git.push('refs/goals/1', stored);
  const before = world.goal();
  world.hub.openPull({ branch: before.branch, draft: true });
  world.hub.runs.set(`${before.lease.run}/1`, { status: 'completed' });

  const { outputs } = await world.run(world.hub.event('workflow_dispatch', undefined, { inputs: { goal: '1' } }));
  expect(outputs).toMatchObject({ status: 'complete', turns: '3', 'pull-request': '2' });
  expect(world.git.git('diff', '--name-only', 'main', outputs.branch)).toBe('NOTES.md\nsrc/cart.js');
  expect(Number(outputs.tokens)).toBe(before.lease.ceiling.tokens + world.model.billed.tokens);
  expect(world.model.requestsBy('verifier')[0].text).toContain('Keep the function names.');
});

test.each([
  [
    'newer',
    { 'goal.json': stored['goal.json'].replace('"version": 1', '"version": 99') },
    'stored by a newer Goalkeeper',
  ],
  ['cut short', { 'goal.json': stored['goal.json'].slice(0, 500) }, '`goal.json` is not valid'],
  ['missing a file', { 'journal.jsonl': null }, '`journal.jsonl` is missing'],
  [
    'holding a bad value',
    { 'goal.json': stored['goal.json'].replace('"status": "active"', '"status": "odd"') },
    '`status` is not valid',
  ],
])('a state that is %s is refused, and never overwritten', async (_, change, message) => {
  using world = await World.quick();
  const commit = world.git.push('refs/goals/1', { ...stored, ...change });
  expect(await world.say('/goal set Start again')).toMatchObject({
    exitCode: 1,
    outputs: { reason: 'unreadable_state' },
  });
  expect([world.lastComment, world.git.tip('refs/goals/1')]).toEqual([expect.stringContaining(message), commit]);
});
