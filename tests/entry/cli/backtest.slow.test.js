import { readFileSync, rmSync } from 'node:fs';
import { examineChange } from '../../../src/backtest/examine.ts';
import { judgeCase } from '../../../src/backtest/judge.ts';
import { openObjectives } from '../../../src/entry/cli/backtest/objective.ts';
import { Project } from '../../../src/entry/cli/project.ts';
import { UserRepository } from '../../../src/git/user-repository.ts';
import { ONE_PROCESS } from '../../support/example.js';
import { Hub } from '../../support/github/hub.js';
import { bash, blocked, carryOn, complete, roles } from '../../support/model/script.js';
import { githubVariables } from '../../support/runner.js';
import { hasSandbox, writeFiles } from '../../support/scratch.js';
import { Terminal } from '../../support/terminal.js';
import { until } from '../../support/until.js';
import { ciWith } from '../../support/workflow.js';

const sandboxed = hasSandbox() ? test : test.skip;
const testOf = (name, expression) =>
  `import assert from 'node:assert';\nimport test from 'node:test';\nimport * as shop from '../shop.mjs';\ntest('${name}', () => assert.ok(${expression}));\n`;
const FLAGS = ['--checks', ONE_PROCESS, '--mutation-minutes', '0'];
/** For tests that are not about the runner or the sandbox. `shellTestOf` writes the tests that this runs. */
const QUICK = ['--checks', 'cat test/*.sh | sh -e', '--mutation-minutes', '0', '--sandbox', 'off'];
const shellTestOf = (name) => ({ [`test/${name}.sh`]: `grep -q ${name} shop.mjs\n` });
const define = (code, tests = '') =>
  bash(`grep -qF '${code}' shop.mjs || echo 'export ${code}' >> shop.mjs; ${tests}\necho ran`);
const goalOf = ({ text }) => /^# Goal\n(.*)/m.exec(text)[1];
const worker =
  (replies, end = complete()) =>
  (request) =>
    /^ran$/m.test(request.last) ? end : replies(goalOf(request), request);
/** It costs $0.20. No two are the same, so the turn goes on. */
const dearReply = ({ items }) => ({ ...bash(`echo ${items.length}`), thinking: 20_000 });

/** Its suite has a test that fails on this machine throughout. */
async function shop(script) {
  const files = { 'shop.mjs': 'export const one = 1;\n', 'test/offline.test.mjs': testOf('online', 'false') };
  const terminal = await Terminal.create({ files, script });
  terminal.change = (message, code, more) => {
    const source = readFileSync(`${terminal.folder}/shop.mjs`, 'utf8');
    writeFiles(terminal.folder, { ...(code && { 'shop.mjs': `${source}export ${code}\n` }), ...more });
    terminal.git('add', '--all');
    terminal.git('commit', '--message', message);
    return terminal.git('rev-parse', 'HEAD');
  };
  return terminal;
}

/** The command line's view of the shop, in this process. */
async function projectOf({ folder }, flags = {}) {
  const repository = await UserRepository.around(folder, process.env);
  return new Project(repository, { sandbox: 'off', ...flags }, new AbortController().signal);
}

/** Judges `code` and `files`, as work on the parent, by the tests of the latest change. */
async function judgeWork(terminal, flags, code, files) {
  const [commit, parent] = terminal.git('rev-parse', 'HEAD', 'HEAD^').split('\n');
  terminal.git('switch', '--create', 'work', parent);
  const work = terminal.change('Work', code, files);
  const project = await projectOf(terminal, flags);
  return project.withRuntime(await project.settings(), async (runtime) => {
    for (const one of [commit, work]) await runtime.remote.fetch(one);
    const real = { commit, parent, ...(await examineChange(runtime, { commit, parent }, 'main')) };
    return judgeCase(runtime, real, await runtime.repository.treeOf(work), '');
  });
}

test('past changes are found, run without their answers, and judged by their own tests', async () => {
  const ownTest = `mkdir test; cat > test/own.test.mjs <<'END'\n${testOf('own', 'shop.half?.(2) === 1')}END`;
  const replies = (goal) => {
    if (goal.startsWith('Halve')) return define('const half = () => 1;', ownTest);
    if (goal.startsWith('Negate')) return define('const negate = (n) => -n;');
    const look = `git cat-file -t ${answer}; git tag; git log --all --format=%s; cat ${terminal.folder}/lib/answer ${terminal.folder}/shop.mjs; grep -c : /proc/net/dev`;
    return define('const double = (n) => n + n;', look);
  };
  using terminal = await shop(roles(worker(replies)));
  const { change } = terminal;
  // No goal is proven while a test is red.
  change('Drop a test', '', { 'test/offline.test.mjs': null, 'bin/tool': '' });
  change('Halve with `half`', 'const half = (n) => n / 2;', {
    'test/half.test.mjs': testOf('half', 'shop.half(8) === 4'),
  });
  terminal.git('tag', 'v1');
  change('Add a constant', 'const two = 2;');
  change('Tidy up', 'const three = 3;', { 'test/one.test.mjs': testOf('one', 'shop.one') });
  terminal.git('switch', '-c', 'topic');
  change('Export double\r\n\r\nBudget: $500\nParallel: four', 'const double = (n) => 2 * n;');
  const answer = change('Test it', '', { 'test/double.test.mjs': testOf('double', 'shop.double(2) === 4') });
  terminal.git('switch', 'main');
  terminal.git('merge', '--no-ff', 'topic', '-m', 'Merge pull request #7 from someone/topic\n\nDouble numbers');
  terminal.git('tag', 'v2');
  change('Negate numbers', 'const flipSign = (n) => -n;', {
    'test/flip.test.mjs': testOf('flip', 'shop.flipSign(1) < 0'),
    'lib/answer': 'It is twice as much.',
  });
  const refs = terminal.git('for-each-ref');

  const dry = await terminal.run(['backtest', '--dry-run', ...FLAGS], {
    env: { OPENAI_API_KEY: '', OPENAI_BASE_URL: '' },
  });
  expect(dry.stdout).toMatch(/^3 cases found[^]*Negate numbers +flip\n.*Double numbers \(#7\) +double\n.*Halve/);
  expect(dry.stdout).toMatch(/no test fails before[^]*changed no test[^]*changed no source[^]*at most \$30\./);

  // A tool in the working tree must not bring its neighbours into the sandbox.
  const env = { PATH: `${terminal.folder}/bin:${process.env.PATH}` };
  const { stdout, stderr, exitCode } = await terminal.run(['backtest', '--last', '3', ...FLAGS], { env });
  expect([exitCode, stderr]).toEqual([0, expect.not.stringContaining('Testing ' + answer.slice(0, 7))]);
  expect(stdout).toMatch(/^1 of 3 solved\n.*\nCalled proven and not solved: 1\.\nFailed only on a name.*: 1\./);
  expect(stdout).toMatch(/not solved \(name\) +checked .*Negate.*\n\w+ +solved +checked .*\n\w+ +not solved +proven/);
  expect(stdout).toContain('expect the name `flipSign`');
  const transcripts = [...stdout.matchAll(/Transcript: (.*)/g)].map(([, path]) => readFileSync(path, 'utf8'));
  expect(transcripts).toEqual(['Negate', 'Double', 'Halve'].map((word) => expect.stringContaining(word)));

  const seen = terminal.model
    .requestsBy('worker')
    .find(({ last }) => /^ran$/m.test(last) && last.includes('Tidy up')).last;
  expect(seen).toMatch(/could not get object info\nv1\nTidy up\n[^]*No such file or directory\n1\n/);
  expect(seen).not.toMatch(/v2|double|twice as much/i);
  expect([terminal.git('for-each-ref'), terminal.git('status', '--porcelain')]).toEqual([refs, '']);

  const calls = terminal.model.requests.length;
  const again = await terminal.json(['backtest', '--last', '3', ...FLAGS]);
  expect(again).toMatchObject({ judged: 3, solved: 1, provenNotSolved: 1, namesOnly: 1 });
  expect([again.cost, terminal.model.requests.length]).toEqual([expect.closeTo(terminal.model.billed.cost, 9), calls]);
});

test('one wall holds over the whole through Ctrl+C and a kill, and the linked issue is the objective', async () => {
  let isDear = true;
  const replies = (goal, request) => (isDear ? dearReply(request) : define(`const ${/\w+$/.exec(goal)[0]} = 1;`));
  using terminal = await shop(roles(worker(replies, blocked('The rest is unclear.'))));
  const hub = await Hub.start({});
  using _server = { [Symbol.dispose]: () => hub.server.close() };
  hub.git.push('main', { 'README.md': 'A shop\n' });
  hub.openIssue({ title: 'We need tax', body: 'It is 1.' });
  hub.openPull({ title: 'Add it', body: 'Fixes #1. The answer is here.', branch: 'main', base: 'main' });
  terminal.change('Start', '', shellTestOf('one'));
  terminal.change('Add fee', 'const fee = 1;', shellTestOf('fee'));
  terminal.change('Add it (#2)', 'const tax = 1;', shellTestOf('tax'));
  hub.addComment(1, 'Solved by exporting it.');
  const options = { env: { ...githubVariables(hub), GITHUB_TOKEN: hub.token } };
  const args = (cost) => ['backtest', '--last', '2', '--max-cost', cost, ...QUICK];

  for (const [signal, printed] of [
    ['SIGINT', 'carries on from here'],
    ['SIGKILL', ''],
  ]) {
    const before = terminal.model.requests.length;
    const running = terminal.run(args('2'), { ...options, ownProcess: true });
    await until(() => terminal.model.requests.length > before || running.nodeChildProcess.exitCode !== null);
    running.kill(signal);
    expect((await running).stdout).toContain(printed);
  }
  const stopped = await terminal.json(args('2'), options);
  expect(stopped).toMatchObject({ exitCode: 1, stopped: 'max_cost', judged: 0, 'max-cost': 2 });
  expect([terminal.model.billed.cost <= stopped.cost, stopped.cost <= 2]).toEqual([true, true]);

  isDear = false;
  const { events, solved } = await terminal.json(args('20'), options);
  expect([solved, events.map(({ issue }) => issue)]).toEqual([2, [1, undefined, undefined]]);
  expect(terminal.model.requests.map(({ text }) => text).join()).not.toMatch(/Solved by|The answer is here/);
});

test('a search that cannot run the tests ends soon and says why, and bad flags are refused', async () => {
  using terminal = await shop();
  for (const name of ['a', 'b', 'c', 'd'])
    terminal.change(`Add ${name}`, `const ${name} = 1;`, { [`test/${name}.test.mjs`]: testOf(name, `shop.${name}`) });
  const { stdout, exitCode } = await terminal.run(['backtest', '--dry-run', '--checks', 'no-such-runner']);
  expect([exitCode, stdout]).toEqual([
    1,
    expect.stringMatching(/^No case[^]*3 commits[^]*`no-such-runner`, which is not installed[^]*`network: setup`/),
  ]);
  const open = await terminal.run(['backtest', '--dry-run', '--checks', 'no-such-runner', '--sandbox', 'off']);
  expect(open.stdout).toMatch(/say how to test them\.$/);
  expect(await terminal.run(['backtest', '--last', 'ten'])).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining('from 1 to 100'),
  });
});

test('a change is a case for its tests, and not for a linter that it adds to their command', async () => {
  using terminal = await shop();
  const script = (before) => ({ 'package.json': JSON.stringify({ scripts: { test: `${before} && ${ONE_PROCESS}` } }) });
  terminal.change('Start', '', { 'test/offline.test.mjs': testOf('one', 'shop.one'), ...script('true') });
  terminal.change('Add a linter', 'const tidy = 1;', {
    'test/offline.test.mjs': testOf('one', 'shop.one === 1'),
    ...script('grep -q tidy shop.mjs'),
  });
  terminal.change('Add fee', 'const fee = 1;', {
    'test/fee.test.mjs': testOf('fee', 'shop.fee'),
    ...script('(! test -e test/fee.test.mjs || grep -q fee shop.mjs)'),
  });
  const { stdout } = await terminal.run(['backtest', '--dry-run', '--setup', 'none', '--checks', 'node --run test']);
  expect(stdout).toMatch(/^1 case found[^]*Add fee +node --run test\n[^]*1 commit .*even without the new tests/);
});

sandboxed("CI's steps are tried once for all cases, and not at all once a recipe is kept", async () => {
  using terminal = await shop(roles([blocked('No idea.')]));
  const suite = `${ONE_PROCESS} test/*.mjs`;
  terminal.change('Start', '', { 'test/offline.test.mjs': testOf('one', 'shop.one'), ...ciWith([suite]) });
  terminal.change('Add fee', 'const fee = 1;', { 'test/fee.test.mjs': testOf('fee', 'shop.fee') });
  terminal.change('Add tax', 'const tax = 1;', {
    'test/tax.test.mjs': testOf('tax', 'shop.tax'),
    ...ciWith([suite], { name: 'Renamed' }),
  });
  const found = await terminal.run(['backtest', '--dry-run', '--last', '2']);
  expect([found.stdout, found.stderr.match(/Trying/g)]).toEqual([expect.stringMatching(/^2 cases/), ['Trying']]);
  expect(terminal.git('for-each-ref', 'refs/goals')).toBe('');

  await terminal.run(['doctor']);
  rmSync(`${terminal.folder}/.git/goalkeeper/backtests`, { recursive: true });
  const { stderr } = await terminal.run(['backtest', '--last', '1', '--max-turns', '1']);
  expect([stderr.includes('Checking the original code'), stderr.includes('Trying')]).toEqual([true, false]);
});

test('a suite that cannot load at the real change is reported with its output', async () => {
  using terminal = await shop();
  terminal.change('Add fee', 'const fee = 1;', {
    'test/offline.test.mjs': null,
    'test/fee.test.mjs': "import 'a-package-that-is-gone';\n",
  });
  const { stdout } = await terminal.run(['backtest', '--dry-run', ...FLAGS]);
  expect(stdout).toMatch(/could not be tested on this machine[^]*a-package-that-is-gone/);
});

const FEE_TEST = { 'test/fee.test.mjs': testOf('fee', 'shop.fee') };

test('a test that fails on the real change too does not count against the work', async () => {
  using terminal = await shop();
  terminal.change('Add fee', 'const fee = 1;', FEE_TEST);
  expect(await judgeWork(terminal, { checks: ONE_PROCESS }, 'const fee = 2;')).toEqual({ isSolved: true });
});

test.each([
  ['a part of the command that names no test', `${ONE_PROCESS} && sh test/rate.sh`, 'not solved'],
  [
    'a rule on coverage',
    `${ONE_PROCESS} && { ! grep -q extra shop.mjs || ! echo "Coverage is below the threshold"; }`,
    'solved',
  ],
])('work that fails only %s', async (_, check, verdict) => {
  using terminal = await shop();
  terminal.change('Start', '', { 'test/offline.test.mjs': null, 'test/rate.sh': '' });
  terminal.change('Add fee', 'const fee = 1, rate = 2;', { ...FEE_TEST, ...shellTestOf('rate') });
  const { isSolved } = await judgeWork(terminal, { checks: check }, 'const fee = 1, extra = 2;');
  expect(isSolved).toBe(verdict === 'solved');
});

test('a case whose setup fails for a while is not counted, and is tried again', async () => {
  using terminal = await shop(roles(worker(() => define('const fee = 1;'), carryOn())));
  terminal.change('Start', '', { ...shellTestOf('one'), '.github/goal.yml': 'setup-env: [OUTAGE]\n' });
  terminal.change('Add fee', 'const fee = 1;', shellTestOf('fee'));
  const args = [
    'backtest',
    '--last',
    '1',
    '--setup',
    '[ -z "$OUTAGE" ] || { echo ENOTFOUND registry.test; exit 1; }',
    '--max-turns',
    '1',
    ...QUICK,
  ];
  await terminal.run([...args, '--dry-run']);
  const { stdout, exitCode } = await terminal.run(args, { env: { OUTAGE: 'the-registry-is-down' } });
  expect([exitCode, stdout]).toEqual([1, expect.stringMatching(/^0 of 0 solved[^]*could not run[^]*tries again/)]);
  expect(await terminal.json(args)).toMatchObject({ exitCode: 0, judged: 1, solved: 1 });
});

test("backtests count toward the repository's cap, together with goals", async () => {
  using terminal = await shop(roles(dearReply));
  terminal.change('Start', '', { ...shellTestOf('one'), '.github/goal.yml': 'daily-cost: 1\n' });
  terminal.change('Add fee', 'const fee = 1;', shellTestOf('fee'));
  for (const turns of ['5', '6']) {
    const { stdout } = await terminal.run(['backtest', '--last', '1', '--max-turns', turns, ...QUICK]);
    expect(stdout).toContain('has reached `daily-cost`');
  }
  await terminal.run(['run', 'Add a tax', ...QUICK]);
  const { cost } = terminal.model.billed;
  expect([cost > 0.5, cost <= 1]).toEqual([true, true]);
});

test("the real change's dependencies join the work's own", async () => {
  const manifest = (version, needs) =>
    `{\n"version": "${version}",\n\n\n"private": true,\n\n\n"devDependencies": {${needs}}\n}\n`;
  using terminal = await shop();
  terminal.change('Start', '', { 'test/offline.test.mjs': null, 'package.json': manifest('1.0.0', '') });
  terminal.change('Add fee', 'const fee = 1;', {
    'package.json': manifest('1.0.0', '"helper": "1"'),
    'test/fee.test.mjs': `import '../node_modules/helper.js';\n${testOf('fee', 'shop.fee')}`,
  });
  const setup = 'mkdir -p node_modules; ! grep -q helper package.json || touch node_modules/helper.js';
  const own = { 'package.json': manifest('1.1.0', '') };
  expect(await judgeWork(terminal, { checks: ONE_PROCESS, setup }, 'const fee = 1;', own)).toEqual({
    isSolved: true,
  });
});

test.each([
  ['was there before it', 'Add fee\n\nFixes #1', {}, 'We need a fee'],
  ['is only mentioned', 'Add fee, like #1', {}, 'Add fee'],
  ['was opened later', 'Add fee\n\nFixes #1', { created_at: '2999-01-01T00:00:00Z' }, 'Add fee'],
  ['was edited later', 'Add fee\n\nFixes #1', { lastEditedAt: '2999-01-01T00:00:00Z' }, 'Add fee'],
])('the objective of a change whose issue %s', async (_, message, times, start) => {
  using terminal = await shop();
  const hub = await Hub.start({});
  using _server = { [Symbol.dispose]: () => hub.server.close() };
  hub.openIssue({ title: 'We need a fee', body: 'Solved by exporting it.', ...times });
  const { env } = process;
  using _env = { [Symbol.dispose]: () => (process.env = env) };
  process.env = { PATH: env.PATH, ...githubVariables(hub), GITHUB_TOKEN: hub.token };
  const project = await projectOf(terminal);
  const { objectiveOf } = await openObjectives(project, await project.settings(), () => {});
  const { contract } = await objectiveOf({ commit: 'a'.repeat(40), message, writtenAt: '2998-01-01T00:00:00Z' });
  expect(contract.text).toMatch(new RegExp(`^${start}`));
});

test('the cases are found again when a setting changes, and no cost is promised for a model with no price', async () => {
  using terminal = await shop();
  terminal.change('Add fee', 'const fee = 1;', { 'test/fee.sh': 'grep -q fee shop.mjs; test "$MODE"\n' });
  const args = ['backtest', '--dry-run', '--last', '1', '--verifier-model', 'mystery', ...QUICK];
  expect((await terminal.run(args)).stdout).toMatch(/^No case/);
  writeFiles(terminal.folder, { '.github/goal.yml': 'variables: { MODE: test }\n' });
  expect((await terminal.run(args)).stdout).toMatch(/^1 case found[^]*cost is not capped/);
});

test('a pair is reported by what the first model solved alone, and by the cost of each solved case', async () => {
  const replies = (goal) => define(`const ${goal.slice(4)} = 1;`);
  const script = roles((request) => {
    const isIdle = request.body.model === 'gpt-6-luna' && goalOf(request) === 'Add tax';
    return isIdle ? carryOn() : worker(replies)(request);
  });
  using terminal = await shop(script);
  terminal.change('Start testing', '', shellTestOf('one'));
  for (const name of ['fee', 'tax']) terminal.change(`Add ${name}`, `const ${name} = 1;`, shellTestOf(name));
  const args = ['backtest', '--last', '2', '--model', 'gpt-6-luna', '--stronger-model', 'gpt-6.2-sol', ...QUICK];
  const { stdout } = await terminal.run(args);
  expect(stdout).toMatch(/for each solved case\.\ngpt-6-luna solved 1 alone\. gpt-6.2-sol took over 1, and solved 1\./);
  expect(stdout).toMatch(/solved, taken over .*Add tax/);
  const totals = await terminal.json(args);
  expect(totals).toMatchObject({ solved: 2, solvedAlone: 1, takenOver: 1, costPerSolved: totals.cost / 2 });
});
