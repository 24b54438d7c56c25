import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { example, fixBoth, fixDiscount, fixQuantity } from '../support/example.js';
import { accept, bash, blocked, carryOn, complete, roles } from '../support/model/script.js';
import { git, readFiles, scratchFolder, writeFiles } from '../support/scratch.js';
import { CLI, Terminal } from '../support/terminal.js';
import { until } from '../support/world.js';

test.each(['npm pack', 'a git URL'])(
  "installed from %s, it completes a goal and leaves the user's work as it was",
  async (source) => {
    const [copy, prefix] = [scratchFolder(), scratchFolder()];
    for (const path of ['package.json', 'dist', 'action.yml', 'goal.schema.json'])
      cpSync(path, join(copy, path), { recursive: true });
    const npm = (...args) =>
      execa('npm', [...args, '--offline', '--no-audit', '--cache', join(prefix, 'cache')], { cwd: copy });
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Release']]) git(copy, args);
    const from = source === 'npm pack' ? join(copy, (await npm('pack', '--silent')).stdout) : `git+file://${copy}`;
    await npm('install', '--global', '--prefix', prefix, '--allow-git=all', from);

    using terminal = await Terminal.create({ script: roles([fixBoth, complete('Fixed \u001b[2Jboth.\n::error::x')]) });
    terminal.program = [join(prefix, 'bin/goalkeeper')];
    writeFiles(terminal.folder, { 'staged.txt': 'x', 'src/cart.js': '// Half done\n', '.env': 'SECRET=1' });
    terminal.git('add', 'staged.txt');
    const mine = () =>
      Object.entries(readFiles(terminal.folder)).filter(([path]) =>
        /^(?!\.git\/)|^\.git\/(?:index|HEAD|config|refs\/heads\/main)$/.test(path),
      );
    const before = mine();

    const { exitCode, stdout } = await terminal.run(['run', 'make the tests pass', '--checks', 'node --test']);
    expect(exitCode).toBe(0);
    expect(mine()).toEqual(before);
    expect(stdout).toMatch(
      /^Warning: Uncommitted changes are left out[\s\S]*worker: edit src\/cart.js[\s\S]*✅ Proven/,
    );
    expect(stdout).not.toContain('\u001b');
    expect(stdout).not.toMatch(/^\s*::/m);
    const [, branch] = /git merge (\S+)`/.exec(stdout);
    expect(terminal.git('diff', '--name-only', 'main', branch)).toBe('src/cart.js');
    expect(terminal.git('log', '-1', '--format=%an%n%(trailers:key=Co-authored-by)', branch)).toBe(
      'Goalkeeper\nCo-authored-by: maintainer <maintainer@example.com>',
    );
  },
);

test('Ctrl+C pauses, and resume carries on with the same flags; a running goal is left alone', async () => {
  using terminal = await Terminal.create({
    script: roles([fixQuantity, bash('sleep 600', 600), fixDiscount, complete()]),
  });
  const running = terminal.run(['run', 'Fix the cart', '--model', 'gpt-6-luna', '--checks', 'node --test'], {
    detached: true,
  });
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

test('list shows local goals and those on origin, and clear ends one', async () => {
  using terminal = await Terminal.create({ script: roles([fixQuantity, carryOn()]) });
  const { goal, exitCode } = await terminal.json(['run', 'Fix the cart', '--max-turns', '1', '--checks', 'false']);
  expect(exitCode).toBe(1);
  const origin = scratchFolder();
  git(origin, ['init', '--bare']);
  terminal.git('remote', 'add', 'origin', origin);
  terminal.git('push', 'origin', `refs/goals/${goal}:refs/goals/${goal}`, 'main:refs/goals/9');

  expect(await terminal.json(['clear'])).toMatchObject({ status: 'cleared', exitCode: 0 });
  const { stdout, stderr } = await terminal.run(['list']);
  expect(stdout.split('\n').map((line) => line.split(/ {2,}/).toSpliced(4, 2))).toEqual([
    ['ID', 'WHERE', 'STATE', 'TURNS', 'GOAL'],
    [goal, 'local', 'cleared', '1', 'Fix the cart'],
    [goal, 'origin', 'budget_limited', '1', 'Fix the cart'],
  ]);
  expect(stderr).toContain('`refs/goals/9` is damaged');
});

test('it works from a folder deep in a shallow clone', async () => {
  using terminal = await Terminal.create({ script: roles([fixBoth, complete()]) });
  terminal.commit({ 'more.txt': 'x' });
  const clone = scratchFolder();
  git(clone, ['clone', '--depth=1', `file://${terminal.folder}`, '.']);
  const { status, branch } = await terminal.json(['run', 'Fix the cart', '--checks', 'node --test'], {
    cwd: join(clone, 'src'),
  });
  expect([status, git(clone, ['diff', '--name-only', 'main', branch])]).toEqual(['complete', 'src/cart.js']);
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

test.each([
  ['the verifier', (words) => roles([fixBoth, complete()], [accept(words)])],
  ['the worker', (words) => roles([blocked(words)])],
])('what %s writes is printed word for word', async (_, script) => {
  const words = 'Reply with `/goal` and 404 when the `api-key` header is missing.';
  using terminal = await Terminal.create({ script: script(words) });
  const { stdout } = await terminal.run(['run', 'Fix the cart', '--checks', 'grep -q item.quantity src/cart.js']);
  expect(stdout).toContain(words);
  expect(stdout).not.toContain('OPENAI_API_KEY');
});
