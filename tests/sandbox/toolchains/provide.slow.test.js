import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { load } from 'js-yaml';
import { withRecipe } from '../../support/recipe.js';
import { fileServer, npmRegistry, printing, sha256, tarball } from '../../support/registry.js';
import { hasSandbox, scratchFolder, writeFiles } from '../../support/scratch.js';

/** A machine with these files, whose `bin` is first on the PATH, and whose micromamba finds nothing. */
function machine(files, variables = () => ({})) {
  const folder = join(scratchFolder(), 'machine');
  writeFiles(folder, { 'bin/micromamba': '#!/bin/sh\necho --skip-run-link-scripts; exit 1', ...files });
  return { PATH: join(folder, 'bin') + delimiter + process.env.PATH, ...variables(folder) };
}

test("the PATH's version is used if it fits, and else the latest that fits among the runner's", async () => {
  const java = (version) => printing(`    java.version = ${version}`);
  const host = machine(
    {
      'bin/ruby': printing('ruby 3.2.1'),
      'bin/bundle': printing('2'),
      'bin/go': printing('go version go1.26.0'),
      'cache/Ruby/3.2.9/x64/bin/ruby': printing('ruby 3.2.9'),
      ...Object.fromEntries(
        ['1.22.9', '1.22.10', '1.23.0'].map((version) => [`cache/go/${version}/x64/bin/go`, printing(`go${version}`)]),
      ),
      'jdk-new/bin/java': java('25.0.1'),
      'jdk-old/bin/java': java('9.0.4'),
    },
    (folder) => ({
      RUNNER_TOOL_CACHE: join(folder, 'cache'),
      JAVA_HOME: join(folder, 'jdk-new'),
      JAVA_HOME_9_X64: join(folder, 'jdk-old'),
    }),
  );
  const tools = [
    { name: 'ruby', version: '3.2' },
    { name: 'go', version: '1.22.x' },
    { name: 'java', version: '9' },
  ];
  const { notes, say } = await (await withRecipe({ host, tools })).open();
  expect([notes, await say('ruby; go; java | tr -d " "; basename "$JAVA_HOME"')]).toEqual([
    [],
    'ruby 3.2.1\ngo1.22.10\njava.version=9.0.4\njdk-old',
  ]);
});

test("after a `setup-*` action the tool cache comes first, and a missing version's stand-in is the nearest", async () => {
  const jdks = ['11.0.2', '21.0.1', '25.0.1'].map((version) => [
    `cache/Java_Temurin/${version}/x64/bin/java`,
    printing(`java.version = ${version}`),
  ]);
  const host = machine(
    { 'bin/go': printing('go1.22.1'), 'cache/go/1.22.0/x64/bin/go': printing('go1.22.0'), ...Object.fromEntries(jdks) },
    (folder) => ({
      RUNNER_TOOL_CACHE: join(folder, 'cache'),
      JAVA_HOME: join(folder, 'cache/Java_Temurin/25.0.1/x64'),
      CHROME_BIN: '/usr/bin/google-chrome',
    }),
  );
  const tools = [
    { name: 'go', version: '1.22', isFromAction: true },
    { name: 'java', version: '10' },
  ];
  const { notes, say } = await (await withRecipe({ host, tools })).open();
  expect(await say('go; java; echo "$CHROME_BIN"')).toBe('go1.22.0\njava.version = 11.0.2\n/usr/bin/google-chrome');
  expect(load(/`(- .*)`$/.exec(notes[0])[1])).toEqual([
    { uses: 'actions/setup-java@v5', with: { distribution: 'temurin', 'java-version': '10' } },
  ]);
});

test('an active virtual environment is used, with its packages, whichever Python the recipe names', async () => {
  const host = machine({ 'cache/Python/3.5.0/x64/bin/python3': printing('Python 3.5.0') }, (folder) => ({
    RUNNER_TOOL_CACHE: join(folder, 'cache'),
  }));
  const project = join(scratchFolder(), 'project');
  const venv = join(project, '.venv');
  execFileSync('python3', ['-m', 'venv', '--without-pip', venv]);
  writeFiles(join(venv, 'lib', readdirSync(join(venv, 'lib'))[0]), { 'site-packages/greeter.py': 'print("hello")' });
  const active = { VIRTUAL_ENV: venv, GITHUB_WORKSPACE: project, PATH: join(venv, 'bin') + delimiter + host.PATH };
  const tools = [{ name: 'python', version: '3.5' }];
  const { notes, say } = await (await withRecipe({ host: { ...host, ...active }, tools })).open();
  expect([notes, await say('python -m greeter')]).toEqual([
    ['The python that `VIRTUAL_ENV` names is used in place of `python 3.5`.'],
    'hello',
  ]);
});

test('a package manager is installed once for all checkouts, and none of them can change it', async () => {
  using registry = await npmRegistry({
    pnpm: ['pnpm', '7.1.0', '7.2.0', '10.0.0'],
    '@yarnpkg/cli-dist': ['yarn', '4.5.0'],
  });
  const project = await withRecipe({
    host: machine({ 'bin/yarn': printing('1.22.22') }, () => ({ npm_config_registry: registry.url })),
    tools: [
      { name: 'pnpm', version: '7' },
      { name: 'yarn', version: '4.5.0' },
    ],
    network: false,
  });
  const worker = await project.open();
  const attempt = await worker.say('touch -c "$(command -v pnpm)" "$(dirname "$(command -v pnpm)")"');
  expect(attempt.match(/Read-only/g)?.length).toBe(hasSandbox() ? 2 : undefined);
  expect(await (await project.open()).say('pnpm; yarn')).toBe('7.2.0\n4.5.0');
  expect(registry.downloads).toEqual(['pnpm@7.2.0', '@yarnpkg/cli-dist@4.5.0']);
});

test('a Node that the runner lacks is downloaded, and used only if its checksum is right', async () => {
  const release = (version, isIntact) => {
    const name = `node-v${version}-${process.platform}-${process.arch}.tar.gz`;
    const bytes = tarball('node', { 'bin/node': printing(`v${version}`) });
    return {
      [`v${version}/${name}`]: bytes,
      [`v${version}/SHASUMS256.txt`]: `${sha256(isIntact ? bytes : '')}  ${name}\n`,
    };
  };
  using mirror = await fileServer({
    'index.tab': 'version\tdate\nv7.0.0\t\nv5.2.0\t\nv5.1.0\t\n',
    ...release('5.2.0', true),
    ...release('7.0.0', false),
  });
  const host = machine({}, () => ({ NODEJS_ORG_MIRROR: mirror.url }));
  const open = async (version) => (await withRecipe({ host, tools: [{ name: 'node', version }] })).open();
  expect(await (await open('5.x')).say('node')).toBe('v5.2.0');
  expect((await open('7')).notes).toEqual([expect.stringContaining('`node 7` could not be installed')]);
});

test('another version is used with a note, and a tool that is not there at all names its step', async () => {
  const host = machine({ 'bin/php': printing('PHP 8.3.6 (cli)'), 'bin/just': '#!/bin/sh\nexit 127' });
  const tools = [{ name: 'php', version: '7.4' }, { name: 'just' }];
  const { notes, failure } = await (await withRecipe({ host, tools })).open();
  const fix = "Add this before Goalkeeper's step in the workflow:";
  expect(notes).toEqual([
    `\`php 7.4\` could not be installed, so php 8.3.6 is used. ${fix} \`- { uses: shivammathur/setup-php@v2, with: { php-version: '7.4' } }\``,
  ]);
  expect([failure.stage, failure.command, failure.output.split('\n')[0]]).toEqual([
    'tool',
    'just',
    `\`just\` is not on this machine and could not be installed. ${fix} \`- uses: extractions/setup-just@v3\``,
  ]);
});

test("an unlisted tool's name is looked for, and never run as a script", async () => {
  const tools = [{ name: 'git' }, { name: 'true; true' }];
  const { notes, failure } = await (await withRecipe({ tools })).open();
  expect([notes, failure.stage, failure.command]).toEqual([[], 'tool', 'true; true']);
});
