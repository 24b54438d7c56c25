// Installs the outside agents' CLIs, then runs a command with them on PATH: with an empty environment, a scratch home,
// and a network that has only loopback. They are kept outside the project, in PEERS or a temp folder.
import { existsSync, mkdirSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { execa } from 'execa';
import { engines } from '../src/agents/worker/engines.ts';
import { provideBubblewrap } from '../tests/support/bubblewrap.js';

const peers = process.env.PEERS ?? join(tmpdir(), 'goalkeeper-peers');
const folders = [];
for (const { name, install } of Object.values(engines)) {
  const folder = join(peers, install.package.replace(/\W+/g, '-').slice(1));
  folders.push(join(folder, 'node_modules/.bin'));
  if (existsSync(join(folders.at(-1), install.program))) continue;
  console.log(`Installing ${name} into ${folder}`);
  mkdirSync(folder, { recursive: true });
  await execa('npm', ['install', '--prefix', folder, '--no-audit', '--no-fund', install.package], { stdio: 'inherit' });
}

const home = mkdtempSync(join(tmpdir(), 'goalkeeper-home-'));
const lack = await provideBubblewrap(join(home, 'bubblewrap'));
if (lack) throw new Error(lack);
const PATH = [...folders, dirname(process.execPath), process.env.PATH].join(delimiter);
const { exitCode } = await execa(
  'bwrap',
  ['--unshare-net', '--die-with-parent', '--dev-bind', '/', '/', ...process.argv.slice(2)],
  {
    env: { PATH, HOME: home, RUNNERS: 'real' },
    extendEnv: false,
    stdio: 'inherit',
    reject: false,
  },
);
rmSync(home, { recursive: true, force: true });
process.exitCode = exitCode ?? 1;
