import { randomUUID } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { GitError, type GitOptions, LIST_LFS, OBJECT_ID, rawFields, rawInput, readablePath, runGit } from './git.ts';
import { ObjectReader } from './object-reader.ts';
import { writeObject } from './object-writer.ts';

export interface TreeEntry {
  mode: string;
  id: string;
}

/** A path and what should stand there; no entry removes it. */
export interface Edit {
  rawPath: string;
  entry?: TreeEntry;
}

export interface FileChange {
  path: string;
  rawPath: string;
  before?: TreeEntry;
  after?: TreeEntry;
}

const ANSWERS_KEPT = 32;

export interface Identity {
  name: string;
  email: string;
}

/** A commit that the server made. */
export interface ServerCommit {
  id: string;
  author: Identity;
  isSigned: boolean;
}

export const ACTIONS_BOT: Identity = {
  name: 'github-actions[bot]',
  email: '41898282+github-actions[bot]@users.noreply.github.com',
};

/** Goalkeeper's own bare clone. No untrusted command can write to it. */
export class Repository {
  readonly folder: string;
  readonly identity: Identity;
  readonly #format: string;
  readonly #env: Record<string, string | undefined>;
  readonly #answers = new Map<string, Promise<Buffer>>();
  readonly #trees = new Map<string, string>();
  readonly #objects: ObjectReader;
  /** The tree that the latest patch gives, which is asked for again and again at a checkpoint. */
  #patched = { from: '', blob: '', tree: '' };

  private constructor(folder: string, path: string | undefined, identity: Identity, format: string) {
    this.folder = folder;
    this.#format = format;
    this.identity = identity;
    this.#env = { PATH: path, GIT_DIR: folder };
    this.#objects = new ObjectReader(this.#env);
  }

  static async create(
    folder: string,
    path: string | undefined,
    identity = ACTIONS_BOT,
    format = 'sha1',
  ): Promise<Repository> {
    await mkdir(folder, { recursive: true });
    const repository = new Repository(folder, path, identity, format);
    await repository.git(['init', '--quiet', '--bare', '--template=', `--object-format=${format}`]);
    return repository;
  }

  bytes(args: readonly string[], options: GitOptions = {}): Promise<Buffer> {
    return runGit(['git'], args, this.folder, { ...options, env: { ...options.env, ...this.#env } });
  }

  async git(args: readonly string[], options?: GitOptions): Promise<string> {
    return (await this.bytes(args, options)).toString().trimEnd();
  }

  async resolve(revision: string): Promise<string | undefined> {
    return (await this.git(['rev-parse', '--quiet', '--verify', revision], { accept: [1] })) || undefined;
  }

  /** The id of an object that is here. Unlike `resolve`, it starts no process, and follows links in a path. */
  async find(revision: string): Promise<string | undefined> {
    return (await this.#objects.read(revision))?.id;
  }

  async has(commit: string): Promise<boolean> {
    return (await this.find(`${commit}^{commit}`)) !== undefined;
  }

  async treeOf(commit: string): Promise<string> {
    const tree = this.#trees.get(commit) ?? (await this.find(`${commit}^{tree}`));
    if (!tree) throw new GitError('cat-file', `${commit} is no commit or tree of this repository.`);
    if (OBJECT_ID.test(commit)) this.#trees.set(commit, tree);
    return tree;
  }

  async mergeBase(one: string, other: string): Promise<string | undefined> {
    if (one === other) return one;
    const pair = [one, other].sort();
    return String(await this.#cached(pair, ['merge-base', ...pair], { accept: [1] })).trim() || undefined;
  }

  async contains(tip: string, commit: string): Promise<boolean> {
    return (await this.mergeBase(tip, commit)) === commit;
  }

  async files(commit: string): Promise<string[]> {
    const tree = await this.treeOf(commit);
    return rawFields(await this.#cached([tree], ['ls-tree', '-r', '-z', '--name-only', tree])).map(readablePath);
  }

  /** The raw paths that the tree's own attributes give to LFS. */
  async filesInLfs(tree: string): Promise<Set<string>> {
    // Without a work tree, git reads no attributes even from the index.
    return new Set(rawFields(await this.#onIndex(tree, 'exec git --work-tree=. "$@"', LIST_LFS)));
  }

  /** A file's text, following links that stay inside the tree. */
  async read(tree: string, path: string): Promise<string | undefined> {
    if (/(?:^|\/)\.\.?(?:\/|$)/.test(path)) return undefined;
    const found = await this.#objects.read(`${tree}:${path}`);
    return found?.type === 'blob' ? new TextDecoder().decode(found.content) : undefined;
  }

  /** A file's bytes, unless it is missing or larger than `largest`. */
  async blobAt(tree: string, path: string, largest = Infinity): Promise<Buffer | undefined> {
    if (path === '' || /\0|^\/|(?:^|\/)\.\.(?:\/|$)/.test(path)) return undefined;
    const [, id, size] =
      /^\d+ blob (\w+) +(\d+)\t/.exec(await this.git(['ls-tree', '-l', tree, '--', path.replace(/\/+$/, '')])) ?? [];
    return id && Number(size) <= largest ? (await this.#objects.read(id))?.content : undefined;
  }

  async readAll(tree: string, paths: readonly string[]): Promise<Map<string, string>> {
    const texts = new Map<string, string>();
    for (const path of paths) {
      const text = await this.read(tree, path);
      if (text !== undefined) texts.set(path, text);
    }
    return texts;
  }

  async changes(from: string, to: string): Promise<FileChange[]> {
    if (from === to) return [];
    const trees = [await this.treeOf(from), await this.treeOf(to)];
    if (trees[0] === trees[1]) return [];
    const fields = rawFields(await this.#cached(trees, ['diff-tree', '-r', '-z', '--no-renames', ...trees]));
    const entry = (mode = '', id = ''): TreeEntry | undefined => (Number(mode) === 0 ? undefined : { mode, id });
    return Array.from({ length: fields.length / 2 }, (_, index) => {
      const [oldMode, newMode, oldId, newId] = fields[2 * index]?.slice(1).split(' ') ?? [];
      const rawPath = fields[2 * index + 1] ?? '';
      return { path: readablePath(rawPath), rawPath, before: entry(oldMode, oldId), after: entry(newMode, newId) };
    });
  }

  /** The paths whose latest change between the two commits was Goalkeeper's. A signed commit is known by its trailer. */
  async pathsCommittedByUs(from: string, to: string): Promise<Set<string>> {
    const log = await this.git([
      'log',
      '-z',
      '--reverse',
      '--no-renames',
      '--name-only',
      '--format=%x01%ce %(trailers:key=Goal,valueonly,separator=%x20)',
      `${from}..${to}`,
    ]);
    const paths = new Set<string>();
    let isOurs = false;
    for (const field of log.split('\0')) {
      if (field.startsWith('\u0001'))
        isOurs = field.startsWith(`${this.identity.email} `, 1) || /^.noreply@\S+ \S+, turn \d/.test(field);
      else paths[isOurs ? 'add' : 'delete'](field.replace(/^\n/, ''));
    }
    return paths;
  }

  async changeCounts(from: string, to: string): Promise<{ files: number; added: number; removed: number }> {
    const summary = await this.git(['diff-tree', '-r', '-M', '--shortstat', from, to]);
    const figure = (word: string): number => Number(new RegExp(`(\\d+) ${word}`).exec(summary)?.[1] ?? 0);
    return { files: figure('file'), added: figure('insertion'), removed: figure('deletion') };
  }

  async diff(from: string, to: string, ...options: string[]): Promise<string> {
    // A blank line at the end belongs to the last hunk, so nothing is trimmed.
    return String(
      await this.bytes(['-c', 'core.quotePath=false', 'diff-tree', '-r', '-p', '-M', from, to, ...options]),
    );
  }

  async writeBlob(content: string | Uint8Array): Promise<string> {
    return writeObject(this.folder, this.#format, 'blob', content);
  }

  /** A tree of just these blobs, by plain names. */
  async writeFolder(blobs: Iterable<readonly [string, string]>): Promise<string> {
    const entries = [...new Map(blobs)]
      .map(([name, id]) => Buffer.concat([Buffer.from(`100644 ${name}\0`), Buffer.from(id, 'hex')]))
      .sort((one, other) => one.compare(other));
    return writeObject(this.folder, this.#format, 'tree', Buffer.concat(entries));
  }

  /** The blobs at the top of a commit, by their names. */
  async readFolder(commit: string): Promise<Map<string, string>> {
    const { id = '', content = '' } = (await this.#objects.read(`${commit}^{tree}`)) ?? {};
    const entries = content.toString('latin1').matchAll(RegExp(`(\\d+) ([^\0]+)\0(.{${id.length / 2}})`, 'gs'));
    return new Map(
      entries
        .filter(([, mode]) => mode?.startsWith('100'))
        .map(([, , name = '', blob = '']) => [readablePath(name), Buffer.from(blob, 'latin1').toString('hex')]),
    );
  }

  /** `tree` with some paths replaced. */
  async edit(tree: string, edits: readonly Edit[]): Promise<string> {
    if (edits.length === 0) return this.treeOf(tree);
    const none = '0'.repeat((await this.treeOf(tree)).length);
    const lines = edits.map(({ rawPath, entry }) => `${entry?.mode ?? 0} ${entry?.id ?? none}\t${rawPath}`);
    return this.#withIndex(tree, ['update-index', '--replace', '-z', '--index-info'], rawInput(lines));
  }

  /** `tree` with the given changes undone. */
  undo(tree: string, changes: readonly FileChange[]): Promise<string> {
    return this.edit(
      tree,
      changes.map(({ rawPath, before }) => ({ rawPath, entry: before })),
    );
  }

  /** Stores the difference as a patch, and returns the blob's id. */
  async writePatch(from: string, to: string): Promise<string> {
    // The patch goes through a file, since it may be larger than any buffer.
    const file = join(this.folder, `patch-${randomUUID()}`);
    const blob = await this.git(['diff-tree', '-r', '-p', '--binary', `--output=${file}`, from, to])
      .then(() => this.git(['hash-object', '-w', '--no-filters', file]))
      .finally(() => rm(file, { force: true }));
    this.#patched = { from, blob, tree: to };
    return blob;
  }

  async applyPatch(tree: string, blob: string): Promise<string> {
    if (this.#patched.from === tree && this.#patched.blob === blob) return this.#patched.tree;
    const file = join(this.folder, await this.git(['unpack-file', blob]));
    return this.#withIndex(tree, ['apply', '--cached', '--whitespace=nowarn', file]).finally(() => rm(file));
  }

  /** Whether a patch fits the tree. A patch that fits in reverse is in the tree already. */
  fits(tree: string, patch: string, { reverse = false } = {}): Promise<boolean> {
    const args = ['apply', '--cached', '--whitespace=nowarn', '-C1', ...(reverse ? ['--reverse'] : [])];
    return this.#withIndex(tree, args, Buffer.from(patch)).then(
      () => true,
      () => false,
    );
  }

  /** With a `time`, in seconds, every run makes the same commit. */
  async commit(
    tree: string,
    parents: readonly string[],
    message: string,
    time = Math.floor(Date.now() / 1000),
  ): Promise<string> {
    const headers = new Set([`tree ${await this.treeOf(tree)}`]);
    for (const parent of parents) {
      const id = await this.find(`${parent}^{commit}`);
      if (!id) throw new GitError('cat-file', `${parent} is no commit of this repository.`);
      headers.add(`parent ${id}`);
    }
    const [name, email] = [this.identity.name, this.identity.email].map((part) => part.replace(/[<>\n\0]/g, ''));
    for (const role of ['author', 'committer']) headers.add(`${role} ${name} <${email}> ${time} +0000`);
    return writeObject(this.folder, this.#format, 'commit', [...headers, '', message.replaceAll('\0', '')].join('\n'));
  }

  /** A commit of just these files, by plain names. */
  async commitFiles(
    { texts, blobs = [] }: { texts: Iterable<readonly [string, string]>; blobs?: Iterable<readonly [string, string]> },
    parent: string | undefined,
    message: string,
  ): Promise<string> {
    const written = await Promise.all(
      [...texts].map(async ([name, text]) => [name, await this.writeBlob(text)] as const),
    );
    return this.commit(await this.writeFolder([...written, ...blobs]), parent ? [parent] : [], message);
  }

  /** The latest subjects of people's commits, the newest first. */
  async recentSubjects(commit: string): Promise<string[]> {
    const log = await this.#cached([commit], ['log', '-n', '60', '--no-merges', '--format=%an%x00%s', commit]);
    const commits = String(log)
      .trimEnd()
      .split('\n')
      .map((line) => line.split('\0'));
    return commits
      .flatMap(([author, subject]) => (subject && !author?.endsWith('[bot]') ? [subject] : []))
      .slice(0, 12);
  }

  async committedAt(commit: string): Promise<number> {
    return Number(await this.git(['log', '-1', '--format=%ct', commit])) * 1000;
  }

  /** Conflicted files keep their markers in the tree. */
  async merge(ours: string, theirs: string): Promise<{ tree: string; conflicts: string[] }> {
    const args = [
      'merge-tree',
      '--write-tree',
      '-z',
      '--name-only',
      '--no-messages',
      '--allow-unrelated-histories',
      ours,
      theirs,
    ];
    const [tree = '', ...conflicts] = rawFields(await this.bytes(args, { accept: [1] })).map(readablePath);
    return { tree, conflicts };
  }

  /** What git says about object ids never changes, so the latest answers are kept. */
  #cached(objects: readonly string[], args: readonly string[], options?: GitOptions): Promise<Buffer> {
    if (!objects.every((id) => OBJECT_ID.test(id))) return this.bytes(args, options);
    const key = args.join(' ');
    const answer = this.#answers.get(key) ?? this.bytes(args, options);
    answer.catch(() => this.#answers.delete(key));
    this.#answers.set(key, answer);
    for (const oldest of this.#answers.keys().take(Math.max(0, this.#answers.size - ANSWERS_KEPT)))
      this.#answers.delete(oldest);
    return answer;
  }

  /** Runs a git command on an index of the tree, and returns the tree that results. */
  async #withIndex(tree: string, args: string[], input?: Buffer): Promise<string> {
    return String(await this.#onIndex(tree, 'git "$@" && exec git write-tree', args, input)).trim();
  }

  async #onIndex(tree: string, script: string, args: string[], input?: Buffer): Promise<Buffer> {
    const env = { ...this.#env, GIT_INDEX_FILE: join(this.folder, `index-${randomUUID()}`) };
    try {
      return await runGit(['sh', '-c', `git read-tree "$0" && ${script}`, tree], args, this.folder, { env, input });
    } finally {
      await rm(env.GIT_INDEX_FILE, { force: true });
    }
  }
}
