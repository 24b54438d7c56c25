import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative } from 'node:path';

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

function runAsMaintainer(program, args, cwd, input, now = Date.now()) {
  const env = {
    PATH: process.env.PATH,
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_COMMITTER_DATE: `@${Math.floor(now / 1000)} +0000`,
  };
  const options = { cwd, env, input, encoding: 'utf8', stdio: 'pipe', maxBuffer: Infinity };
  return execFileSync(program, args, options).trimEnd();
}

export function git(cwd, args, input, now) {
  return runAsMaintainer('git', [...GIT, ...args], cwd, input, now);
}

const COMMIT = `set -e; export GIT_DIR=$1 GIT_WORK_TREE=.; parent=$2 message=$3; shift 3
[ -n "$parent" ] || git read-tree --empty
git add --all "$@"
exec git ${GIT.join(' ')} commit-tree "$(git write-tree)" \${parent:+-p "$parent"} -m "$message"`;

/** Commits `files` on top of `parent` in a bare repository, and moves no ref. Ignored files need `force`. */
export function commitFiles(repository, files, { parent, message, force, now }) {
  const work = scratchFolder();
  if (parent) git(work, ['--git-dir', repository, '--work-tree', work, 'read-tree', '--reset', '-u', parent]);
  writeFiles(work, files);
  // A shell starts processes at a fraction of what they cost a large test worker.
  const args = ['-c', COMMIT, 'sh', repository, parent ?? '', message, ...(force ? ['--force'] : [])];
  return runAsMaintainer('sh', args, work, '', now);
}
