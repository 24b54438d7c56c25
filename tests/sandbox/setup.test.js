// Every secret here is made up, and every file is the test's own.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ISOLATION, withRecipe } from '../support/recipe.js';
import { hasSandbox, scratchFolder, writeFiles } from '../support/scratch.js';

test('each setup command starts at the root, and the first failure is named', async () => {
  const setup = ['mkdir web && cd web', 'touch here', 'echo stale lock file; false | cat; touch no', 'touch never'];
  const { failure, say } = await (await withRecipe({ setup })).open();
  expect(failure).toEqual({ stage: 'setup', command: setup[2], output: 'stale lock file\n[Exit code 1]' });
  expect(await say('echo *')).toBe('a.txt here web');
});

test.each(ISOLATION)("steps hand on variables and folders as in CI, not by the job's files (%j)", async (isolate) => {
  const real = join(scratchFolder(), 'env');
  const project = await withRecipe({
    isolate,
    host: { ...process.env, GITHUB_ENV: real, GITHUB_PATH: real },
    passed: ['GITHUB_ENV'],
    files: { 'scripts/hello': '#!/bin/sh\necho "hello $NAME on $RUNNER_OS"' },
    setup: [
      'echo "$GITHUB_WORKSPACE/scripts" >> "$GITHUB_PATH"; echo NAME=a=b >> "$GITHUB_ENV"; echo x=1 >> "$GITHUB_OUTPUT"',
      'printf "TEXT<<END\\n%s\\n\\$(two)\\nEND\\n" "$(hello)" >> "$GITHUB_ENV"; touch "$RUNNER_TEMP/file"',
    ],
  });
  const { failure, say, checkout } = await project.open();
  expect([failure, await say('echo "$TEXT"')]).toEqual([undefined, 'hello a=b on Linux\n$(two)']);
  expect([await checkout.isInstalled('hello'), existsSync(real)]).toEqual([true, false]);
});

test("the recipe's variables are text, and cannot move the home or read the host's", async () => {
  const project = await withRecipe({
    host: { ...process.env, DEPLOY_KEY: 'made-up-key', DATABASE: 'from the job' },
    passed: ['DATABASE'],
    files: { 'bin/own': '#!/bin/sh\necho own' },
    env: {
      TEXT: '$DEPLOY_KEY $(echo ran) "\'',
      DATA: '${GITHUB_WORKSPACE}/a.txt',
      PATH: '$GITHUB_WORKSPACE/bin:$PATH',
      HOME: '/',
      DATABASE: 'from the recipe',
      OPENAI_API_KEY: 'dummy',
    },
  });
  const { say, notes } = await project.open();
  const lines = await say('echo "$TEXT"; cat "$DATA"; own; echo "$DATABASE"; env | grep -c GOALKEEPER_');
  expect(lines.split('\n')).toEqual(['$DEPLOY_KEY $(echo ran) "\'', 'aown', 'from the job', '0']);
  expect(notes).toEqual([expect.stringContaining('`HOME` is ignored'), expect.stringContaining('`DATABASE`')]);
  expect(await say('echo $OPENAI_API_KEY', { env: { OPENAI_API_KEY: "the engine's" } })).toBe("the engine's");
});

(hasSandbox() ? describe : describe.skip)('in the sandbox', () => {
  test('a runtime finds its own limits, since its cgroups are named as on the host', async () => {
    const { say } = await (await withRecipe()).open();
    expect(await say('cat /proc/self/cgroup')).toBe(readFileSync('/proc/self/cgroup', 'utf8').trim());
  });

  test('a variable that loads code takes effect only inside the sandbox', async () => {
    const outside = scratchFolder();
    const value = `$(touch ${outside}/escaped 2>/dev/null; touch /tmp/inside)`;
    const project = await withRecipe({ env: { BASH_ENV: value }, setup: [`echo 'ENV=${value}' >> "$GITHUB_ENV"`] });
    const { say } = await project.open();
    expect([await say('ls /tmp/inside'), existsSync(join(outside, 'escaped'))]).toEqual(['/tmp/inside', false]);
  });
});

test("a check gets the host's tool settings, and nothing that changes how programs behave", async () => {
  const { say } = await (await withRecipe({ host: { PATH: process.env.PATH, UV_PYTHON: '3.12' } })).open();
  const names = 'TERM|PAGER|NO_COLOR|GIT_\\w+|PYTHON\\w+|MAVEN_OPTS|no_proxy|UV_PYTHON|CI';
  expect(await say(`env | grep -E '^(${names})=' | sort`)).toBe('CI=true\nUV_PYTHON=3.12');
});

test("Maven's login is kept only where it names a variable in `env`", async () => {
  const server = (id, password) =>
    `<server><id>${id}</id><username>ci</username><password>${password}</password></server>`;
  const kept = server('named', '${env.MAVEN_TOKEN}');
  const others = server('literal', 'made-up-password') + server('other', '${env.OTHER}');
  const HOME = scratchFolder();
  writeFiles(HOME, { '.m2/settings.xml': `<settings><servers>${kept}${others}</servers></settings>` });
  const { say } = await (await withRecipe({ host: { PATH: process.env.PATH, HOME }, passed: ['MAVEN_TOKEN'] })).open();
  expect(await say('cat ~/.m2/settings.xml')).toBe(`<settings><servers>${kept}</servers></settings>`);
});
