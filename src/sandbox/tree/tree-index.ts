import { cp, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { GENERATED_FOLDERS } from '../../ecosystems/rules.ts';
import { configEnvironment, GitError, LIST_LFS, rawFields, rawInput, readablePath, runGit } from '../../git/git.ts';
import { clip } from '../../lib/text/clip.ts';
import type { Folders, Sandbox } from '../sandbox.ts';
import { inspectFile, LARGEST_FILE } from './limits.ts';

export const NEVER_COMMITTED = GENERATED_FOLDERS.map((name) => `${name}/\n`).join('');
/** Finding the files that git refuses costs a process for each half, so the search is bounded. */
const MOST_FAILURES = 100;
const LIST_UNTRACKED = ['ls-files', '-z', '--others', '--exclude-standard'];
/** Three commands in one sandbox, which costs more to start than all of them. An empty field ends each list. */
const STATUS = `set -e
git "$@" -z --raw --ignore-submodules=all; printf '\\0'
git ${LIST_UNTRACKED.join(' ')}; printf '\\0'
git write-tree; printf '\\0'`;
/**
 * Git leaves a file that two trees share as it was written, and attributes can have it written in another encoding. If
 * those of the tree `$0` differ from the index's, all files are therefore taken away first.
 */
const CHECK_OUT = `set -e
if [ -e "$GIT_INDEX_FILE" ]; then
  git --no-literal-pathspecs diff-index --cached --quiet "$0" -- '*.gitattributes' ||
    git "$@" "$(git hash-object -t tree /dev/null)"
fi
exec git "$@" "$0"`;
/** Copies the files in the list `$1` out of the index to the folder `$0`, and hashes the files that its input names. */
const HASH_COPIES = 'git checkout-index --force --prefix="$0" -z --stdin < "$1" && shift && exec git "$@"';
/** Git LFS runs in the bare folder, where it finds no `.lfsconfig` of the worker's. It downloads nothing and installs no hook. */
const LFS_FILTER = {
  'filter.lfs.process': 'cd "$GIT_DIR" && unset GIT_WORK_TREE GIT_INDEX_FILE && exec git-lfs filter-process',
  'lfs.skipDownloadErrors': 'true',
  'core.hooksPath': '/dev/null',
};

export interface TreePlace {
  sandbox: Sandbox;
  folders: Folders;
  path: string | undefined;
}

interface TreeStatus {
  changed: { path: string; isDeleted: boolean }[];
  untracked: string[];
  /** What the index holds, without those changes. */
  tree: string;
}

interface GitCall {
  launcher?: string[];
  writes?: boolean;
  paths?: readonly string[];
  input?: Buffer;
  excludes?: 'usual' | 'all';
}

/**
 * An index of Goalkeeper's own for a folder that untrusted code writes to. The folder's own `.git` is never read. Git
 * runs inside the sandbox, so a link swapped in while it works leads nowhere, and it uses only commands that do not
 * descend into a nested repository. Paths are raw.
 */
export class TreeIndex {
  readonly #place: TreePlace;
  readonly #name: string;
  readonly #signal: AbortSignal | undefined;
  #usesLfs = false;

  constructor(place: TreePlace, name: string, signal?: AbortSignal) {
    this.#place = place;
    this.#name = name;
    this.#signal = signal;
  }

  async create(): Promise<void> {
    await writeFile(this.#file('usual'), NEVER_COMMITTED);
    await writeFile(this.#file('all'), `*\n!*/\n${NEVER_COMMITTED}`);
  }

  /** A copy to try things on, which may be abandoned at any moment. */
  async copy(signal: AbortSignal): Promise<TreeIndex> {
    const copy = new TreeIndex(this.#place, `${this.#name}-copy`, signal);
    copy.#usesLfs = this.#usesLfs;
    await copy.create();
    await rm(copy.#file('index.lock'), { force: true });
    await this.copyTo(copy.#file('index'));
    return copy;
  }

  copyTo(path: string): Promise<void> {
    // Git compares the files' times with the index's own.
    return cp(this.#file('index'), path, { preserveTimestamps: true });
  }

  async checkOut(tree: string): Promise<void> {
    await this.#git(['read-tree', '--reset', '-u'], { launcher: ['sh', '-c', CHECK_OUT, tree], writes: true });
  }

  /** From now on, a pointer of the index stands for its content in the folder. */
  async useLfs(): Promise<void> {
    this.#usesLfs = true;
    const tree = await this.write();
    // Git writes a file again only if the index does not know it as up to date.
    await this.remove(rawFields(await this.#git(LIST_LFS)));
    await this.checkOut(tree);
  }

  async refresh(): Promise<void> {
    await this.#git(['update-index', '-q', '--refresh', '--ignore-submodules']);
  }

  async write(): Promise<string> {
    return String(await this.#git(['write-tree'])).trim();
  }

  async untracked(): Promise<string[]> {
    return rawFields(await this.#git(LIST_UNTRACKED));
  }

  /** The untracked files that a `!` line of a `.gitignore` asks for. */
  async unignored(): Promise<string[]> {
    return rawFields(await this.#git(LIST_UNTRACKED, { excludes: 'all' }));
  }

  async ignored(paths: readonly string[]): Promise<string[]> {
    const args = [...LIST_UNTRACKED, '--ignored', '--', ...paths.map(readablePath)];
    return paths.length > 0 ? rawFields(await this.#git(args)) : [];
  }

  async status(): Promise<TreeStatus> {
    const fields = rawFields(await this.#git(['diff-files'], { launcher: ['sh', '-c', STATUS, 'sh'] }));
    const end = fields.indexOf('');
    const changed = await this.#readChanges(fields.slice(0, end));
    return { changed, untracked: fields.slice(end + 1, -2), tree: fields.at(-1)?.trim() ?? '' };
  }

  async remove(paths: readonly string[]): Promise<void> {
    if (paths.length > 0) await this.#git(['update-index', '--force-remove', '-z', '--stdin'], { paths });
  }

  /** Adds each file that git takes, and returns the others with the reason. */
  async add(paths: readonly string[]): Promise<Map<string, string>> {
    const refused = new Map<string, string>();
    let failures = 0;
    const attempt = async (some: readonly string[]): Promise<void> => {
      try {
        const args = ['update-index', '--add', '--remove', '--replace', '--verbose', '-z', '--stdin'];
        const report = (await this.#git(args, { paths: some })).toString('latin1');
        const taken = new Set(report.split('\n').map((line) => line.slice(line.indexOf("'") + 1, -1)));
        // Git passes over a name such as `.GIT` without failing.
        for (const path of some)
          if (!taken.has(path) && !report.includes(`'${path}'\n`)) refused.set(path, 'git does not allow its name');
      } catch (error) {
        if (!(error instanceof GitError)) throw error;
        const half = Math.floor(some.length / 2);
        if (half > 0 && ++failures < MOST_FAILURES)
          return attempt(some.slice(0, half)).then(() => attempt(some.slice(half)));
        const [words = ''] = error.output.replace(/^(?:(?:hint|warning):.*\n)*(?:fatal|error): /, '').split('\n');
        for (const path of some) refused.set(path, `git cannot add it (${clip(words, 200)})`);
      }
    };
    if (paths.length > 0) await attempt(paths);
    return refused;
  }

  /**
   * The tracked files that may have changed. Git also lists one that it would merely store differently today, such as
   * CRLF under `eol=lf`, so a file whose bytes are still those of a checkout is taken off the list.
   */
  async #readChanges(fields: readonly string[]): Promise<TreeStatus['changed']> {
    const entries = fields.flatMap((path, index) =>
      index % 2 === 1 ? [{ path, facts: fields[index - 1] ?? '' }] : [],
    );
    const plain = entries
      .filter(({ path, facts }) => /^:(100\d{3}) \1 /.test(facts) && !/^"|[\r\n]/.test(path))
      .map(({ path }) => path)
      .filter((path) => !inspectFile(this.#place.folders.checkout, path, LARGEST_FILE).why);
    const untouched = await this.#findUnchanged(plain);
    return entries
      .filter(({ path }) => !untouched.has(path))
      .map(({ path, facts }) => ({ path, isDeleted: facts.endsWith('D') }));
  }

  async #findUnchanged(paths: string[]): Promise<Set<string>> {
    if (paths.length === 0) return new Set();
    const prefix = this.#file('copies/', this.#inside);
    try {
      await writeFile(this.#file('list'), rawInput(paths));
      const launcher = ['sh', '-c', HASH_COPIES, prefix, this.#file('list', this.#inside)];
      const rawPrefix = Buffer.from(prefix).toString('latin1');
      const input = Buffer.from(paths.map((path) => `${path}\n${rawPrefix}${path}\n`).join(''), 'latin1');
      const ids = String(await this.#git(['hash-object', '--no-filters', '--stdin-paths'], { launcher, input })).split(
        '\n',
      );
      return new Set(paths.filter((_, index) => ids[2 * index] === ids[2 * index + 1]));
    } catch (error) {
      // Adding a file that did not change does less harm than leaving out all that did.
      if (error instanceof GitError) return new Set();
      throw error;
    } finally {
      await rm(this.#file('copies/'), { recursive: true, force: true });
    }
  }

  get #inside(): Folders {
    return this.#place.sandbox.paths(this.#place.folders);
  }

  #file(kind: string, folders = this.#place.folders): string {
    return join(folders.repository, `${this.#name}.${kind}`);
  }

  #git(
    args: string[],
    { launcher = ['git'], writes, paths = [], input = rawInput(paths), excludes = 'usual' }: GitCall = {},
  ): Promise<Buffer> {
    const { sandbox, folders, path } = this.#place;
    const inside = this.#inside;
    const confined = sandbox.confine(launcher, {
      folders,
      writable: writes ? ['repository', 'checkout'] : ['repository'],
      readable: writes ? [] : ['checkout'],
      network: 'none',
    });
    const env = {
      PATH: path,
      GIT_DIR: inside.repository,
      GIT_WORK_TREE: inside.checkout,
      GIT_INDEX_FILE: this.#file('index', inside),
      ...configEnvironment({ 'core.excludesFile': this.#file(excludes, inside), ...(this.#usesLfs && LFS_FILTER) }),
    };
    return runGit(confined, args, folders.checkout, { env, input, signal: this.#signal });
  }
}
