import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';

export const hasSandbox = () => process.env.TEST_SANDBOX !== 'off';

export function scratchFolder() {
  return mkdtempSync(join(process.env.TEST_FOLDER ?? tmpdir(), 'case-'));
}

/** `null` deletes a file, `{ link }` makes a symbolic link, and a text that starts with `#!` is executable. */
export function writeFiles(folder, files) {
  for (const [path, content] of Object.entries(files)) {
    const target = join(folder, path);
    rmSync(target, { force: true, recursive: true });
    if (content === null) continue;
    mkdirSync(dirname(target), { recursive: true });
    if (typeof content.link === 'string') symlinkSync(content.link, target);
    else writeFileSync(target, content, { mode: String(content).startsWith('#!') ? 0o755 : 0o644 });
  }
}

export function readFiles(folder) {
  const paths = readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
  return Object.fromEntries(paths.map((path) => [relative(folder, path), readFileSync(path, 'utf8')]));
}

export function git(cwd, args, input, now = Date.now()) {
  const env = {
    PATH: process.env.PATH,
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_COMMITTER_DATE: `@${Math.floor(now / 1000)} +0000`,
  };
  const identity = ['-c', 'user.name=maintainer', '-c', 'user.email=maintainer@example.com'];
  const options = { cwd, env, input, encoding: 'utf8', stdio: 'pipe', maxBuffer: Infinity };
  return execFileSync('git', [...identity, '-c', 'core.quotePath=false', ...args], options).trimEnd();
}
