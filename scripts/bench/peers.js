// Goalkeeper, Codex and Qwen Code side by side, on one scripted model that counts with the o200k tokenizer.
// `--before <folder>` measures an earlier `dist/` too. `--only <name>` picks agents, or with `action` the action.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { shellCall } from '../../tests/support/model/engines.js';
import { roles } from '../../tests/support/model/script.js';
import { Terminal } from '../../tests/support/terminal.js';
import { gitHubCalls, ignoredEventRatio, stoppingSeconds } from './action.js';
import { goalkeeper, peers } from './agents.js';
import { median, printTable, sizeOf, watchMemory, withEachBundle } from './measure.js';
import { proofSeconds } from './proof.js';

const { values: options } = parseArgs({
  options: { runs: { type: 'string', default: '5' }, only: { type: 'string' }, before: { type: 'string' } },
});
const RUNS = Number(options.runs);
const BUDGET = 25_000;
const files = {
  'package.json': '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  'add.js': 'export const add = (a, b) => a - b;\n',
  'add.test.js':
    "import assert from 'node:assert';\nimport test from 'node:test';\nimport { add } from './add.js';\ntest('adds', () => assert.equal(add(2, 3), 5));\n",
};
const JOB = ['ls', 'cat add.js', 'npm test', "perl -pi -e 's/a - b/a + b/' add.js", 'npm test'];
const steps = (many, command) => Array.from({ length: many }, (_, index) => command(index));
/** With a check that costs nothing, all that is measured is the agent's own. */
const NO_WORK = ['--checks', 'true'];

/** Runs the commands, then the agent's completion. A peer is stopped at its next request, so its own verifier is not counted. */
async function play(agent, commands, { flags, budget, measuresMemory } = {}) {
  const left = [...commands];
  const over = Promise.withResolvers();
  let hasCompleted = false;
  const script = roles((request) => {
    if (!shellCall(request, '')) return { text: 'Noted.' };
    if (left.length > 0) return shellCall(request, left.shift());
    if (hasCompleted) over.resolve();
    const reply = hasCompleted ? { text: 'Done.' } : agent.completion;
    hasCompleted = true;
    return reply;
  });
  using terminal = await Terminal.create({ files, script });
  const { model, folder: cwd } = terminal;
  model.needsCap = !agent.program;
  const started = performance.now();
  const child = agent.start({ cwd, model, flags, budget });
  child.stdout.resume();
  const memory = measuresMemory && watchMemory(child.pid);
  const { exitCode, timedOut } = (await Promise.race([child, over.promise])) ?? {};
  const peak = memory?.();
  if (timedOut && !budget) throw new Error(`${agent.name} did not end.`);
  if (exitCode === undefined && !timedOut) process.kill(-Number(child.pid), 'SIGKILL');
  await child;
  if (!budget && (!hasCompleted || exitCode > 0)) throw new Error(`${agent.name} did not finish the job.`);
  const isFixed = agent.program ? readFileSync(join(cwd, 'add.js'), 'utf8').includes('a + b') : exitCode === 0;
  if (commands === JOB && !isFixed) throw new Error(`${agent.name} did not run the commands.`);
  const all = [...model.triaged, ...model.requests, ...model.repeated];
  return { requests: model.requests, all, billed: model.billed.tokens, started, peak };
}

async function measureOnce(agent) {
  console.error(`Measuring ${agent.name}`);
  const job = await play(agent, JOB);
  const timed = await play(
    agent,
    steps(30, (index) => `echo ${index}`),
    { flags: NO_WORK },
  );
  const gaps = timed.requests.slice(1, 31).map(({ at }, index) => at - timed.requests[index].answeredAt);
  const sum = (pick) => job.all.reduce((total, request) => total + pick(request), 0);
  return {
    first: job.requests[0].tokens,
    input: sum(({ tokens }) => tokens),
    uncached: sum(({ tokens, cacheable }) => tokens - cacheable),
    call: median(gaps),
    start: timed.all[0].at - timed.started,
    work: timed.requests[0].at - timed.started,
    memory: (
      await play(
        agent,
        steps(5, (index) => `echo ${index}`),
        { flags: NO_WORK, measuresMemory: true },
      )
    ).peak,
  };
}

function installedMib({ program, cli }) {
  const shipped = [...JSON.parse(readFileSync('package.json', 'utf8')).files, 'package.json', 'README.md', 'LICENSE'];
  const paths = program
    ? [join(execFileSync('which', [program], { encoding: 'utf8' }).trim(), '../..')]
    : shipped.map((path) => (path === 'dist' ? dirname(cli) : path));
  return paths.reduce((sum, path) => sum + sizeOf(path), 0) / 2 ** 20;
}

process.env.TEST_FOLDER = realpathSync(mkdtempSync(join(tmpdir(), 'goalkeeper-bench-')));
const before = options.before ? [goalkeeper('Goalkeeper before', resolve(options.before, 'cli.js'))] : [];
const isChosen = (name) => new RegExp(options.only ?? '', 'i').test(name);
const chosen = [...before, goalkeeper(), ...peers].filter(({ name }) => isChosen(name));
// Taking turns spreads any drift of the machine over all of them.
const runs = chosen.map(() => []);
for (let run = 0; run < RUNS; run++)
  for (const [index, agent] of chosen.entries()) runs[index].push(await measureOnce(agent));

const results = [];
for (const [index, agent] of chosen.entries()) {
  const medians = Object.keys(runs[index][0]).map((name) => [name, median(runs[index].map((run) => run[name]))]);
  const { billed } = await play(
    agent,
    steps(60, (step) => `seq ${step + 1}000 ${step + 1}999`),
    { budget: BUDGET, flags: ['--checks', 'false'] },
  );
  results.push({ ...Object.fromEntries(medians), size: installedMib(agent), overspend: Math.max(0, billed - BUDGET) });
}

const row = (label, name, goal) => {
  const values = results.map((result) => result[name]);
  const ours = values.findLast((_, index) => !chosen[index].program);
  const ratio = ours / Math.min(...values.filter((_, index) => chosen[index].program)) || 0;
  return [label, ...values, ratio.toFixed(3), goal ?? '', goal === undefined ? '' : ratio <= goal ? 'met' : 'missed'];
};
console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.version}, medians of ${RUNS}\n`);
if (chosen.length > 0)
  printTable(
    ['', ...chosen.map(({ name }) => name), 'Against the best peer', 'Goal', ''],
    [
      row("The worker's first request, tokens", 'first', 1 / 5),
      row("The job's input tokens", 'input', 1 / 4),
      row("The job's uncached tokens", 'uncached'),
      row('Time per tool call, ms', 'call', 1 / 2),
      row('Peak memory, MiB', 'memory'),
      row('Installed size, MiB', 'size'),
      row("Start to first request, which is triage's, ms", 'start'),
      row("Start to the worker's first request, ms", 'work', 1),
      row('Tokens past a budget of 25,000', 'overspend', 0),
    ],
  );

if (isChosen('action')) {
  const bundles = await withEachBundle(options.before, async () => ({
    ...(await gitHubCalls()),
    ...(await stoppingSeconds()),
    ...(await proofSeconds()),
    ignored: ignoredEventRatio(),
  }));
  const line = (label, pick, goal) => [label, ...bundles.map(pick), goal];
  printTable(
    ['The action', ...bundles.map(({ bundle }) => bundle), 'Goal'],
    [
      line('An event that is not for us, against bare Node', ({ ignored }) => ignored, 1.5),
      line('GitHub API calls per turn, 304s aside', ({ calls }) => calls.perTurn, 6),
      line('Of which writes', ({ writes }) => writes.perTurn),
      line('Pushes per turn', ({ pushes }) => pushes.perTurn),
      line('Calls per goal, beside its turns', ({ calls }) => calls.perGoal),
      line('Of which writes', ({ writes }) => writes.perGoal),
      line("Start to the worker's first request, ms", ({ firstRequest }) => firstRequest),
      line('From `/goal pause` to saved, seconds', ({ pause }) => pause, 15),
      line('From SIGINT to saved, seconds', ({ cancel }) => cancel, 7),
      line('Two slow installs and two slow suites by hand, seconds', ({ byHand }) => byHand),
      line('A one-turn goal there, against that', ({ goal, byHand }) => goal / byHand, 1.25),
    ],
  );
}
rmSync(process.env.TEST_FOLDER, { recursive: true, force: true });
