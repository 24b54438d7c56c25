import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { execa } from 'execa';
import { commandEnvironment, type Environment } from '../environment/variables.ts';
import type { Secrets } from '../text/secrets.ts';
import type { Folders, Sandbox } from './sandbox.ts';
import { type CommandResult, runBounded } from './shell.ts';
import { WorkTree } from './work-tree.ts';

const LARGEST_READ = 32 * 1024 * 1024;
const LOGS_KEPT = 20;

/** Points the checkout's own `.git` at a commit. It runs as untrusted code, since the worker may have set hooks there. */
const SYNC_GIT = `
sync() {
  git init -q --template= && mkdir -p .git/objects/info && echo "$1" > .git/objects/info/alternates &&
  git update-ref "refs/heads/$3" "$2" && git symbolic-ref HEAD "refs/heads/$3" && git reset -q &&
  git config remote.origin.url "$4" && { grep -qs '^.user]' .git/config || printf '[user]\\nname = worker\\nemail = worker@localhost\\n' >> .git/config; }
}
sync "$@" || { rm -rf .git && sync "$@"; }`;

/** What every checkout of a run has in common. */
export interface CheckoutRules {
  sandbox: Sandbox;
  host: Environment;
  /** Names of the host's variables that commands get on purpose. */
  passed: readonly string[];
  network: boolean;
  secrets: Secrets;
  origin: string;
}

export interface RunOptions {
  seconds: number;
  signal?: AbortSignal;
  /** Stop at the first failing command, also inside a pipeline. */
  strict?: boolean;
  network?: boolean;
  input?: string;
  env?: Record<string, string>;
}

export class FileError extends Error {}

/** A checkout with a private home and temp folder. All untrusted code runs in one. */
export class SandboxedCheckout {
  readonly workTree: WorkTree;
  readonly folders: Folders;
  /** The folders as commands see them. */
  readonly inside: Folders;
  readonly #rules: CheckoutRules;
  readonly #env: Record<string, string | undefined>;
  #logs = 0;

  constructor(rules: CheckoutRules, folders: Folders) {
    this.#rules = rules;
    this.folders = folders;
    this.inside = rules.sandbox.paths(folders);
    this.workTree = new WorkTree(rules.sandbox, folders, rules.host.PATH);
    this.#env = commandEnvironment(rules.host, rules.passed, this.inside);
  }

  async run(command: string, { strict, network, env, ...limits }: RunOptions): Promise<CommandResult> {
    const argv = this.#confine(['bash', ...(strict ? ['-eo', 'pipefail'] : []), '-c', command], network);
    const result = await runBounded(argv, { cwd: this.folders.checkout, env: { ...this.#env, ...env }, ...limits });
    // Every checkout gets the same spelling of a path, so that test names can be compared.
    const output = result.output
      .replaceAll(`file://${this.inside.checkout}/`, '')
      .replaceAll(`${this.inside.checkout}/`, '');
    return { ...result, output: this.#rules.secrets.mask(output) };
  }

  /** Shows `commit` as the branch's head to git inside the checkout. */
  async setHead(commit: string, branch: string): Promise<void> {
    const argv = ['sh', '-c', SYNC_GIT, 'sh', this.inside.objects, commit, branch, this.#rules.origin];
    await runBounded(this.#confine(argv), { cwd: this.folders.checkout, env: this.#env, seconds: 120 });
  }

  async isInstalled(program: string): Promise<boolean> {
    return this.#script('command -v -- "$1"', program).then(
      () => true,
      () => false,
    );
  }

  readFile(path: string): Promise<Buffer> {
    const script = `[ -d "$1" ] && { echo "$1 is a folder" >&2; exit 1; }; [ -f "$1" ] || { echo "$1 does not exist" >&2; exit 1; }; exec cat -- "$1"`;
    return this.#script(script, path);
  }

  async writeFile(path: string, content: string | Uint8Array): Promise<void> {
    await this.#script('mkdir -p -- "$(dirname -- "$1")" && exec cat > "$1"', path, content);
  }

  /** Keeps output that is too long to show, and returns where commands can read it. */
  async saveLog(output: string): Promise<string> {
    const name = `${(this.#logs++ % LOGS_KEPT) + 1}.log`;
    await writeFile(join(this.folders.logs, name), output);
    return join(this.inside.logs, name);
  }

  /** File access is a sandboxed process too, so it meets the same walls whatever the path links to. */
  async #script(script: string, argument: string, input: string | Uint8Array = ''): Promise<Buffer> {
    if (argument.includes('\0')) throw new FileError('A path cannot hold a NUL character.');
    const [program = '', ...args] = this.#confine(['/bin/sh', '-c', script, 'sh', argument]);
    const result = await execa(program, args, {
      cwd: this.folders.checkout,
      env: this.#env,
      extendEnv: false,
      input,
      encoding: 'buffer',
      stripFinalNewline: false,
      maxBuffer: LARGEST_READ,
      timeout: 10_000,
      killSignal: 'SIGKILL',
      killDescendants: true,
      reject: false,
    });
    if (result.isMaxBuffer) throw new FileError(`${argument} is over 32 MB. Use bash to read a part of it.`);
    if (result.failed)
      throw new FileError(
        Buffer.from(result.stderr ?? [])
          .toString()
          .trim() || `${argument} cannot be used.`,
      );
    return Buffer.from(result.stdout);
  }

  #confine(argv: readonly string[], network = this.#rules.network): string[] {
    const { folders } = this;
    return this.#rules.sandbox.confine(argv, {
      folders,
      writable: ['checkout', 'home', 'temp'],
      readable: ['logs', 'objects'],
      network,
    });
  }
}
