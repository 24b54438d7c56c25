import { execFileSync } from 'node:child_process';
import { chmodSync, mkdtempSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { provideBubblewrap } from './bubblewrap.js';

export default async function globalSetup() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'goalkeeper-tests-')));
  chmodSync(folder, 0o755);
  process.env.TEST_FOLDER = folder;
  process.env.TEST_COMPILE_CACHE = join(folder, 'compiled');
  // Each start of a process copies its parent's page tables. One arena of huge pages keeps those small.
  process.env.GLIBC_TUNABLES = 'glibc.malloc.arena_max=1:glibc.malloc.hugetlb=1';
  // Workers inherit these. All cores are busy, so threads that collect garbage only add work.
  process.execArgv.push('--single-threaded-gc', '--initial-old-space-size=256', '--min-semi-space-size=16');
  // Otherwise the machine's load would decide what a goal does side by side. A test of that sets 0.
  process.env.GOALKEEPER_OVERLAP_SECONDS = 'never';
  process.on('exit', () =>
    execFileSync('sh', ['-c', 'rm -rf "$0" 2>&- || { chmod -R u+rwX "$0"; rm -rf "$0"; }', folder]),
  );

  const lack = await provideBubblewrap(join(folder, 'bubblewrap'));
  if (lack === undefined) return;
  if (process.env.CI) throw new Error(`CI must test the sandbox. ${lack}`);
  process.env.TEST_SANDBOX = 'off';
  process.on('exit', () =>
    console.log(`\n${lack}\nThe isolation tests were skipped, and the rest ran without a sandbox.`),
  );
}
