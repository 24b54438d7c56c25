import { type Environment, withoutUrlCredentials } from '../environment/variables.ts';
import { InputError } from '../lib/errors/errors.ts';
import { textOfFile } from '../lib/text/text-file.ts';
import { GitError, runGit } from './git.ts';

const TRUNKS = ['main', 'master', 'trunk'];

/** The repository that a person runs the command line in. This class writes nothing to it. */
export class UserRepository {
  readonly root: string;
  readonly gitFolder: string;
  /** The user's own environment for git, with their configuration and credentials. */
  readonly env: Environment;

  readonly #format: string;
  #config: Promise<string | undefined> | undefined;

  private constructor(root: string, gitFolder: string, format: string, env: Environment) {
    this.#format = format;
    this.root = root;
    this.gitFolder = gitFolder;
    this.env = env;
  }

  static async around(folder: string, host: Environment): Promise<UserRepository> {
    const { GIT_DIR: _folder, GIT_WORK_TREE: _tree, GIT_INDEX_FILE: _index, ...rest } = host;
    // Without `GIT_OPTIONAL_LOCKS`, `git status` would refresh the index.
    const env = { GIT_CONFIG_GLOBAL: undefined, GIT_CONFIG_NOSYSTEM: undefined, ...rest, GIT_OPTIONAL_LOCKS: '0' };
    const args = ['rev-parse', '--path-format=absolute', '--show-toplevel', '--git-common-dir', '--show-object-format'];
    const found = await runGit(['git'], args, folder, { env }).catch((error: unknown) => {
      throw error instanceof GitError ? new InputError(`Run this inside a git repository. ${error.output}`) : error;
    });
    const [root = '', gitFolder = '', format = ''] = found.toString().split('\n');
    return new UserRepository(root, gitFolder, format, env);
  }

  currentBranch(): Promise<string | undefined> {
    return this.#query('branch', '--show-current');
  }

  resolve(revision: string): Promise<string | undefined> {
    return this.#query('rev-parse', '--quiet', '--verify', '--end-of-options', `${revision}^{commit}`);
  }

  /** The branch that others are merged into, as far as the repository shows. */
  async trunk(): Promise<string | undefined> {
    const refs = ['refs/remotes/origin/HEAD', ...TRUNKS.map((name) => `refs/heads/${name}`)];
    const format = '--format=%(refname) %(if)%(symref)%(then)%(symref:lstrip=2)%(else)%(refname:lstrip=2)%(end)';
    const lines = (await this.#query('for-each-ref', format, ...refs))?.split('\n') ?? [];
    const names = new Map(lines.map((line) => line.split(' ') as [string, string]));
    return refs.map((ref) => names.get(ref)).find(Boolean);
  }

  /** The name that the main branch has on the server. */
  async trunkName(): Promise<string> {
    return ((await this.trunk()) ?? (await this.currentBranch()))?.replace(/^origin\//, '') ?? 'main';
  }

  /** Whether the main branch has the commit. */
  async isMerged(commit: string): Promise<boolean> {
    return (await this.#query('merge-base', '--end-of-options', await this.trunkName(), commit)) === commit;
  }

  async objectFormat(): Promise<string> {
    return this.#format;
  }

  /** A partial clone cannot hand over what it never downloaded, and Goalkeeper has no login to get it with. */
  async requireWhole(commit: string): Promise<void> {
    const [key] =
      [...(await this.#settings())].find(([name, value]) => name.endsWith('promisor') && value === 'true') ?? [];
    const remote = key?.slice('remote.'.length, -'.promisor'.length);
    if (!remote || !(await this.#query('rev-list', '--objects', '--quiet', '--missing=print', commit, '--tags')))
      return;
    throw new InputError(
      `This is a partial clone, and Goalkeeper needs the whole history. This downloads it: \`git fetch --refetch --no-filter ${remote}\``,
    );
  }

  async hasUncommittedChanges(): Promise<boolean> {
    return (await this.#query('status', '--porcelain', '--untracked-files=normal')) !== undefined;
  }

  /** `Name <address>`, if the user has set both. */
  async person(): Promise<string | undefined> {
    const settings = await this.#settings();
    const [name, email] = [settings.get('user.name'), settings.get('user.email')];
    return name && email && `${name} <${email}>`.replaceAll('\n', ' ');
  }

  originUrl(): Promise<string | undefined> {
    return this.#query('remote', 'get-url', 'origin');
  }

  /** Where relative submodules start from, in a form that untrusted code may see. */
  async publicOrigin(): Promise<string> {
    return withoutUrlCredentials((await this.originUrl()) ?? this.root);
  }

  /** A text file as committed. */
  async readFile(commit: string, path: string): Promise<string | undefined> {
    const [, blob, size] =
      /^\d+ blob (\w+) +(\d+)/.exec((await this.#query('ls-tree', '-l', commit, '--', path)) ?? '') ?? [];
    if (!blob) return undefined;
    return textOfFile(path, Number(size), () =>
      runGit(['git'], ['cat-file', 'blob', blob], this.root, { env: this.env }),
    );
  }

  /** The few of git's settings that matter here, read once. */
  async #settings(): Promise<Map<string, string>> {
    this.#config ??= this.#query('config', '-z', '--get-regexp', '^user\\.(name|email)$|^remote\\..*\\.promisor$');
    const entries = ((await this.#config) ?? '').matchAll(/([^\0\n]+)\n([^\0]*)/g);
    return new Map(entries.map(([, name = '', value = '']) => [name, value.trim()]));
  }

  async #query(...args: string[]): Promise<string | undefined> {
    return (
      (await runGit(['git'], args, this.root, { env: this.env, accept: [1, 2, 128] })).toString().trim() || undefined
    );
  }
}
