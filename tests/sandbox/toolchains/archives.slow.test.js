// The real micromamba and apt, with archives of the test's own. The logins here are made up.
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { archiveSettings } from '../../../src/environment/archives.ts';
import { AllowList } from '../../../src/sandbox/network/allow-list.ts';
import { withRecipe } from '../../support/recipe.js';
import { fileServer, printing, sha256 } from '../../support/registry.js';
import { hasSandbox, scratchFolder, writeFiles } from '../../support/scratch.js';

const describeWith = (program) => (hasSandbox() && !spawnSync(program, ['--version']).error ? describe : describe.skip);

const opened = [];
afterEach(() => opened.pop()?.workspace.close());

async function withProject(options) {
  opened.push(await withRecipe(options));
  return opened.at(-1);
}

/** A conda channel. Each package is `[name, version, files, depends]`. */
function condaChannel(packages, others = {}) {
  const files = { ...others };
  const index = {};
  for (const [name, version, content, depends = []] of packages) {
    const folder = scratchFolder();
    const record = { name, version, build: '0', build_number: 0, depends, subdir: 'noarch', noarch: 'generic' };
    const info = { 'info/index.json': JSON.stringify(record), 'info/files': Object.keys(content).join('\n') };
    writeFiles(folder, { ...content, ...info });
    const bytes = execFileSync('tar', ['-cj', ...Object.keys({ ...content, ...info })], { cwd: folder });
    files[`conda-forge/noarch/${name}-${version}-0.tar.bz2`] = bytes;
    index[`${name}-${version}-0.tar.bz2`] = { ...record, size: bytes.length, sha256: sha256(bytes) };
  }
  return fileServer({ ...files, 'conda-forge/noarch/repodata.json': JSON.stringify({ packages: index }) });
}

function machine(files, channel) {
  const folder = join(scratchFolder(), 'machine');
  writeFiles(folder, { 'bin/.keep': '', ...files });
  return { PATH: join(folder, 'bin') + delimiter + process.env.PATH, CONDA_CHANNEL_ALIAS: channel.url };
}

describeWith('micromamba')('with micromamba', () => {
  test('any package of conda-forge is a tool, and only the installer reaches the channel', async () => {
    const script = { 'bin/.greeter-post-link.sh': '#!/bin/sh\necho "echo scripted" >> "$PREFIX/bin/greeter"\n' };
    const greeter = (version) => ['greeter', version, { 'bin/greeter': printing(version), ...script }, ['helper']];
    using channel = await condaChannel([
      ...['1.0', '2.1.0', '2.4', '3.0'].map(greeter),
      ['helper', '1', { 'bin/git': printing('the dependency') }],
      ['other', '6.2.6', { 'bin/other': printing('6.2.6') }],
      ['other', '8.0.0', { 'bin/other': printing('8.0.0') }],
    ]);
    const tools = [
      { name: 'greeter', version: '2' },
      { name: 'other', version: '5' },
    ];
    const project = await withProject({ host: machine({}, channel), tools, allowList: new AllowList([], true) });
    const { notes, say } = await project.open();
    expect(await say('greeter; other; git --version')).toMatch(/^2\.4\n6\.2\.6\ngit version/);
    expect(notes).toEqual([expect.stringContaining('`other 5` could not be installed, so other 6.2.6 is used.')]);
    expect(await say(`curl -sf ${channel.url}/conda-forge/noarch/repodata.json || echo closed`)).toBe('closed');
  });
});

describeWith('curl')('with curl', () => {
  test('a micromamba that is fetched is not run unless its checksum is right', async () => {
    const archives = ['64', 'aarch64'].map((kind) => [`conda-forge/linux-${kind}/micromamba-2.9.0-0.tar.bz2`, 'other']);
    using channel = await condaChannel([], Object.fromEntries(archives));
    const host = machine({ 'bin/micromamba': printing('too old') }, channel);
    const project = await withProject({ host, tools: [{ name: 'greeter' }] });
    expect((await project.open()).failure.output).toContain('micromamba.tar.bz2: FAILED');
  });
});

describeWith('apt-get')('with apt-get', () => {
  test('a system package is unpacked with its dependencies, and one that is not there spoils nothing', async () => {
    const archive = join(scratchFolder(), 'archive');
    const cc = (output) =>
      execFileSync('cc', ['-shared', '-Wl,-soname,libgreet.so.1', '-xc', '-o', output, '-'], {
        input: 'int greet(void) { return 42; }',
      });
    const build = (name, depends, files) => {
      const root = join(archive, name);
      const control = `Package: ${name}\nVersion: 1\nArchitecture: all\nDepends: ${depends}\nMaintainer: a\nDescription: a\n`;
      writeFiles(root, { ...files, 'DEBIAN/control': control, 'DEBIAN/preinst': '#!/bin/sh\nexit 1\n' });
      if (name === 'libgreet1') cc(join(root, 'usr/lib/libgreet.so.1'));
      execFileSync('dpkg-deb', ['-Znone', '--build', root]);
      const bytes = readFileSync(`${root}.deb`);
      return `${control}Filename: ./${name}.deb\nSize: ${bytes.length}\nSHA256: ${sha256(bytes)}\n`;
    };
    const index = [
      build('libgreet1', 'dpkg', { 'usr/lib/.keep': '', 'usr/share/greet/text': 'hello' }),
      build('libgreet-dev', 'libgreet1', {
        'usr/bin/greet': '#!/bin/sh\ncat /usr/share/greet/text\n',
        'usr/bin/greet-shell': { link: '../../bin/sh' },
        'usr/include/greet/greet.h': 'int greet(void);',
        'usr/lib/libgreet.so': { link: '/usr/lib/libgreet.so.1' },
        'usr/lib/pkgconfig/greet.pc':
          'prefix=/usr\nName: greet\nDescription: a\nVersion: 1\nCflags: -I${prefix}/include/greet\nLibs: -lgreet\n',
      }),
    ];
    const apt = execFileSync('sh', ['-c', 'command -v apt-get'], { encoding: 'utf8' }).trim();
    writeFiles(archive, {
      Packages: index.join('\n'),
      'own.list': `deb [trusted=yes] copy:${archive} ./`,
      'bin/apt-get': `#!/bin/sh\nexec ${apt} -o Dir::Etc::sourcelist=${archive}/own.list -o Dir::Etc::sourceparts=- "$@"`,
    });
    using channel = await condaChannel([]);
    const names = ['dpkg', 'libgreet.', 'libgr.et1', 'libgreet-dev', '--purge', '$(id)'];
    const project = await withProject({
      host: { PATH: join(archive, 'bin') + delimiter + process.env.PATH, CONDA_CHANNEL_ALIAS: channel.url },
      tools: names.map((name) => ({ name, isPackage: true })),
      files: { 'a.c': '#include <greet.h>\nint main(void) { return greet(); }' },
    });
    const { notes, say } = await project.open();
    expect(await say('cc a.c $(pkg-config --cflags --libs greet); ./a.out; echo $?; greet-shell -c greet')).toBe(
      '42\nhello',
    );
    expect(notes).toEqual([
      ...['libgreet.', '--purge', '$(id)'].map(
        (name) => `\`${name}\` is not the name of a package, so it is left out.`,
      ),
      expect.stringMatching(
        /^The package `libgr.et1` could not.*`- run: sudo apt-get update && sudo apt-get install -y libgr.et1`$/,
      ),
    ]);
  });
});

test.each([
  ['', 'https://conda.anaconda.org/conda-forge'],
  ['{ not yaml', 'https://conda.anaconda.org/conda-forge'],
  ['channels: [defaults, bioconda]', 'https://conda.anaconda.org/conda-forge'],
  ['channel_alias: https://me:made-up@mirror.test/conda/', 'https://mirror.test/conda/conda-forge'],
  ['custom_channels: { conda-forge: https://mirror.test/cloud }', 'https://mirror.test/cloud/conda-forge'],
  ['channels: [https://mirror.test/t/made-up/conda-forge/]', 'https://mirror.test/conda-forge'],
])('with %j in .condarc, the channel is %s', async (text, channel) => {
  const HOME = scratchFolder();
  writeFiles(HOME, { '.condarc': text });
  expect(await archiveSettings({ HOME })).toMatchObject({ channel });
});

test("conda's own proxy and certificates are read", async () => {
  const HOME = scratchFolder();
  const settings = `ssl_verify: ${HOME}/ca.pem\nproxy_servers: { https: http://proxy.test:3128 }`;
  writeFiles(HOME, { '.condarc': settings, 'ca.pem': 'made-up certificate' });
  const { certificates, hosts } = await archiveSettings({ HOME });
  expect([certificates, hosts[0].proxy]).toEqual(['made-up certificate', 'http://proxy.test:3128']);
});
