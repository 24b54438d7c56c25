import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { commitFiles, git, gitBytes, scratchFolder, writeFiles } from '../scratch.js';
import { runScript, scriptFor } from '../shell.js';
import { answerLfs, lfsPath } from './lfs.js';
import { advertiseForPush, listForFetch, packet, readRefs } from './refs.js';

const CONFIG = `[core]
bare = true
fsync = none
alternateRefsCommand = true
[uploadpack]
allowAnySHA1InWant = true
[receive]
autogc = false
`;

const REFUSALS = {
  // It reads every commit that is new to the repository, with its message.
  secret: `found=$(git log -p --text "$3" --not --all | grep -aE '^(\\+\\+\\+ b/|.*madeup_live_[0-9a-z]{20})' | grep -a -B1 madeup_live_) || exit 0
echo "error: GH013: Repository rule violations found for $1.
- GITHUB PUSH PROTECTION
    - Push cannot contain secrets
       path: $(echo "$found" | grep -m1 '^+++ b/' | cut -c7-):1" >&2; exit 1`,
  unexplained: `git log -p --text "$3" --not --all | grep -q 'made.up.key.value' || exit 0; echo declined >&2; exit 1`,
  // This one fails twice, and then passes.
  commit_refs: 'echo x >> tries; [ $(wc -l < tries) -gt 2 ] && exit 0; echo "fatal error in commit_refs" >&2; exit 1',
  timeout:
    'echo "Unable to determine if workflow can be created or updated due to timeout; \\`workflows\\` scope may be required." >&2; exit 1',
  ruleset: 'echo "error: GH013: Repository rule violations found for $1." >&2; exit 1',
  message: `git log --format=%s "$3" --not --all | grep -qv '^CART-' || exit 0
echo "error: GH013: Repository rule violations found for $1.
- Commit message must start with a matching pattern: CART-" >&2; exit 1`,
  // GitHub may also refuse a branch that is merely behind the default branch's workflows.
  workflows: `path=$(git diff --name-only HEAD "$3" -- .github/workflows | head -n 1); [ -z "$path" ] && exit 0
echo "refusing to allow a GitHub App to create or update workflow \\\`$path\\\` without \\\`workflows\\\` permission" >&2; exit 1`,
};

/** What git says first to a fetch and to a push. The abilities in it never change. */
const greetings = {};

const fullName = (ref) => (ref.startsWith('refs/') ? ref : `refs/heads/${ref}`);

/** The repository as GitHub holds it, served by git itself but for the lists of refs. */
export class GitServer {
  constructor(name, defaultBranch, now = Date.now) {
    this.now = now;
    this.root = scratchFolder();
    this.folder = join(this.root, `${name}.git`);
    this.defaultBranch = defaultBranch;
    for (const name of ['objects', 'refs']) mkdirSync(join(this.folder, name), { recursive: true });
    writeFiles(this.folder, { config: CONFIG, HEAD: `ref: refs/heads/${defaultBranch}\n` });
  }

  git(...args) {
    return git(this.folder, args);
  }

  /** The commit of a ref, or `undefined`. */
  tip(ref) {
    return readRefs(this.folder).get(fullName(ref));
  }

  branches() {
    return [...readRefs(this.folder).keys()].flatMap((ref) => /^refs\/heads\/(.+)/.exec(ref)?.[1] ?? []);
  }

  files(ref) {
    return this.git('ls-tree', '-r', '-z', '--name-only', ref).split('\0').filter(Boolean);
  }

  read(ref, path) {
    return this.git('show', `${ref}:${path}`);
  }

  bytes(blob) {
    return gitBytes(this.folder, ['cat-file', 'blob', blob]);
  }

  /** A person's push. With `onto`, the commit goes on top of that, whatever the ref held. */
  push(ref, files, { onto = this.tip(ref), message = 'A change by a maintainer' } = {}) {
    const commit = commitFiles(this.folder, files, { parent: onto, message, force: true, now: this.now() });
    this.git('update-ref', fullName(ref), commit);
    return commit;
  }

  addToLfs(content) {
    writeFiles(this.folder, { [lfsPath(content)]: content });
  }

  /** A commit as the API makes it. The signature is a placeholder: only its presence is looked at. */
  writeCommit({ tree, parents, message, author, isSigned }) {
    for (const id of [tree, ...parents]) this.git('cat-file', '-e', id);
    const by = `${author.name} <${author.email}>`;
    const time = `${Math.floor(this.now() / 1000)} +0000`;
    const headers = [
      `tree ${tree}`,
      ...parents.map((parent) => `parent ${parent}`),
      `author ${by} ${time}`,
      `committer ${isSigned ? 'GitHub <noreply@github.com>' : by} ${time}`,
      ...(isSigned ? ['gpgsig -----BEGIN PGP SIGNATURE-----', ' ', ' -----END PGP SIGNATURE-----'] : []),
    ];
    return git(this.folder, ['hash-object', '-w', '-t', 'commit', '--stdin'], `${headers.join('\n')}\n\n${message}`);
  }

  /** Refuses pushes to branches, as one of `REFUSALS`; with no argument, stops refusing. */
  refuse(kind, refs = 'refs/heads/*') {
    writeFiles(this.folder, {
      'hooks/update': kind ? `#!/bin/sh\ncase "$1" in ${refs}) ;; *) exit 0 ;; esac\n${REFUSALS[kind]}\n` : null,
    });
  }

  /** Git's smart HTTP protocol, which is a thin layer over its two services. */
  async answer({ method, url, headers, bytes }) {
    if (url.pathname.includes('/info/lfs/')) return answerLfs(this.folder, { url, bytes });
    const [service] = /(?:upload|receive)-pack$/.exec(url.href) ?? [];
    if (!service || !join(this.root, url.pathname).startsWith(`${this.folder}/`)) return { status: 404 };
    const isListing = method === 'GET';
    const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: '/dev/null', GIT_PROTOCOL: headers['git-protocol'] };
    const input = headers['content-encoding'] === 'gzip' ? gunzipSync(bytes) : bytes;
    const run = async () => {
      const args = [service, '--stateless-rpc', ...(isListing ? ['--advertise-refs'] : []), this.folder];
      return (await runScript(scriptFor(['git', ...args]), { cwd: this.root, env, input })).stdout;
    };
    const output = async () => {
      if (!isListing) return listForFetch(this.folder, input) ?? run();
      const opening = `${packet(`# service=git-${service}\n`)}0000`;
      if (service === 'receive-pack') return opening + advertiseForPush(this.folder, await (greetings.push ??= run()));
      return env.GIT_PROTOCOL === 'version=2' ? (greetings.fetch ??= run()) : opening + String(await run());
    };
    return {
      headers: { 'content-type': `application/x-git-${service}-${isListing ? 'advertisement' : 'result'}` },
      body: Buffer.from(await output()),
    };
  }
}
