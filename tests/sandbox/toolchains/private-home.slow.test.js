// The token here is made up, and every registry is the test's own.
import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { execa } from 'execa';
import { ISOLATION, withRecipe } from '../../support/recipe.js';
import { fileServer, npmRegistry, printing, sha256, tarball } from '../../support/registry.js';
import { readFiles, scratchFolder, writeFiles } from '../../support/scratch.js';

const works = (script) => spawnSync('sh', ['-c', script], { env: process.env }).status === 0;
const describeIf = (script) => (works(script) ? describe : describe.skip);

/** A rustup server with one toolchain, whose programs only print. */
async function rustupServer(version) {
  const files = {};
  const server = await fileServer(files);
  const target = `${process.arch === 'arm64' ? 'aarch64' : 'x86_64'}-unknown-linux-gnu`;
  const parts = { rustc: 'rustc', cargo: 'cargo', 'rustfmt-preview': 'rustfmt' };
  const entry = (name) => {
    const program = parts[name] ?? name;
    const path = `dist/${name}.tar.gz`;
    files[path] = tarball(name, {
      'rust-installer-version': '3\n',
      components: `${name}\n`,
      [`${name}/manifest.in`]: `file:bin/${program}\n`,
      [`${name}/bin/${program}`]: printing(`${program} ${version}`),
    });
    return `[pkg.${name}]\nversion = "${version}"\n[pkg.${name}.target.${target}]\navailable = true\nurl = "${server.url}/${path}"\nhash = "${sha256(files[path])}"`;
  };
  const member = (list, name) => `[[pkg.rust.target.${target}.${list}]]\npkg = "${name}"\ntarget = "${target}"`;
  const manifest = [
    'manifest-version = "2"\ndate = "2020-01-01"',
    ...Object.keys(parts).map((name) => entry(name)),
    entry('rust'),
    member('components', 'rustc'),
    member('components', 'cargo'),
    member('extensions', 'rustfmt-preview'),
    '[renames.rustfmt]\nto = "rustfmt-preview"\n[profiles]\nminimal = ["rustc", "cargo"]\ndefault = ["rustc", "cargo"]',
  ].join('\n');
  files[`dist/channel-rust-${version}.toml`] = manifest;
  files[`dist/channel-rust-${version}.toml.sha256`] = sha256(manifest);
  return server;
}

describe.each(ISOLATION)('with isolation %j', (isolate) => {
  test("`npm install -g` goes to the home, with setup-node's login if `env` names its variable", async () => {
    using registry = await npmRegistry({ greeter: ['greeter', '1.0.0'] }, 'made-up-token');
    const folder = scratchFolder();
    const login = `${registry.url.slice('http:'.length)}/:_authToken=\${NODE_AUTH_TOKEN}`;
    writeFiles(folder, { npmrc: `${login}\n//other/:_authToken=made-up-literal\nregistry=${registry.url}/` });
    const host = {
      PATH: process.env.PATH,
      NPM_CONFIG_USERCONFIG: join(folder, 'npmrc'),
      NODE_AUTH_TOKEN: 'made-up-token',
    };
    const open = async (passed) =>
      (await withRecipe({ isolate, host, passed, setup: ['npm install -g greeter'] })).open();

    const { say, checkout } = await open(['NODE_AUTH_TOKEN']);
    expect(await say('greeter; cat ~/.npmrc')).toBe(`1.0.0\n${login}\nregistry=${registry.url}/`);
    expect(existsSync(join(checkout.folders.home, '.local/lib/node_modules/greeter'))).toBe(true);
    expect((await open([])).failure.output).toContain('E401');
  });

  describeIf('corepack --version')('and corepack', () => {
    test('`corepack enable` puts the package managers in the home', async () => {
      const { failure, say } = await (await withRecipe({ isolate, setup: ['corepack enable'] })).open();
      expect([failure, await say('command -v pnpm yarn | sed "s|^$HOME|~|"')]).toEqual([
        undefined,
        '~/.corepack/pnpm\n~/.corepack/yarn',
      ]);
    });
  });

  describeIf('python3 -m pip --version')('and pip', () => {
    test('`pip install` outside a virtual environment goes to the home', async () => {
      const info = 'wheel/greeter-1.0.dist-info';
      const files = {
        'wheel/greeter.py': 'def main(): print("hello")',
        [`${info}/METADATA`]: 'Metadata-Version: 2.1\nName: greeter\nVersion: 1.0\n',
        [`${info}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
        [`${info}/entry_points.txt`]: '[console_scripts]\ngreeter = greeter:main\n',
        [`${info}/RECORD`]: '',
      };
      const wheel = 'greeter-1.0-py3-none-any.whl';
      const setup = [`cd wheel && python -m zipfile -c ../${wheel} *`, `pip install --no-index ${wheel}`];
      const { failure, say } = await (await withRecipe({ isolate, files, setup })).open();
      expect([failure, await say('greeter; python3 -c "import greeter; greeter.main()"')]).toEqual([
        undefined,
        'hello\nhello',
      ]);
      expect(works('python3 -c "import greeter"')).toBe(false);
    });
  });

  describeIf('command -v rustup')('and rustup', () => {
    test("rustup adds components and toolchains, and the host's stay as they are", async () => {
      using old = await rustupServer('1.50.0');
      using next = await rustupServer('1.60.0');
      const HOME = scratchFolder();
      const host = { PATH: process.env.PATH, HOME, RUSTUP_DIST_SERVER: old.url };
      await execa('rustup', ['toolchain', 'install', '1.50.0', '--no-self-update'], { env: host, extendEnv: false });
      const before = readFiles(join(HOME, '.rustup'));

      const files = { 'rust-toolchain.toml': '[toolchain]\nchannel = "1.50.0"\ncomponents = ["rustfmt"]\n' };
      const byFile = await (await withRecipe({ isolate, host, files, setup: ['cargo fetch'] })).open();
      expect([byFile.failure, await byFile.say('rustfmt')]).toEqual([undefined, 'rustfmt 1.50.0']);

      const open = async (tool, url) =>
        (
          await withRecipe({ isolate, host: { ...host, RUSTUP_DIST_SERVER: url }, tools: [{ name: 'rust', ...tool }] })
        ).open();
      const component = await open({ components: ['rustfmt'] }, old.url);
      const pinned = await open({ version: '1.60.0' }, next.url);
      expect([component.notes, await component.say('rustfmt'), pinned.notes, await pinned.say('rustc')]).toEqual([
        [],
        'rustfmt 1.50.0',
        [],
        'rustc 1.60.0',
      ]);
      expect(readFiles(join(HOME, '.rustup'))).toEqual(before);
    });
  });
});
