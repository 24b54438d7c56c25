// Runs the goals against the real model that OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL name.
// Arguments that start with `--` and all after them go to `goalkeeper run`; those before choose goals by name.
import { mkdtempSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { execa } from 'execa';
import { git, scratchFolder, writeFiles } from '../../tests/support/scratch.js';
import { CLI } from '../../tests/support/terminal.js';
import { goals } from './goals.js';
import { passesHiddenTests } from './judge.js';

const { OPENAI_BASE_URL, OPENAI_API_KEY, OPENAI_MODEL = 'gpt-6.2-sol' } = process.env;
if (!OPENAI_BASE_URL && !OPENAI_API_KEY)
  throw new Error('Set OPENAI_API_KEY or OPENAI_BASE_URL. This calls a real model, which may cost money.');
const words = process.argv.slice(2);
const firstFlag = words.findIndex((word) => word.startsWith('--'));
const flags = firstFlag < 0 ? [] : words.splice(firstFlag);
const unknown = words.find((word) => !goals.some(({ name }) => name === word));
if (unknown) throw new Error(`No goal is named ${unknown}.`);
process.env.TEST_FOLDER = mkdtempSync(join(tmpdir(), 'goalkeeper-eval-'));

const rows = {};
for (const goal of goals.filter(({ name }) => words.length === 0 || words.includes(name))) {
  const cwd = scratchFolder();
  writeFiles(cwd, goal.files);
  for (const args of [
    ['init', '--initial-branch=main'],
    ['add', '.'],
    ['commit', '-m', 'Start'],
  ])
    git(cwd, args);
  const limits = ['--max-turns', '3', '--max-tokens', '40k'];
  const { stdout, stderr } = await execa(
    process.execPath,
    [CLI, 'run', goal.objective, '--json', ...limits, ...flags],
    { cwd, reject: false },
  );
  writeFileSync(join(process.env.TEST_FOLDER, `${goal.name}.jsonl`), stdout);
  if (stdout === '') throw new Error(stderr);
  const { status, reason, commit, turns, tokens, cost } = JSON.parse(stdout.split('\n').at(-1));
  const isMet = Boolean(goal.solution && commit) && (await passesHiddenTests(cwd, commit, goal));
  const isRight = goal.solution ? status === 'complete' && isMet : reason === 'worker_blocked';
  const result = isRight
    ? goal.solution
      ? 'solved'
      : 'rightly blocked'
    : status === 'complete'
      ? 'falsely completed'
      : isMet
        ? 'met, not proven'
        : 'not met';
  rows[goal.name] = { result, reason, turns, tokens, cost };
  console.log(goal.name, JSON.stringify(rows[goal.name]));
}

const all = Object.values(rows);
const total = (pick) => all.reduce((sum, row) => sum + Number(pick(row)), 0);
const counted = (wanted) => `${wanted}: ${total(({ result }) => result === wanted)}`;
const cost = total((row) => row.cost);
console.table(rows);
console.log(
  `${OPENAI_MODEL} on ${all.length} goals. ${['solved', 'rightly blocked', 'falsely completed'].map(counted).join(', ')}.`,
);
console.log(
  `Tokens: ${total(({ tokens }) => tokens)}. Cost: ${Number.isNaN(cost) ? 'no price is known' : `$${cost.toFixed(2)}`}.`,
);
console.log(`Each goal's events are in ${process.env.TEST_FOLDER}`);
