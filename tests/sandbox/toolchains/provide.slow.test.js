import { delimiter, join } from 'node:path';
import { withRecipe } from '../../support/recipe.js';
import { fileServer, npmRegistry, printing, sha256, tarball } from '../../support/registry.js';
import { hasSandbox, scratchFolder, writeFiles } from '../../support/scratch.js';

/** A machine with these files, whose `bin` is first on the PATH. */
function machine(files, variables = () => ({})) {
  const folder = join(scratchFolder(), 'machine');
  writeFiles(folder, { 'bin/.keep': '', ...files });
  return { PATH: join(folder, 'bin') + delimiter + process.env.PATH, ...variables(folder) };
}

test("the PATH's version is used if it fits, and else the latest that fits among the runner's", async () => {
  const java = (version) => printing(`    java.version = ${version}`);
  const host = machine(
    {
      'bin/ruby': printing('ruby 3.2.1'),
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
  const host = machine({ 'bin/php': printing('PHP 8.3.6 (cli)'), 'bin/composer': '#!/bin/sh\nexit 127' });
  const tools = [{ name: 'php', version: '7.4' }, { name: 'composer' }];
  const { notes, failure } = await (await withRecipe({ host, tools })).open();
  const fix = "Add a step with `shivammathur/setup-php` before Goalkeeper's step in the workflow.";
  expect(notes).toEqual([`\`php 7.4\` could not be installed, so this machine's php 8.3.6 is used. ${fix}`]);
  expect(failure).toEqual({
    stage: 'tool',
    command: 'composer',
    output: `\`composer\` is not on this machine and could not be installed. ${fix}`,
  });
});

test("an unlisted tool's name is looked for, and never run as a script", async () => {
  const tools = [{ name: 'git' }, { name: 'true; true' }];
  const { notes, failure } = await (await withRecipe({ tools })).open();
  expect([notes, failure.stage, failure.command]).toEqual([[], 'tool', 'true; true']);
});
