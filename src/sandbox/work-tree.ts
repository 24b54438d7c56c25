import { lstatSync } from 'node:fs';
import { appendFile, rm, writeFile } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import PQueue from 'p-queue';
import { GENERATED_FOLDERS } from '../ecosystems/rules.ts';
import { rawFields, rawInput, readablePath, runGit } from '../git/git.ts';
import type { Folders, Sandbox } from './sandbox.ts';

const LARGEST_NEW_FILE = 50 * 1024 * 1024;
const LARGEST_FILE = 100 * 1024 * 1024;
const NEVER_COMMITTED = GENERATED_FOLDERS.map((name) => `${name}/`);

interface GitCall {
  writes?: boolean;
  paths?: string[];
  input?: Buffer;
}

export interface Snapshot {
  tree: string;
  leftOut: { path: string; why: string }[];
}

/**
 * Moves trees between Goalkeeper's repository and a folder that untrusted code writes to. The folder's own `.git` is
 * never read. Git runs inside the sandbox, so a link swapped in while it works leads nowhere, and it uses only commands
 * that do not descend into a nested repository.
 */
export class WorkTree {
  readonly #sandbox: Sandbox;
  readonly #folders: Folders;
  readonly #path: string | undefined;
  readonly #name: string;
  /** A lease renewal takes snapshots while the turn goes on, and there is one index. */
  readonly #index = new PQueue({ concurrency: 1 });

  constructor(sandbox: Sandbox, folders: Folders, path: string | undefined) {
    this.#sandbox = sandbox;
    this.#folders = folders;
    this.#path = path;
    this.#name = basename(dirname(folders.checkout));
  }

  async create(tree: string): Promise<void> {
    await writeFile(this.#excludes(this.#folders), `${NEVER_COMMITTED.join('\n')}\n`);
    await this.resetTo(tree);
  }

  /** Makes the tracked files match `tree`. Ignored files, such as installed dependencies, stay. */
  resetTo(tree: string): Promise<unknown> {
    return this.#index.add(() => this.#git(['read-tree', '--reset', '-u', tree], { writes: true }));
  }

  /** Keeps what `setup` or a check generated out of later snapshots, and returns it. */
  async ignoreGenerated(): Promise<string[]> {
    const paths = await this.#index.add(() => this.#untracked('--directory', '--no-empty-directory'));
    await this.#ignore(paths);
    return paths.map(readablePath);
  }

  /** The same, for what the checks generated in an earlier checkout. */
  ignore(paths: readonly string[]): Promise<void> {
    return this.#ignore(paths.map((path) => Buffer.from(path).toString('latin1')));
  }

  /** The tracked files whose content is no longer what was checked out. */
  async modified(): Promise<string[]> {
    const changed = await this.#index.add(async () => {
      await this.#git(['update-index', '-q', '--refresh', '--ignore-submodules']);
      return this.#changed();
    });
    return changed.map(({ path }) => readablePath(path));
  }

  /**
   * The tracked files that may have changed. Git also lists one that it would merely store differently today, such as
   * CRLF under `eol=lf`, so a file whose bytes are still those of a checkout is taken off the list.
   */
  async #changed(): Promise<{ path: string; isDeleted: boolean }[]> {
    const fields = rawFields(await this.#git(['diff-files', '-z', '--raw', '--ignore-submodules=all']));
    const entries = fields.flatMap((path, index) =>
      index % 2 === 1 ? [{ path, facts: fields[index - 1] ?? '' }] : [],
    );
    const plain = entries
      .filter(({ path, facts }) => /^:(100\d{3}) \1 /.test(facts) && !/^"|[\r\n]/.test(path))
      .map(({ path }) => path);
    const untouched = await this.#asCheckedOut(plain.filter((path) => !this.#unfit(path, LARGEST_FILE)));
    return entries
      .filter(({ path }) => !untouched.has(path))
      .map(({ path, facts }) => ({ path, isDeleted: facts.endsWith('D') }));
  }

  async #asCheckedOut(paths: string[]): Promise<Set<string>> {
    if (paths.length === 0) return new Set();
    const copies = (folders: Folders): string => join(folders.repository, `${this.#name}.copies/`);
    const prefix = copies(this.#sandbox.paths(this.#folders));
    try {
      await this.#git(['checkout-index', '--force', `--prefix=${prefix}`, '-z', '--stdin'], { paths });
      const rawPrefix = Buffer.from(prefix).toString('latin1');
      const input = Buffer.from(paths.map((path) => `${path}\n${rawPrefix}${path}\n`).join(''), 'latin1');
      const ids = String(await this.#git(['hash-object', '--no-filters', '--stdin-paths'], { input })).split('\n');
      return new Set(paths.filter((_, index) => ids[2 * index] === ids[2 * index + 1]));
    } finally {
      await rm(copies(this.#folders), { recursive: true, force: true });
    }
  }

  async #ignore(paths: readonly string[]): Promise<void> {
    const patterns = paths.map((path) => `/${path.replace(/[\\*?[ ]/g, '\\$&').replaceAll('\n', '?')}\n`);
    await appendFile(this.#excludes(this.#folders), patterns.join(''), 'latin1');
  }

  /** After the checks: their new files are learnt first, since the reset would leave them looking like the worker's. */
  async discardGenerated(tree: string): Promise<string[]> {
    const generated = await this.ignoreGenerated();
    await this.resetTo(tree);
    return generated;
  }

  snapshot(): Promise<Snapshot> {
    return this.#index.add(async () => {
      const changed = await this.#changed();
      const tracked = changed.map(({ path }) => path);
      const deleted = new Set(changed.filter(({ isDeleted }) => isDeleted).map(({ path }) => path));
      if (deleted.size > 0)
        await this.#git(['update-index', '--force-remove', '-z', '--stdin'], { paths: [...deleted] });

      const candidates = [
        ...tracked.filter((path) => !deleted.has(path)).map((path) => ({ path, why: this.#unfit(path, LARGEST_FILE) })),
        ...(await this.#untracked()).map((path) => ({ path, why: this.#unfit(path, LARGEST_NEW_FILE) })),
      ];
      const paths = candidates.filter(({ why }) => !why).map(({ path }) => path);
      if (paths.length > 0)
        await this.#git(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { paths });
      return {
        tree: (await this.#git(['write-tree'])).toString().trim(),
        leftOut: candidates.flatMap(({ path, why }) => (why ? [{ path: readablePath(path), why }] : [])),
      };
    });
  }

  #unfit(rawPath: string, largest: number): string | undefined {
    const path = Buffer.concat([Buffer.from(`${this.#folders.checkout}/`), Buffer.from(rawPath, 'latin1')]);
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (!stats || stats.isSymbolicLink()) return undefined;
    if (stats.isDirectory()) return 'it is a git repository of its own; remove its `.git`';
    if (!stats.isFile() || (stats.mode & 0o400) === 0) return 'it is not a readable file';
    return stats.size > largest ? `it is over ${largest / 1024 / 1024} MB` : undefined;
  }

  async #untracked(...options: string[]): Promise<string[]> {
    return rawFields(await this.#git(['ls-files', '-z', '--others', '--exclude-standard', ...options]));
  }

  #excludes(folders: Folders): string {
    return join(folders.repository, `${this.#name}.exclude`);
  }

  #git(args: string[], { writes = false, paths = [], input = rawInput(paths) }: GitCall = {}): Promise<Buffer> {
    const inside = this.#sandbox.paths(this.#folders);
    const launcher = this.#sandbox.confine(['git', '-c', `core.excludesFile=${this.#excludes(inside)}`], {
      folders: this.#folders,
      writable: writes ? ['repository', 'checkout'] : ['repository'],
      readable: writes ? [] : ['checkout'],
      network: 'none',
    });
    const env = {
      PATH: this.#path,
      GIT_DIR: inside.repository,
      GIT_WORK_TREE: inside.checkout,
      GIT_INDEX_FILE: join(inside.repository, `${this.#name}.index`),
    };
    return runGit(launcher, args, this.#folders.checkout, { env, input });
  }
}
