import { readFileSync } from 'node:fs';
import { resolveSettings } from '../../../src/settings/settings.ts';
import { example, ONE_PROCESS } from '../../support/example.js';
import { readFiles, writeFiles } from '../../support/scratch.js';
import { Terminal } from '../../support/terminal.js';
import { ciWith, manifestWith } from '../../support/workflow.js';

test("init writes the README's workflow and the detected checks, lists what is left, and overwrites nothing", async () => {
  using terminal = await Terminal.create({ files: { ...example, 'package-lock.json': '{}' } });
  const { stdout } = await terminal.run(['init']);
  expect(stdout).toMatch(
    /OWNER\/goalkeeper@v1[\s\S]*OPENAI_API_KEY[\s\S]*Allow GitHub Actions to create and approve pull requests/,
  );
  const written = readFiles(`${terminal.folder}/.github`);
  expect(readFileSync('README.md', 'utf8')).toContain(`\`\`\`yaml\n${written['workflows/goal.yml']}\`\`\``);
  expect(resolveSettings({}, written['goal.yml'])).toMatchObject({
    checks: ['npm test'],
    setup: 'npm ci',
    costIsExplicit: false,
  });

  writeFiles(terminal.folder, { '.github/workflows/goal.yml': null, '.github/goal.yml': "command: /do\nlabel: bot's" });
  expect((await terminal.run(['init', '--action', 'example/keeper@v2'])).stdout).toContain('Kept .github/goal.yml');
  const again = readFiles(`${terminal.folder}/.github`);
  expect(again['goal.yml']).toBe("command: /do\nlabel: bot's");
  expect(again['workflows/goal.yml']).toMatch(
    /'\/do'[\s\S]*== 'bot''s'[\s\S]*name, 'bot''s'[\s\S]*uses: example\/keeper@v2/,
  );
});

test("init writes CI's recipe as live values and runs none of it, and doctor runs it", async () => {
  const steps = [
    { uses: 'actions/setup-node@v5', with: { 'node-version': process.versions.node } },
    'npm run lint',
    'npm test',
    'docker build .',
  ];
  using terminal = await Terminal.create({
    files: {
      ...example,
      ...manifestWith({ test: ONE_PROCESS, lint: 'test "$UNIT" = cents' }),
      ...ciWith(steps, { env: { UNIT: 'cents' } }),
    },
  });
  terminal.git('switch', '--create', 'topic');
  const { stdout } = await terminal.run(['init'], { env: { OPENAI_API_KEY: '' } });
  expect(stdout).toContain('Lint: npm run lint  (ci.yml, job test)');
  const file = readFiles(`${terminal.folder}/.github`)['goal.yml'];
  expect(file).toMatch(/# Left to CI:\n# - docker build/);
  expect(resolveSettings({}, file)).toMatchObject({
    tools: [{ name: 'node', version: process.versions.node }],
    variables: { UNIT: 'cents' },
    checks: ['npm run lint', 'npm test'],
    lints: ['npm run lint'],
  });
  expect((await terminal.run(['doctor'])).stdout).toMatch(
    /`npm run lint` on topic: passed[\s\S]*2 failed, 1 passed.*\n +.*quantit/,
  );
});

test('doctor passes a sound set-up whose tests are red, and spends nothing', async () => {
  using terminal = await Terminal.create();
  const { exitCode, stdout } = await terminal.run(['doctor']);
  expect(stdout).toMatch(
    /✓ Settings[\s\S]*✓ Key and model[\s\S]*Sandbox[\s\S]*✓ Setup[\s\S]*! Check: `npm test` on main: 2 failed, 1 passed/,
  );
  expect([exitCode, terminal.model.requests]).toEqual([0, []]);
});

describe('with a red lint and a script in CI, doctor', () => {
  let stdout;
  beforeAll(async () => {
    const ci = ciWith(['npm run lint', 'if true; then\n  npm test\nfi']);
    using terminal = await Terminal.create({
      files: { ...example, ...manifestWith({ test: ONE_PROCESS, lint: 'exit 1' }), ...ci },
    });
    ({ stdout } = await terminal.run(['doctor']));
  });

  test('calls the lint a lint, and says that a goal need not fix it', () => {
    expect(stdout).toMatch(/! Lint: `npm run lint`.*a goal does not have to make it pass/);
  });

  test('prints the script so that it can be pasted, and its result on one line', () => {
    expect(stdout).toContain('\n        if true; then\n          npm test\n        fi\n');
    expect(stdout).toContain('Check: `if true; then … fi` on main: 2 failed');
  });
});

test.each([
  ['echo "py3.99: skipped because could not find python interpreter with spec(s): cpython3.99"', 'needs `cpython3.99`'],
  ['echo "could not find python interpreter matching any of the specs py399"', 'needs `py399`'],
])(
  'doctor blames the machine for a runtime that a check lacks, and says which tool differs from the recipe: %s',
  async (say, lack) => {
    const settings = `tools: [git 99]\nchecks: ['${say}; exit 1']`;
    using terminal = await Terminal.create({ files: { '.github/goal.yml': settings } });
    const { exitCode, stdout } = await terminal.run(['doctor']);
    expect([exitCode, stdout]).toEqual([1, expect.stringContaining(lack)]);
    expect(stdout).toContain('`git 99` could not be installed');
  },
);

describe('a job of lints whose setup fails', () => {
  const open = (scripts) => {
    const job = (...steps) => ({ 'runs-on': 'ubuntu-latest', steps: steps.map((run) => ({ run })) });
    const jobs = { test: job('npm test'), lint: job('npm install', 'npm run lint') };
    const offline = 'echo Could not resolve host: example.com; exit 1';
    return Terminal.create({
      files: {
        ...example,
        ...manifestWith({ test: ONE_PROCESS, lint: 'true', preinstall: offline, ...scripts }),
        '.github/workflows/ci.yml': JSON.stringify({ on: 'pull_request', jobs }),
      },
    });
  };

  test.each([{}, { preinstall: 'exit 1' }])('is left to CI, and the tests still run: %j', async (scripts) => {
    using terminal = await open(scripts);
    const { exitCode, stdout } = await terminal.run(['doctor']);
    expect(stdout).toMatch(/Left to CI: `npm run lint`. Its setup, `npm install`[\s\S]*2 failed, 1 passed/);
    expect(exitCode).toBe(0);
  });

  test('stops the goal if the tests cannot do without it', async () => {
    using terminal = await open({ test: 'exit 1' });
    expect((await terminal.run(['doctor'])).stdout).toMatch(/✗ Setup: .*cannot reach the network/);
  });
});

test('the checks of doctor and prove see the tags and the base, and no goal is asked to fix one that lacks the network', async () => {
  const seesHistory = 'git describe --tags | grep ^v1.0.0 && git diff --stat origin/main...HEAD';
  using terminal = await Terminal.create({ files: { '.github/goal.yml': `checks: ${seesHistory}` } });
  terminal.git('tag', 'v1.0.0');
  const offline = 'echo Could not resolve host: example.com; exit 1';
  const { stdout } = await terminal.run(['doctor', '--checks', `${seesHistory}\n${offline}`]);
  expect(stdout).toContain('✓ Check: `git describe');
  expect(stdout).toContain('failed (exit 1). It seems to need a host that it cannot reach');
  terminal.git('switch', '--create', 'notes');
  terminal.commit({ 'notes.txt': 'Notes' });
  expect((await terminal.json(['prove', 'notes'])).checks).toMatchObject([{ outcome: 'passed' }]);
});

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
  expect(await prove('deletes', { 'test/cart.test.js': null })).toMatchObject({ verdict: 'held', exitCode: 1 });
  expect(await prove('reconfigures', { '.github/goal.yml': 'checks: "true"' })).toMatchObject({
    verdict: 'failed',
    exitCode: 1,
  });
  expect(terminal.model.requests).toEqual([]);
});
