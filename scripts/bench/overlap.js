// A one-turn goal whose install, suite and model each sleep, through one or more builds of the action.
// Usage: overlap.js [--seconds 20] [--only <part of a set-up's name>] [dist folder]...
import { mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { provideBubblewrap } from '../../tests/support/bubblewrap.js';
import { ONE_PROCESS } from '../../tests/support/example.js';
import { bugReport, fix, green, testOf } from '../../tests/support/green.js';
import { complete, roles, write } from '../../tests/support/model/script.js';
import { scratchFolder } from '../../tests/support/scratch.js';
import { World } from '../../tests/support/world.js';
import { printTable } from './measure.js';

const { values: options, positionals } = parseArgs({
  options: { seconds: { type: 'string', default: '20' }, only: { type: 'string', default: '' } },
  allowPositionals: true,
});
const SECONDS = Number(options.seconds);
if (!(SECONDS > 0)) throw new Error('--seconds takes a number above 0.');
const bundles = positionals.length > 0 ? positionals : ['dist'];

/** `sleep` adds its arguments up, so a second one tells the processes apart. */
const MARKS = { install: '0.001', suite: '0.002' };
const sleeping = (seconds) => ({
  'install.sh': `sleep ${seconds} ${MARKS.install}\n`,
  'test/slow.test.js': `import { execFileSync } from 'node:child_process';
${testOf('is slow', `execFileSync('sleep', ['${seconds}', '${MARKS.suite}']);`)}`,
});
const manifest = JSON.parse(green['package.json']);
const project = {
  ...green,
  '.npmrc': 'audit=false\nfund=false\nupdate-notifier=false\n',
  'package.json': JSON.stringify({ ...manifest, scripts: { ...manifest.scripts, postinstall: 'sh install.sh' } }),
  'package-lock.json': JSON.stringify({ name: 'shop', lockfileVersion: 3, packages: { '': { name: 'shop' } } }),
};
const job = (name, command) =>
  `  ${name}:\n    runs-on: ubuntu-latest\n    steps:\n      - uses: actions/checkout@v4\n      - run: npm ci\n      - run: ${command}\n`;
const workflow = (...jobs) => ({ '.github/workflows/ci.yml': `on: pull_request\njobs:\n${jobs.join('')}` });
const ci = workflow(job('test', 'npm test'));

const SET_UPS = {
  '`setup` and `checks` in the settings': { inputs: { setup: 'npm ci', checks: 'npm test' } },
  'The same, with all tests in one process': { inputs: { setup: 'npm ci', checks: ONE_PROCESS } },
  'A kept recipe': { files: ci, isKept: true },
  'A first goal, by the conventions': {},
  "A first goal, by CI's one job": { files: ci },
  "A first goal, by CI's two jobs": { files: workflow(job('test', 'npm test'), job('lint', 'grep -rL TODO src')) },
};

/** It catches every mutant of the fix, since one that survived would cost a second turn. */
const newTest = write(
  'test/quantity.test.js',
  testOf('counts quantities', 'assert.equal(total([{ price: 250, quantity: 3 }, { price: 7 }]), 757);'),
);

function sleepersBelow(pid) {
  try {
    const [program, , mark] = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
    const what = program === 'sleep' && Object.keys(MARKS).find((name) => MARKS[name] === mark);
    if (what) return [[pid, what]];
    const children = (task) => readFileSync(`/proc/${pid}/task/${task}/children`, 'utf8').match(/\d+/g) ?? [];
    return readdirSync(`/proc/${pid}/task`).flatMap(children).flatMap(sleepersBelow);
  } catch {
    return [];
  }
}

async function measure(bundle, { files, inputs, isKept }) {
  const action = scratchFolder();
  symlinkSync(process.execPath, join(action, 'node'));
  symlinkSync(resolve(bundle), join(action, 'dist'));
  using world = await World.create({
    files: { ...project, ...files, ...sleeping(isKept ? 0 : SECONDS) },
    issue: bugReport,
    speed: 1,
    ownProcess: true,
    script: roles([newTest, fix, complete()]),
    inputs: { 'mutation-minutes': '', ...inputs },
  });
  if (isKept) {
    await world.say('/goal fix this', { action });
    world.git.push('main', sleeping(SECONDS));
    world.hub.openIssue(bugReport);
  }
  const thread = isKept ? world.pull.number + 1 : 1;
  const spans = new Map();
  const started = performance.now();
  const note = (key, what) => {
    const now = (performance.now() - started) / 1000;
    spans.set(key, { what, from: spans.get(key)?.from ?? now, to: now });
  };
  const script = roles([newTest, fix, complete()]);
  world.model.script = async (request) => {
    const { role } = request;
    note(role, role);
    if (role === 'worker') await sleep((SECONDS * 1000) / 3);
    note(role, role);
    return script(request);
  };
  const { child, done } = world.start(world.hub.comment(thread, '/goal fix this'), { action });
  const sampler = setInterval(() => sleepersBelow(child.pid).map(([pid, what]) => note(pid, what)), 200);
  const { log } = await done;
  clearInterval(sampler);
  const seconds = (performance.now() - started) / 1000;
  const { stop, spent } = world.goal(`${thread}`);
  if (stop?.reason !== 'proven' || spent.turns !== 1) throw new Error(`The goal was not proven in one turn.\n${log}`);
  return { seconds, spans: [...spans.values()] };
}

function printTimeline(title, { seconds, spans }) {
  console.log(`${title}: ${seconds.toFixed(1)} s`);
  const column = (time) => Math.round((time / SECONDS) * 10);
  for (const { what, from, to } of spans) {
    const bar = ' '.repeat(column(from)) + '#'.repeat(Math.max(1, column(to) - column(from)));
    console.log(`  ${what.padEnd(8)} ${from.toFixed(1).padStart(5)} to ${to.toFixed(1).padStart(5)} ${bar}`);
  }
  console.log();
}

process.env.TEST_FOLDER = realpathSync(mkdtempSync(join(tmpdir(), 'goalkeeper-overlap-')));
const lack = await provideBubblewrap(join(process.env.TEST_FOLDER, 'bubblewrap'));
if (lack) throw new Error(lack);
const rows = [];
for (const [name, setUp] of Object.entries(SET_UPS).filter(([title]) => title.includes(options.only))) {
  const cells = [];
  for (const bundle of bundles) {
    const result = await measure(bundle, setUp);
    printTimeline(`${name}, ${bundle}`, result);
    cells.push(`${result.seconds.toFixed(1)} s, ${(result.seconds / (5 * SECONDS)).toFixed(2)}`);
  }
  rows.push([name, ...cells]);
}
printTable([`Against ${5 * SECONDS} seconds in a row`, ...bundles], rows);
rmSync(process.env.TEST_FOLDER, { recursive: true, force: true });
