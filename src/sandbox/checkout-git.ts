import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Repository } from '../git/repository.ts';

/** What a clone has besides its own branch. */
export interface History {
  /** Object ids by the ref's full name. */
  refs: ReadonlyMap<string, string>;
  /** The commits whose parents are missing, one a line, if the history came from a shallow clone. */
  shallow: string;
}

/** It runs as untrusted code, since the worker may have set hooks in the checkout's `.git`. */
const SYNC = `
refs=$(cat)
sync() {
  git init -q --template= && mkdir -p .git/objects/info && echo "$1" > .git/objects/info/alternates &&
  { [ -z "$5" ] || printf %s "$5" > .git/shallow; } &&
  git update-ref "refs/heads/$3" "$2" && git symbolic-ref HEAD "refs/heads/$3" && git reset -q &&
  git config remote.origin.url "$4" &&
  { grep -qs '^.user]' .git/config ||
    printf '[core]\\ntrustctime = false\\n[user]\\nname = worker\\nemail = worker@localhost\\n[remote "origin"]\\nfetch = +refs/heads/*:refs/remotes/origin/*\\n' >> .git/config; } &&
  { [ -z "$refs" ] || printf '%s\\n' "$refs" | git update-ref --stdin; }
}
sync "$@" || { rm -rf .git && sync "$@"; }
[ -f .gitmodules ] && [ -n "$6" ] || exit 0
git config --global --replace-all "url.$6/.insteadOf" "git@$7:"
git config --global --add "url.$6/.insteadOf" "ssh://git@$7/"
git config --global --add "url.$6/.insteadOf" "ssh://$7/"`;

export async function readHistory(repository: Repository, refs: History['refs']): Promise<History> {
  return { refs, shallow: await readFile(join(repository.folder, 'shallow'), 'utf8').catch(() => '') };
}

export interface Head {
  commit: string;
  branch: string;
  origin: string;
  /** Goalkeeper's objects, as commands see them. */
  objects: string;
}

/** The command that makes a checkout's own `.git` look like a clone's at that commit. */
export function syncCommand(head: Head, { refs, shallow }: History): { argv: string[]; input: string } {
  const { web = '', name = '' } = serverOf(head.origin) ?? {};
  return {
    argv: ['sh', '-c', SYNC, 'sh', head.objects, head.commit, head.branch, head.origin, shallow, web, name],
    input: [...refs].map(([ref, id]) => `update ${ref} ${id}\n`).join(''),
  };
}

/** Commands have no SSH key, so submodules of the origin's server are fetched from its web address. */
function serverOf(origin: string): { web: string; name: string } | undefined {
  const url = URL.parse(origin);
  if (url?.protocol.startsWith('http')) return { web: url.origin, name: url.hostname };
  const name = url?.hostname || /^(?:[^@/]+@)?([\w.-]+):(?!\/\/)/.exec(origin)?.[1];
  return name ? { web: `https://${name}`, name } : undefined;
}
