import { cpSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { example, fixBoth, fixDiscount, fixQuantity, ONE_PROCESS } from '../../support/example.js';
import { accept, bash, blocked, complete, roles } from '../../support/model/script.js';
import { OFFLINE } from '../../support/offline.js';
import { git, readFiles, scratchFolder, writeFiles } from '../../support/scratch.js';
import { CLI, Terminal } from '../../support/terminal.js';
import { until } from '../../support/until.js';

const QUICK = ['--checks', "grep -q '/ 100' src/cart.js", '--setup', 'none', '--mutation-minutes', '0'];
/** In Goalkeeper's own sentences, the command line has other words for these. */
const WORDS = 'Reply with `/goal` and 404 when the `api-key` header is missing.';

/** The program as npm installs it. `sourceOf` gets a folder with a release, and npm. */
async function install(sourceOf) {
  const [copy, prefix] = [scratchFolder(), scratchFolder()];
  for (const path of ['package.json', 'dist', 'action.yml', 'goal.schema.json'])
    cpSync(path, join(copy, path), { recursive: true });
  const npm = (...args) =>
    execa('npm', [...args, '--offline', '--no-audit', '--cache', join(prefix, 'cache')], { cwd: copy });
  await npm('install', '--global', '--prefix', prefix, '--allow-git=all', await sourceOf(copy, npm));
  return [join(prefix, 'bin/goalkeeper')];
}

describe('installed from npm pack', () => {
  let terminal, before, exitCode, stdout;
  const mine = () =>
    Object.entries(readFiles(terminal.folder)).filter(([path]) =>
      /^(?!\.git\/)|^\.git\/(?:index|HEAD|config|refs\/heads\/main)$/.test(path),
    );
  beforeAll(async () => {
    const script = roles([fixBoth, complete('Fixed \u001b[2Jboth.\n::error::x')], [accept(WORDS)]);
    terminal = await Terminal.create({ files: { ...example, ...OFFLINE }, script });
    terminal.program = await install(async (copy, npm) => join(copy, (await npm('pack', '--silent')).stdout));
    writeFiles(terminal.folder, { 'staged.txt': 'x', 'src/cart.js': '// Half done\n', '.env': 'SECRET=1' });
    terminal.git('add', 'staged.txt');
    before = mine();
    ({ exitCode, stdout } = await terminal.run([
      'run',
      'make the tests pass',
      '--checks',
      ONE_PROCESS,
      '--setup',
      'none',
      '--mutation-minutes',
      '0',
    ]));
  });
  afterAll(() => terminal[Symbol.dispose]());

  test("it completes a goal and leaves the user's work as it was", () => {
    expect(exitCode).toBe(0);
    expect(mine()).toEqual(before);
    expect(stdout).toMatch(
      /^Warning: Uncommitted changes are left out[\s\S]*worker: edit src\/cart.js[\s\S]*✅ Proven/,
    );
    const [, branch] = /git merge (\S+)`/.exec(stdout);
    expect(terminal.git('diff', '--name-only', 'main', branch)).toBe('src/cart.js');
    expect(terminal.git('log', '-1', '--format=%an%n%(trailers:key=Co-authored-by)', branch)).toBe(
      'Goalkeeper\nCo-authored-by: maintainer <maintainer@example.com>',
    );
  });

  test('what a model writes is no command to a terminal or a log', () => {
    expect(stdout).not.toContain('\u001b');
    expect(stdout).not.toMatch(/^\s*::/m);
  });

  test('what the verifier writes is printed word for word', () => {
    expect(stdout).toContain(WORDS);
    expect(stdout).not.toContain('OPENAI_API_KEY');
  });
});

test('installed from a git URL, it has the whole bundle, and starts', async () => {
  using terminal = await Terminal.create();
  terminal.program = await install((copy) => {
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Release']]) git(copy, args);
    return `git+file://${copy}`;
  });
  expect(readdirSync(dirname(realpathSync(terminal.program[0])))).toEqual(readdirSync('dist'));
  expect(await terminal.run(['list'])).toMatchObject({ exitCode: 0, stderr: '' });
});

test('a goal can be run from a folder deep in a shallow clone', async () => {
  using terminal = await Terminal.create({ files: { ...example, ...OFFLINE }, script: roles([fixBoth, complete()]) });
  terminal.commit({ 'more.txt': 'x' });
  const clone = scratchFolder();
  git(clone, ['clone', '--depth=1', `file://${terminal.folder}`, '.']);
  const { status, branch } = await terminal.json(['run', 'Fix the cart', ...QUICK], { cwd: join(clone, 'src') });
  expect([status, git(clone, ['diff', '--name-only', 'main', branch])]).toEqual(['complete', 'src/cart.js']);
});

test('Ctrl+C pauses, and resume carries on with the same flags; a running goal is left alone', async () => {
  using terminal = await Terminal.create({
    script: roles([fixQuantity, bash('sleep 600', 600), fixDiscount, complete()]),
  });
  const running = terminal.run(['run', 'Fix the cart', '--model', 'gpt-6-luna', ...QUICK], { detached: true });
  await until(() => terminal.model.requests.length === 2);
  expect(await terminal.run(['clear'])).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('is running') });
  // A terminal signals the whole group.
  process.kill(-Number(running.pid), 'SIGINT');
  expect(await running).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining('Next: `goalkeeper resume` carries on.'),
  });
  expect(await terminal.json(['status'])).toMatchObject({ status: 'paused', reason: 'cancelled', turns: 1 });

  const { events, ...result } = await terminal.json(['resume', 'mind', 'the', 'discount']);
  expect(result).toMatchObject({ type: 'result', status: 'complete', turns: 2, exitCode: 0 });
  expect(events.filter(({ type }) => type === 'state').map(({ status }) => status)).toEqual(['active', 'complete']);
  expect(new Set(events.map(({ type }) => type))).toEqual(new Set(['state', 'step', 'tool', 'turn', 'result']));
  expect(terminal.model.requests[2]).toMatchObject({
    body: { model: 'gpt-6-luna' },
    last: expect.stringContaining('mind the discount'),
  });
});

describe('a goal that the worker calls blocked', () => {
  let terminal, ran;
  beforeAll(async () => {
    terminal = await Terminal.create({ script: roles([blocked(WORDS)]) });
    ran = await terminal.run(['run', 'Fix the cart', ...QUICK, '--sandbox', 'off']);
  });
  afterAll(() => terminal[Symbol.dispose]());

  test('exits 1, and what the worker writes is printed word for word', () => {
    expect([ran.exitCode, ran.stdout]).toEqual([1, expect.stringContaining(WORDS)]);
    expect(ran.stdout).not.toContain('OPENAI_API_KEY');
  });

  test('is listed, here and on origin, and clear ends it', async () => {
    const [, goal] = /^Goal (\w+):/m.exec(ran.stdout);
    const origin = scratchFolder();
    git(origin, ['init', '--bare']);
    terminal.git('remote', 'add', 'origin', origin);
    terminal.git('push', 'origin', `refs/goals/${goal}:refs/goals/${goal}`, 'main:refs/goals/9');

    expect(await terminal.json(['clear'])).toMatchObject({ status: 'cleared', exitCode: 0 });
    const { stdout, stderr } = await terminal.run(['list']);
    expect(stdout.split('\n').map((line) => line.split(/ {2,}/).toSpliced(4, 2))).toEqual([
      ['ID', 'WHERE', 'STATE', 'TURNS', 'GOAL'],
      [goal, 'local', 'cleared', '1', 'Fix the cart'],
      [goal, 'origin', 'blocked', '1', 'Fix the cart'],
    ]);
    expect(stderr).toContain('`refs/goals/9` is damaged');
  });
});

test.each([
  [['run'], 'The objective is empty'],
  [['run', 'x', '--max-turns', 'ten'], '`max-turns` must be a whole number'],
  [['run', 'x', '--engine', 'codx'], 'Did you mean `codex`?'],
  [['run', '--follow', 'prd.json'], 'git add -f'],
  [['resume'], 'There is no local goal'],
  [['approve', '--max-cost', '1'], '`--max-cost` applies to a new goal'],
  [['prove', 'nowhere'], '`nowhere` is no branch'],
  [['rnu'], 'Did you mean run?'],
])('%j is refused with its cause', async (args, cause) => {
  using terminal = await Terminal.create({ files: example });
  expect(await terminal.run(args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining(cause) });
  expect(terminal.git('for-each-ref', '--format=%(refname)')).toBe('refs/heads/main');
});

test('a Node that is too old is told so in one line, before the rest is loaded', async () => {
  const pretend = 'data:text/javascript,Object.defineProperty(process.versions,"node",{value:"20.1.0"})';
  const { stderr, exitCode } = await execa(process.execPath, ['--import', pretend, CLI, '--help'], { reject: false });
  expect([exitCode, stderr]).toEqual([2, expect.stringMatching(/^Goalkeeper needs Node 24 or later[^\n]*$/)]);
  expect(readFileSync(CLI, 'utf8').length).toBeLessThan(1000);
});
