import { randomUUID } from 'node:crypto';
import { mkdir, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { type GitOptions, OBJECT_ID, rawFields, rawInput, readablePath, runGit } from './git.ts';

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

const FACTS_KEPT = 32;
/** `fast-import` wants a name for a commit. It is reset at once, so no ref is written. */
const SCRATCH_REF = 'refs/scratch';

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
  readonly #env: Record<string, string | undefined>;
  readonly #known = new Map<string, Promise<Buffer>>();
  readonly #present = new Set<string>();
  /** The trees of the commits and trees that were made or asked about. */
  readonly #trees = new Map<string, string>();

  /** The tree that the latest patch gives, which is asked for again and again at a checkpoint. */
  #patched = { from: '', blob: '', tree: '' };

  private constructor(folder: string, path: string | undefined, identity: Identity) {
    this.folder = folder;
    this.identity = identity;
    this.#env = {
      PATH: path,
      GIT_DIR: folder,
      GIT_AUTHOR_NAME: identity.name,
      GIT_AUTHOR_EMAIL: identity.email,
      GIT_COMMITTER_NAME: identity.name,
      GIT_COMMITTER_EMAIL: identity.email,
    };
  }

  static async create(
    folder: string,
    path: string | undefined,
    identity = ACTIONS_BOT,
    format = 'sha1',
  ): Promise<Repository> {
    await mkdir(folder, { recursive: true });
    const repository = new Repository(folder, path, identity);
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

  /** Nothing is ever deleted here, so a commit that was found once is not looked for again. */
  async has(commit: string): Promise<boolean> {
    if (!this.#present.has(commit) && (await this.resolve(`${commit}^{commit}`))) this.#present.add(commit);
    return this.#present.has(commit);
  }

  async treeOf(commit: string): Promise<string> {
    const tree = this.#trees.get(commit) ?? (await this.git(['rev-parse', `${commit}^{tree}`]));
    if (OBJECT_ID.test(commit)) this.#trees.set(commit, tree);
    this.#trees.set(tree, tree);
    return tree;
  }

  async mergeBase(one: string, other: string): Promise<string | undefined> {
    if (one === other) return one;
    return (await this.#fact([one, other], ['merge-base', one, other], { accept: [1] })).toString().trim() || undefined;
  }

  async contains(tip: string, commit: string): Promise<boolean> {
    return (await this.mergeBase(tip, commit)) === commit;
  }

  async files(tree: string): Promise<string[]> {
    return rawFields(await this.#fact([tree], ['ls-tree', '-r', '-z', '--name-only', tree])).map(readablePath);
  }

  /** A file's text, following links that stay inside the tree. */
  async read(tree: string, path: string): Promise<string | undefined> {
    return (await this.readAll(tree, [path])).get(path);
  }

  /** A file's bytes, unless it is missing or larger than that. */
  async blobAt(tree: string, path: string, largest = Infinity): Promise<Buffer | undefined> {
    if (path === '' || /\0|^\/|(?:^|\/)\.\.(?:\/|$)/.test(path)) return undefined;
    const [, id, size] =
      /^\d+ blob (\w+) +(\d+)\t/.exec(await this.git(['ls-tree', '-l', tree, '--', path.replace(/\/+$/, '')])) ?? [];
    return id && Number(size) <= largest ? this.bytes(['cat-file', 'blob', id]) : undefined;
  }

  async readAll(tree: string, paths: readonly string[]): Promise<Map<string, string>> {
    const asked = paths.filter((path) => !/\n|(?:^|\/)\.\.?(?:\/|$)/.test(path));
    if (asked.length === 0) return new Map();
    const input = asked.map((path) => `${tree}:${path}\n`).join('');
    const output = await this.bytes(['cat-file', '--batch', '--follow-symlinks'], { input });
    const texts = new Map<string, string>();
    let at = 0;
    for (const path of asked) {
      const start = output.indexOf('\n', at) + 1;
      const [, kind, size] = /(\w+) (\d+)\n$/.exec(output.toString('latin1', at, start)) ?? [];
      at = size === undefined ? start : start + Number(size) + 1;
      if (kind === 'blob') texts.set(path, new TextDecoder().decode(output.subarray(start, at - 1)));
    }
    return texts;
  }

  async changes(from: string, to: string): Promise<FileChange[]> {
    if (from === to) return [];
    const fields = rawFields(await this.#fact([from, to], ['diff-tree', '-r', '-z', '--no-renames', from, to]));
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

  diff(from: string, to: string, ...options: string[]): Promise<string> {
    return this.git(['-c', 'core.quotePath=false', 'diff-tree', '-r', '-p', '-M', from, to, ...options]);
  }

  writeBlob(content: string | Uint8Array): Promise<string> {
    return this.git(['hash-object', '-w', '--stdin'], { input: content });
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
    // It goes through a file, since it may be larger than any buffer.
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

  /** Whether a patch fits the tree. In reverse, that means that the tree has the change already. */
  fits(tree: string, patch: string, { reverse = false } = {}): Promise<boolean> {
    const args = ['apply', '--cached', '--whitespace=nowarn', '-C1', ...(reverse ? ['--reverse'] : [])];
    return this.#withIndex(tree, args, Buffer.from(patch)).then(
      () => true,
      () => false,
    );
  }

  /** With a `date`, every run makes the same commit. */
  async commit(tree: string, parents: readonly string[], message: string, date?: string): Promise<string> {
    const env = { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date };
    const args = ['commit-tree', tree, ...parents.flatMap((parent) => ['-p', parent])];
    const commit = await this.git(args, { input: message, env });
    if (OBJECT_ID.test(tree)) this.#trees.set(commit, tree);
    return commit;
  }

  /** A commit of just these files, by plain names. It takes one process, since the state is saved so often. */
  commitFiles(
    { texts, blobs = [] }: { texts: Iterable<readonly [string, string]>; blobs?: Iterable<readonly [string, string]> },
    parent: string | undefined,
    message: string,
  ): Promise<string> {
    const data = (text: string): string => `data ${Buffer.byteLength(text)}\n${text}`;
    const commands = [
      ...[`commit ${SCRATCH_REF}`, 'mark :1', `committer ${this.identity.name} <${this.identity.email}> now`],
      ...[data(message), ...(parent ? [`from ${parent}`] : []), 'deleteall'],
      ...[...texts].map(([name, text]) => `M 100644 inline ${name}\n${data(text)}`),
      ...[...blobs].map(([name, id]) => `M 100644 ${id} ${name}`),
      ...['', 'get-mark :1', `reset ${SCRATCH_REF}`, ''],
    ];
    return this.git(['fast-import', '--quiet', '--date-format=now'], { input: commands.join('\n') });
  }

  /** The latest subjects of people's commits, the newest first. */
  async recentSubjects(commit: string): Promise<string[]> {
    const log = await this.git(['log', '-n', '60', '--no-merges', '--format=%an%x00%s', commit]);
    const commits = log.split('\n').map((line) => line.split('\0'));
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
  #fact(objects: readonly string[], args: readonly string[], options?: GitOptions): Promise<Buffer> {
    if (!objects.every((id) => OBJECT_ID.test(id))) return this.bytes(args, options);
    const key = args.join(' ');
    const answer = this.#known.get(key) ?? this.bytes(args, options);
    answer.catch(() => this.#known.delete(key));
    this.#known.set(key, answer);
    for (const oldest of this.#known.keys().take(Math.max(0, this.#known.size - FACTS_KEPT)))
      this.#known.delete(oldest);
    return answer;
  }

  async #withIndex(tree: string, args: string[], input?: Buffer): Promise<string> {
    const env = { GIT_INDEX_FILE: join(this.folder, `index-${randomUUID()}`) };
    try {
      await this.git(['read-tree', tree], { env });
      await this.git(args, { env, input });
      const written = await this.git(['write-tree'], { env });
      this.#trees.set(written, written);
      return written;
    } finally {
      await rm(env.GIT_INDEX_FILE, { force: true });
    }
  }
}
