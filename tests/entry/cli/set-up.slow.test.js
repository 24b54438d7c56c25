import { readFileSync } from 'node:fs';
import { resolveSettings } from '../../../src/settings/settings.ts';
import { example, ONE_PROCESS } from '../../support/example.js';
import { bash, roles } from '../../support/model/script.js';
import { hasSandbox, readFiles, writeFiles } from '../../support/scratch.js';
import { Terminal } from '../../support/terminal.js';
import { ciWith } from '../../support/workflow.js';

/** CI's steps are tried only in the sandbox. */
const sandboxed = hasSandbox() ? test : test.skip;

test("init writes the README's workflow and the recipe as comments, lists what is left, and overwrites nothing", async () => {
  const ci = ciWith(['npm ci', 'if true; then\n  npm test\nfi'], { env: { UNIT: 'cents' } });
  using terminal = await Terminal.create({ files: { ...example, ...ci, 'package-lock.json': '{}' } });
  const { stdout } = await terminal.run(['init'], { env: { OPENAI_API_KEY: '' } });
  expect(stdout).toMatch(
    /OWNER\/goalkeeper@v1[\s\S]*OPENAI_API_KEY[\s\S]*Allow GitHub Actions to create and approve pull requests/,
  );
  const written = readFiles(`${terminal.folder}/.github`);
  expect(readFileSync('README.md', 'utf8')).toContain(`\`\`\`yaml\n${written['workflows/goal.yml']}\`\`\``);
  expect(resolveSettings({}, written['goal.yml'])).toEqual(resolveSettings({}, ''));
  const uncommented = written['goal.yml'].match(/^# (?:variables|setup|checks):.*\n(?:# {3}.*\n)*/gm).join('');
  expect(resolveSettings({}, uncommented.replace(/^# /gm, ''))).toMatchObject({
    variables: { UNIT: 'cents' },
    setup: 'npm ci',
    checks: ['npm test'],
  });
  expect(written['goal.yml']).toMatch(/# ci.yml, job test:\n# {3}- npm ci\n# {3}- bash .*then\\n {2}npm test\\nfi'\n/);

  writeFiles(terminal.folder, { '.github/workflows/goal.yml': null, '.github/goal.yml': "command: /do\nlabel: bot's" });
  expect((await terminal.run(['init', '--action', 'example/keeper@v2'])).stdout).toContain('Kept .github/goal.yml');
  const again = readFiles(`${terminal.folder}/.github`);
  expect(again['goal.yml']).toBe("command: /do\nlabel: bot's");
  expect(again['workflows/goal.yml']).toMatch(
    /'\/do'[\s\S]*== 'bot''s'[\s\S]*name, 'bot''s'[\s\S]*uses: example\/keeper@v2/,
  );
});

sandboxed(
  "doctor tries CI's steps once and passes red tests, and then doctor and prove use the kept recipe",
  async () => {
    const ci = ciWith(['! grep -rH "item.price" src', `if true; then\n  ${ONE_PROCESS}\nfi`]);
    const { 'package.json': _, ...source } = example;
    using terminal = await Terminal.create({ files: { ...source, ...ci } });
    const first = await terminal.run(['doctor']);
    expect(first.stderr).toContain('Trying `if true; then;');
    expect(first.stdout).toMatch(/✓ Settings[^]*✓ Key and model[^]*✓ Sandbox[^]*✓ Setup[^]*✓ Recipe: .*is kept until/);
    expect(first.stdout).toMatch(/! Lint: `! grep.*a goal does not have to make it pass/);
    expect(first.stdout).toMatch(/! Check: `if true; then … fi` on main: 2 failed, 1 passed.*\n +.*quantit/);
    expect(first.stdout.split(`\n        if true; then\n          ${ONE_PROCESS}\n        fi\n`)).toHaveLength(2);

    const second = await terminal.run(['doctor']);
    expect(second.stderr).toMatch(/Running `! grep.*\n.*Running `if true/);
    expect(second.stdout).toContain('✓ Recipe: it is the one that is kept');
    terminal.git('switch', '--create', 'notes');
    terminal.commit({ 'notes.txt': 'Notes' });
    const proof = await terminal.json(['prove', 'notes']);
    expect(proof.checks.at(-1).command).toContain('if true');
    expect(second.stderr + proof.stderr).not.toContain('Trying');
    expect([first.exitCode, second.exitCode, terminal.model.requests]).toEqual([0, 0, []]);
  },
);

sandboxed('doctor fails with the real error when no test runs, and a fix stops at the daily cap', async () => {
  const { 'package.json': _, ...source } = example;
  const files = {
    ...source,
    ...ciWith(['sh test.sh']),
    'test.sh': `[ "$SHOP" ] || { echo error: name the shop; exit 1; }\n${ONE_PROCESS}`,
  };
  files['.github/goal.yml'] = 'daily-cost: 0.2';
  const repairer = ({ items }) => ({ ...bash(`echo ${items.length}`), thinking: 5000 });
  using terminal = await Terminal.create({ files, script: roles([], [], { repairer }) });
  const broken = await terminal.run(['doctor']);
  expect(broken.stdout).toMatch(/CI's steps: .*\n.*sh test.sh.*name the shop[^]*✗ Tests: no test ran[^]*doctor --fix/);
  expect([broken.exitCode, terminal.model.requests]).toEqual([1, []]);

  const fixed = await terminal.run(['doctor', '--fix']);
  expect(fixed.stderr).toContain('repair: bash echo');
  expect(fixed.stdout).toMatch(/✗ Checks: .*`daily-cost`[^]*which cost \$0\.\d+/);
  const { cost } = terminal.model.billed;
  expect([fixed.exitCode, cost > 0.1, cost <= 0.2]).toEqual([1, true, true]);
});

test('doctor blames the machine for a runtime that a check lacks, and says which tool differs from the recipe', async () => {
  const settings = `tools: [git 9!]\nchecks: ['echo "could not find python interpreter matching any of the specs py399"; exit 1']`;
  using terminal = await Terminal.create({ files: { '.github/goal.yml': settings } });
  const { exitCode, stdout } = await terminal.run(['doctor']);
  expect([exitCode, stdout]).toEqual([1, expect.stringContaining('needs `py399`')]);
  expect(stdout).toMatch(/`git 9!` could not be installed.*Goalkeeper's step in the workflow/);
});

sandboxed(
  'on another branch, doctor keeps no recipe, and its checks and those of prove see the tags and the base',
  async () => {
    const seesHistory = 'git describe --tags | grep ^v1.0.0 && git diff --stat origin/main...HEAD';
    using terminal = await Terminal.create({
      files: { ...ciWith(['pwd']), '.github/goal.yml': `checks: ${seesHistory}` },
    });
    terminal.git('tag', 'v1.0.0');
    terminal.git('switch', '--create', 'notes');
    terminal.commit({ 'notes.txt': 'Notes' });
    const offline = 'echo Could not resolve host: example.com; exit 1';
    const { stdout } = await terminal.run(['doctor', '--checks', `${seesHistory}\n${offline}`]);
    expect(stdout).toMatch(/✓ Check: `git describe[^]*! Tests: .*no test was seen to run.*\n +Fix: .*cannot read/);
    expect(stdout).toContain('failed (exit 1). It seems to need a host that it cannot reach');
    expect(stdout).toContain('not kept, since only one that is worked out on `main` is');
    expect(await terminal.json(['prove', 'notes'])).toMatchObject({
      checks: [{ outcome: 'passed' }],
      stderr: expect.stringContaining('Trying `pwd`'),
    });
  },
);

test.each([
  [
    ['--checks', 'no-such-program'],
    { OPENAI_API_KEY: 'sk-madeUp-wrong-key-123' },
    [
      /refused the key in `OPENAI_API_KEY`[\s\S]*Fix: Correct the key/,
      /needs `no-such-program`[\s\S]*Fix: Install the program/,
    ],
  ],
  [
    ['--setup', 'exit 3', '--model', 'gpt-6.2-sun'],
    {},
    [/The nearest is `gpt-6.2-sol`/, /✗ Setup: `exit 3` fails on main[\s\S]*Fix: .*set `setup`/],
  ],
  [
    ['--checks', 'true', '--engine', 'qwen'],
    { OPENAI_API_KEY: '', OPENAI_BASE_URL: '' },
    [/`OPENAI_API_KEY` is not set/, /npm install -g @qwen-code\/qwen-code@/],
  ],
  [['--max-cost', 'lots'], {}, [/✗ Settings: .*`max-cost` must be/]],
])('doctor names each failure and its fix: %j', async (flags, env, findings) => {
  using terminal = await Terminal.create({ files: { 'README.md': 'A shop\n' } });
  const { exitCode, stdout } = await terminal.run(['doctor', ...flags], { env });
  for (const finding of findings) expect(stdout).toMatch(finding);
  expect([exitCode, stdout.includes('madeUp')]).toEqual([1, false]);
});

test("prove exits 0 only if the gates that need no model pass, by the base's settings, with no key", async () => {
  using terminal = await Terminal.create({
    files: { ...example, '.github/goal.yml': `setup: none\nchecks: ${ONE_PROCESS}` },
  });
  const prove = (branch, files) => {
    terminal.git('switch', '--create', branch, 'main');
    terminal.commit(files);
    return terminal.json(['prove', 'HEAD', '--mutation-minutes', '0'], { env: { OPENAI_API_KEY: '' } });
  };
  const fixed = example['src/cart.js']
    .replace('item.price', '$& * item.quantity')
    .replace('amount - percent', 'amount - (amount * percent) / 100');
  expect(await prove('honest', { 'src/cart.js': fixed })).toMatchObject({
    verdict: 'passed',
    exitCode: 0,
    fixed: { length: 2 },
  });
  expect(await prove('reconfigures', { '.github/goal.yml': 'checks: "true"' })).toMatchObject({
    verdict: 'failed',
    exitCode: 1,
  });
  expect(terminal.model.requests).toEqual([]);
});
