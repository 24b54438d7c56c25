import { fromNpm, type Toolchain, uses } from '../toolchain.ts';

const LTS_NAMES: Partial<Record<string, string>> = {
  fermium: '14',
  gallium: '16',
  hydrogen: '18',
  iron: '20',
  jod: '22',
  krypton: '24',
};
const ANY_LTS = '20 || 22 || 24 || 26';
const DOWNLOADS = '${NODEJS_ORG_MIRROR:-https://nodejs.org/dist}';

const INSTALL_NODE = `
file=node-v$RELEASE-$(uname -s | tr A-Z a-z)-$(uname -m | sed 's/x86_64/x64/; s/aarch64/arm64/').tar.gz
curl -fsSL -O "${DOWNLOADS}/v$RELEASE/$file" -O "${DOWNLOADS}/v$RELEASE/SHASUMS256.txt"
grep " $file$" SHASUMS256.txt | sha256sum --check --quiet
tar -xzf "$file" -C "$TOOL" --strip-components 1 --no-same-owner`;

const yarn = fromNpm('$package');

export const toolchains: readonly Toolchain[] = [
  {
    name: 'node',
    step: uses('actions/setup-node@v6', 'node-version'),
    spell: (version) =>
      version.replace(/^lts(?:\/(.*))?$/i, (_, name = '') => LTS_NAMES[String(name).toLowerCase()] ?? ANY_LTS),
    installations: [
      '"$RUNNER_TOOL_CACHE"/node/*/*',
      '"$NVM_DIR"/versions/node/*',
      '"$VOLTA_HOME"/tools/image/node/*',
      '"$ASDF_DATA_DIR"/installs/nodejs/*',
    ],
    releases: `curl -fsSL --connect-timeout 15 "${DOWNLOADS}/index.tab" | cut -f1`,
    install: INSTALL_NODE,
    conda: ['nodejs'],
  },
  { name: 'npm', ...fromNpm('npm') },
  { name: 'pnpm', ...fromNpm('pnpm') },
  {
    name: 'yarn',
    spell: (version) => ({ berry: '>=2', stable: '>=2', classic: '1' })[version] ?? version,
    ...yarn,
    step: () => 'run: npm install --global corepack && corepack enable',
    // Yarn 2 and later are another package.
    install: `case $LOWEST in '' | [01].*) package=yarn ;; *) package=@yarnpkg/cli-dist ;; esac\n${yarn.install}`,
  },
  { name: 'bun', ...fromNpm('bun') },
  { name: 'deno', probe: 'deno --version | head -n 1', ...fromNpm('deno') },
  { name: 'biome', ...fromNpm('@biomejs/biome') },
];
