import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { OBJECT_ID, objectFormatOf } from '../git/git.ts';
import type { Repository } from '../git/repository.ts';
import type { WorkerCommit } from '../goal/state/turn.ts';
import { clip } from '../lib/text/clip.ts';
import type { Folders } from './sandbox.ts';

/** What a clone has besides its own branch. */
export interface History {
  /** Object ids by the ref's full name. */
  refs: ReadonlyMap<string, string>;
  /** The commits whose parents are missing, one a line, if the history came from a shallow clone. */
  shallow: string;
}

/** This script runs in the sandbox, since the worker may have set hooks in the checkout's `.git`. */
const SYNC = `
refs=$(cat)
sync() {
  { [ -f .git/HEAD ] && [ -f .git/config ] && [ -d .git/refs ] && [ -d .git/objects/info ] ||
    git init -q --template= --object-format="$8"; } &&
  echo "$1" > .git/objects/info/alternates &&
  { [ -z "$5" ] || printf %s "$5" > .git/shallow; } &&
  { grep -qsxF "url = $4" .git/config || { git config --remove-section remote.origin; printf %s "$2" >> .git/config; }; } &&
  printf '%s\\n' "$refs" | git update-ref --stdin &&
  { { read -r head < .git/HEAD && [ "$head" = "ref: $3" ]; } || git symbolic-ref HEAD "$3"; } &&
  git reset -q
}
sync "$@" || { rm -rf .git && sync "$@"; }
[ -f .gitmodules ] && [ -n "$6" ] || exit 0
git config --global --replace-all "url.$6/.insteadOf" "git@$7:"
git config --global --add "url.$6/.insteadOf" "ssh://git@$7/"
git config --global --add "url.$6/.insteadOf" "ssh://$7/"`;

/** A script for `parseHistory`. Its argument is the head that the checkout was given, then the tips of other branches. */
export const HISTORY_SINCE = `
set -- $1; head=$1; shift
export GIT_CONFIG_GLOBAL=/dev/null XDG_CONFIG_HOME=/dev/null
git diff-index --cached -z --no-renames --name-only --diff-filter=A $head; printf '\\0'
now=$(git rev-parse -q --verify HEAD) || exit 0
more=$(git rev-parse -q --verify MERGE_HEAD)
[ "$now" = "$head" ] && [ -z "$more" ] && exit 0
for tip; do printf '%s ' "$(git merge-base $tip $now $more)"; done
git log -n 30 --reverse --first-parent -z --no-renames --no-show-signature --name-only --format=%x01%P%x02%B $now --not $head "$@"`;

/** What the checkout's own git says has happened there. The worker can forge it. */
export interface CheckoutHistory {
  commits: WorkerCommit[];
  /** The new files that are staged or committed. */
  staged: string[];
  /** For each tip that was asked about, its latest commit that the checkout's head contains. */
  forks: (string | undefined)[];
}

export function parseHistory(output: string): CheckoutHistory {
  const fields = output.split('\0');
  const end = fields.indexOf('');
  const [forks = '', ...entries] = fields
    .slice(end + 1)
    .join('\0')
    .split('\u0001');
  const commits = entries.map((entry): WorkerCommit => {
    const [header = '', ...paths] = entry.split('\0');
    const [parents = '', message = ''] = header.split('\u0002');
    const named = paths.map((path) => path.replace(/^\n/, '')).filter(Boolean);
    return { message: clip(message.trim(), 6000), paths: named.slice(0, 2000), isMerge: parents.includes(' ') };
  });
  return {
    commits: commits.slice(0, 30),
    staged: fields.slice(0, end),
    forks: forks.split(' ').map((id) => (OBJECT_ID.test(id) ? id : undefined)),
  };
}

export async function readHistory(repository: Repository, refs: History['refs']): Promise<History> {
  return { refs, shallow: await readFile(join(repository.folder, 'shallow'), 'utf8').catch(() => '') };
}

export interface Head {
  commit: string;
  branch: string;
  origin: string;
  /** Goalkeeper's objects, as commands see them. */
  objects: string;
  excludes: string;
}

/** The command that makes a checkout's own `.git` look like a clone's at that commit. */
export function syncCommand(head: Head, history: History): { argv: string[]; input: string } {
  const { objects, commit, branch, origin } = head;
  const { web = '', name = '' } = serverOf(origin) ?? {};
  const args = [objects, configOf(head), `refs/heads/${branch}`, JSON.stringify(origin), history.shallow, web, name];
  return {
    argv: ['sh', '-c', SYNC, 'sh', ...args, objectFormatOf(commit)],
    input: refsOf(head, history)
      .map(([ref, id]) => `update ${ref} ${id}\n`)
      .join(''),
  };
}

/** Does the work of `syncCommand` with no process, in a checkout where nothing has run. Its index is not written. */
export function writeGitFolder({ checkout, repository }: Folders, head: Head, history: History): void {
  const folder = join(checkout, '.git');
  for (const path of ['', 'objects', 'objects/info', 'objects/pack', 'refs', 'refs/heads', 'refs/tags'])
    mkdirSync(join(folder, path));
  // Git has found out what the file system can do when it made Goalkeeper's own repository.
  const found = readFileSync(join(repository, 'config'), 'utf8').replace(/^\s*(?:bare|refstorage) .*\n/gim, '');
  const files = {
    HEAD: `ref: refs/heads/${head.branch}\n`,
    config: `${found}[core]\nbare = false\n${configOf(head)}`,
    'objects/info/alternates': `${head.objects}\n`,
    'packed-refs': refsOf(head, history)
      .map(([ref, id]) => `${id} ${ref}\n`)
      .join(''),
    ...(history.shallow && { shallow: history.shallow }),
  };
  for (const [path, text] of Object.entries(files)) writeFileSync(join(folder, path), text);
}

function refsOf({ branch, commit }: Head, { refs }: History): [string, string][] {
  return [[`refs/heads/${branch}`, commit], ...refs];
}

function configOf({ origin, excludes }: Head): string {
  return `[core]
trustctime = false
excludesFile = ${JSON.stringify(excludes)}
[user]
name = worker
email = worker@localhost
[remote "origin"]
url = ${JSON.stringify(origin)}
fetch = +refs/heads/*:refs/remotes/origin/*
`;
}

/** Commands have no SSH key, so submodules of the origin's server are fetched from its web address. */
function serverOf(origin: string): { web: string; name: string } | undefined {
  const url = URL.parse(origin);
  if (url?.protocol.startsWith('http')) return { web: url.origin, name: url.hostname };
  const name = url?.hostname || /^(?:[^@/]+@)?([\w.-]+):(?!\/\/)/.exec(origin)?.[1];
  return name ? { web: `https://${name}`, name } : undefined;
}
