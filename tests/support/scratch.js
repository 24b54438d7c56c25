import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';
import { runScriptSync, scriptFor } from './shell.js';

export const hasSandbox = () => process.env.TEST_SANDBOX !== 'off';

export const testFolder = () => process.env.TEST_FOLDER ?? tmpdir();

export function scratchFolder() {
  return mkdtempSync(join(testFolder(), 'case-'));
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

const GIT = ['-c', 'user.name=maintainer', '-c', 'user.email=maintainer@example.com', '-c', 'core.quotePath=false'];

export function gitBytes(cwd, args, input, now = Date.now()) {
  const env = {
    PATH: process.env.PATH,
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_COMMITTER_DATE: `@${Math.floor(now / 1000)} +0000`,
  };
  const { exitCode, stdout, stderr } = runScriptSync(scriptFor(['git', ...GIT, ...args]), {
    cwd: resolve(cwd),
    env,
    input,
  });
  if (exitCode !== 0) throw new Error(`git ${args.join(' ')} failed: ${stderr}`);
  return stdout;
}

export const git = (...args) => String(gitBytes(...args)).trimEnd();

/** Commits `files` on top of `parent` in a bare repository, and moves no ref. Ignored files need `force`. */
export function commitFiles(repository, files, { parent, message, force, now }) {
  const work = scratchFolder();
  const inWork = (args) => git(work, ['--git-dir', repository, '--work-tree', work, ...args], '', now);
  inWork(['read-tree', ...(parent ? ['--reset', '-u', parent] : ['--empty'])]);
  writeFiles(work, files);
  inWork(['add', '--all', ...(force ? ['--force'] : [])]);
  return inWork(['commit-tree', inWork(['write-tree']), ...(parent ? ['-p', parent] : []), '-m', message]);
}
