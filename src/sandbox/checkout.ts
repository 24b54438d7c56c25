import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { execa } from 'execa';
import { AddedVariables } from '../environment/added-variables.ts';
import { proxyVariables } from '../environment/proxy.ts';
import { readAssignments, runnerFiles } from '../environment/runner-files.ts';
import { writeShims } from '../environment/shims.ts';
import { commandEnvironment, type Environment, programFolders } from '../environment/variables.ts';
import { listSome } from '../lib/text/clip.ts';
import type { Secrets } from '../lib/text/secrets.ts';
import { afterGrace } from '../lib/clock.ts';
import { type CheckoutHistory, HISTORY_SINCE, type History, parseHistory, syncCommand } from './checkout-git.ts';
import { isDiskFull, type ResourceLimits, type Watched } from './limits.ts';
import type { AllowList } from './network/allow-list.ts';
import { Gateway, PROXY_PORT } from './network/gateway.ts';
import type { Network } from './network/private.ts';
import type { Folders, Sandbox } from './sandbox.ts';
import { removeValues } from './scrub.ts';
import { type DeadService, type ServiceHost, Services } from './services/services.ts';
import { type CommandResult, type Launch, runBounded, stoppedNote } from './shell.ts';
import type { ProvidedTools } from './toolchains/provide.ts';
import { excludesFile, WorkTree } from './tree/work-tree.ts';

const LARGEST_READ = 32 * 1024 * 1024;
const LOGS_KEPT = 20;
/** The time that git is given to save the work once it has to stop. */
const GRACE_MS = 30_000;

/** What every checkout of a run has in common. */
export interface CheckoutRules {
  sandbox: Sandbox;
  host: Environment;
  /** Names of the host's variables that commands get on purpose. */
  passed: readonly string[];
  /** Those that only `setup` gets, and only on trusted code. */
  passedToSetup?: readonly string[];
  network: boolean;
  /** With one, no command has any other way out, whatever it asks for. */
  allowList?: AllowList;
  limits?: ResourceLimits;
  secrets: Secrets;
  origin: string;
  history: () => Promise<History>;
  serviceHost: ServiceHost;
  /** Only for the checkout that installs the tools, which holds none of the repository's code. */
  writesTools?: boolean;
  /** Another checkout's network, to use in place of a new one. */
  borrowed?: Gateway;
}

export interface RunOptions {
  seconds: number;
  signal?: AbortSignal;
  /** Stop at the first failing command, also inside a pipeline. */
  strict?: boolean;
  network?: boolean;
  /** It gets the values of `setup-env`, as long as the checkout `isPristine`. */
  withSetupEnv?: boolean;
  /** It is Goalkeeper's own script, and runs none of the checkout's code. */
  isOwn?: boolean;
  /** It is the recipe on the trusted commit, so `network: setup` takes in the hosts that it reaches. */
  isTrusted?: boolean;
  input?: string;
  env?: Record<string, string>;
  /** The output is Goalkeeper's to use as paths, so a successful command's is not masked. */
  isExact?: boolean;
}

export interface CheckoutResult extends CommandResult {
  /** The services that were found to have ended. */
  deadServices: DeadService[];
  /** The hosts that it was refused and the line that would allow them, as a note. A failure's output ends with it already. */
  refusal?: string;
  /** That line of `goal.yml`. */
  allowingLine?: string;
  /** It went to the proxy, or spoke of the proxy's address. */
  metProxy?: boolean;
}

export class FileError extends Error {}

/** A checkout with a private home and temp folder. All untrusted code runs in one. */
export class SandboxedCheckout {
  readonly workTree: WorkTree;
  readonly folders: Folders;
  /** The folders as commands see them. */
  readonly inside: Folders;
  readonly variables: AddedVariables;
  readonly services: Services;
  readonly #rules: CheckoutRules;
  readonly #env: Record<string, string | undefined>;
  readonly #signal: AbortSignal | undefined;
  readonly #gateway: Gateway | undefined;
  readonly watched: Watched;
  #logs = 0;
  #isPristine = true;
  #head: { commit: string; branch: string } | undefined;

  constructor(rules: CheckoutRules, folders: Folders, signal?: AbortSignal) {
    this.#signal = signal;
    this.#rules = rules;
    this.folders = folders;
    this.inside = rules.sandbox.paths(folders);
    this.workTree = new WorkTree(
      { sandbox: rules.sandbox, folders, path: rules.host.PATH },
      signal && afterGrace(signal, GRACE_MS),
    );
    const {
      allowList,
      host,
      passed,
      passedToSetup = [],
      sandbox: { openNetwork },
    } = rules;
    const gateway = rules.borrowed ?? (allowList && openNetwork && new Gateway(allowList, host, openNetwork));
    this.#gateway = gateway;
    this.watched = { limits: rules.limits ?? {}, folder: dirname(folders.checkout) };
    this.#env = {
      // Some package managers fail on a settings file that names a variable which is not there at all.
      ...Object.fromEntries(passedToSetup.map((name) => [name, host[name] && ''])),
      ...commandEnvironment(host, passed, this.inside),
      ...(allowList && proxyVariables(PROXY_PORT, allowList.ownNames)),
    };
    this.variables = new AddedVariables(this.#env, rules.passed, programFolders(this.inside));
    this.services = new Services({
      host: rules.serviceHost,
      prepare: (argv, network) => this.#prepare(argv, network),
      openNetwork,
      gateway,
      watched: this.watched,
    });
  }

  get isIsolated(): boolean {
    return this.#rules.sandbox.isolates;
  }

  /** Nothing has run or been written here that could lie in wait for the values of `setup-env`. */
  get isPristine(): boolean {
    return this.#isPristine;
  }

  /** Its network, while no untrusted code can be on it. A new one would cost three processes. */
  get unusedGateway(): Gateway | undefined {
    return this.#isPristine ? this.#gateway : undefined;
  }

  /** The variables of `setup-env` that have a value. */
  get setupEnv(): Record<string, string> {
    const { host, passedToSetup = [] } = this.#rules;
    return Object.fromEntries(passedToSetup.flatMap((name) => (host[name] ? [[name, host[name]]] : [])));
  }

  /** What git inside the checkout was last shown. */
  get head(): { commit: string; branch: string } | undefined {
    return this.#head;
  }

  async run(command: string, options: RunOptions): Promise<CheckoutResult> {
    const { strict, network, env, isExact, withSetupEnv, isOwn, isTrusted = false, ...limits } = options;
    const { allowList, secrets } = this.#rules;
    if (!withSetupEnv && !isOwn) this.#isPristine = false;
    const own = { ...(withSetupEnv && this.#isPristine && this.setupEnv), ...env };
    const bash = ['bash', ...(strict ? ['-eo', 'pipefail'] : []), '-c', command];
    const [gateway, startedAt, requests] = [this.#gateway, Date.now(), this.#gateway?.requests];
    this.workTree.markUsed();
    if (gateway) gateway.isLearning = isTrusted;
    const { result, dead } = await this.services
      .beside(network ?? this.#rules.network, limits.signal, (given) => {
        const { argv, ...place } = this.#prepare(bash, given, own);
        return runBounded(argv, { ...place, ...limits, watched: this.watched });
      })
      .finally(() => gateway && (gateway.isLearning = false));
    const refused = gateway?.takeRefused() ?? [];
    const allowingLine = allowList && refused.length > 0 ? secrets.mask(allowList.lineAllowing(refused)) : undefined;
    const refusal =
      allowingLine &&
      `[The \`network\` setting refused ${secrets.mask(listSome(refused))}. A maintainer can allow that with \`${allowingLine}\` in .github/goal.yml]`;
    const notes = [await this.#freeDisk(startedAt), result.exitCode !== 0 && refusal].filter(Boolean);
    const output = isExact && result.exitCode === 0 ? result.output : this.#presentable(result.output);
    const deadServices = this.#presentableServices(dead);
    const metProxy = gateway && (gateway.requests !== requests || output.includes(`127.0.0.1:${PROXY_PORT}`));
    return { ...result, output: [output, ...notes].join('\n'), deadServices, refusal, allowingLine, metProxy };
  }

  /**
   * Takes `values` out of the added variables, and out of all files that commands have written `since` that time.
   * The result does the same for a text.
   */
  async scrub(values: readonly string[], since: number): Promise<(text: string) => string> {
    const { checkout, home, temp, tools } = this.folders;
    const areDownloads = this.#rules.writesTools;
    const folders = areDownloads ? [tools] : [checkout, home, temp];
    const withoutValues = await removeValues(values, folders, { since, areDownloads });
    this.variables.rewrite(withoutValues);
    return withoutValues;
  }

  /** A command that the settings name may download its own program, as `npx` does. */
  allowRegistriesOf(command: string): void {
    this.#rules.allowList?.allowRegistries(({ environment }) =>
      Boolean(environment?.registries?.launchers?.test(command)),
    );
  }

  /** Lets commands reach one of this process's own ports, which they can do anyway on the host's network. */
  async forward(port: number): Promise<Disposable | undefined> {
    return this.#gateway?.forward(port);
  }

  /** What binds this process's own connections to servers that the settings name. `setup` stands for those too. */
  get allowList(): AllowList | undefined {
    const { allowList } = this.#rules;
    return allowList?.followsSetup ? undefined : allowList;
  }

  async close(): Promise<void> {
    await this.services.close();
    if (!this.#rules.borrowed) await this.#gateway?.close();
  }

  /** For work with a program that outlives one command. The caller starts it by `prepare`, and must end it. */
  async besideServices<Result>(
    signal: AbortSignal,
    work: (prepare: (argv: readonly string[]) => Launch) => Promise<Result>,
  ): Promise<{ result: Result; deadServices: DeadService[] }> {
    this.#isPristine = false;
    this.workTree.markUsed();
    const { result, dead } = await this.services.beside(this.#rules.network, signal, (network) =>
      work((argv) => {
        this.allowRegistriesOf(argv.join(' '));
        return this.#prepare(argv, network);
      }),
    );
    return { result, deadServices: this.#presentableServices(dead) };
  }

  /** Shows `commit` as the branch's head to git inside the checkout, beside the tags and the origin's branches. */
  async setHead(commit: string, branch: string): Promise<void> {
    const { origin, history } = this.#rules;
    this.#head = { commit, branch };
    const head = { commit, branch, origin, objects: this.inside.objects, excludes: excludesFile(this.inside) };
    const { argv, input } = syncCommand(head, await history());
    const limits = { seconds: 120, signal: this.#signal };
    await runBounded(this.#confine(argv), { cwd: this.folders.checkout, env: this.#env, input, ...limits });
  }

  /** A `.git` that cannot be read has no history to tell. The files are collected without it. */
  async historySince(head: string, tips: readonly string[]): Promise<CheckoutHistory> {
    await this.workTree.repair();
    return parseHistory(String(await this.#script(HISTORY_SINCE, [head, ...tips].join(' ')).catch(() => '')));
  }

  /** Puts the tools on the PATH, in place of all that was added to the environment before. */
  async useTools(tools: ProvidedTools, names: readonly string[]): Promise<void> {
    this.variables.reset(tools);
    await writeShims(this.folders.shims, this.inside, names);
  }

  /** Applies what commands wrote to `$GITHUB_ENV` and `$GITHUB_PATH` to later ones, as a runner does after a step. */
  async applyRunnerFiles(): Promise<void> {
    const take = async (name: 'GITHUB_ENV' | 'GITHUB_PATH'): Promise<string> => {
      if (!existsSync(runnerFiles(this.folders.home)[name])) return '';
      const script = '[ -f "$1" ] && head -c 500000 -- "$1" && rm -- "$1"';
      return String(await this.#script(script, runnerFiles(this.inside.home)[name]).catch(() => ''));
    };
    for (const [name, value] of readAssignments(await take('GITHUB_ENV'))) this.variables.set(name, value);
    for (const folder of (await take('GITHUB_PATH')).split('\n')) this.variables.addToPath(folder);
  }

  isInstalled(program: string): Promise<boolean> {
    return this.#succeeds('command -v -- "$1"', program);
  }

  /** Whether commands have the variable, with something in it. */
  hasVariable(name: string): Promise<boolean> {
    return this.#succeeds('[ -n "$(printenv "$1")" ]', name);
  }

  readFile(path: string): Promise<Buffer> {
    const script = `[ -d "$1" ] && { echo "$1 is a folder" >&2; exit 1; }; [ -f "$1" ] || { echo "$1 does not exist" >&2; exit 1; }; exec cat -- "$1"`;
    return this.#script(script, path);
  }

  async writeFile(path: string, content: string | Uint8Array): Promise<void> {
    this.#isPristine = false;
    await this.#script('mkdir -p -- "$(dirname -- "$1")" && exec cat > "$1"', path, content);
    this.workTree.markWritten(relative(this.inside.checkout, resolve(this.inside.checkout, path)));
  }

  /** Keeps output that is too long to show, and returns where commands can read it. */
  async saveLog(output: string): Promise<string> {
    const name = `${(this.#logs++ % LOGS_KEPT) + 1}.log`;
    await writeFile(join(this.folders.logs, name), output);
    return join(this.inside.logs, name);
  }

  /** No commit could take a file of that size, and there has to be room to save the rest. */
  async #freeDisk(since: number): Promise<string | undefined> {
    if (!isDiskFull(this.watched.folder)) return undefined;
    const script = 'find . "$HOME" "$TMPDIR" -xdev -type f -newerct "@$1" -size +100M -print -delete || true';
    const removed = String(await this.#script(script, `${since / 1000}`).catch(() => ''))
      .split('\n')
      .filter(Boolean);
    return removed.length > 0
      ? stoppedNote(`it filled the disk, so this was deleted: ${this.#presentable(listSome(removed))}`)
      : undefined;
  }

  /** File access is a sandboxed process too, so it meets the same walls whatever the path links to. */
  async #script(script: string, argument: string, input: string | Uint8Array = ''): Promise<Buffer> {
    if (argument.includes('\0')) throw new FileError('A path cannot hold a NUL character.');
    const { argv, ...place } = this.#prepare(['/bin/sh', '-c', script, 'sh', argument], 'none');
    const [program = '', ...args] = argv;
    const result = await execa(program, args, {
      ...place,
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

  #succeeds(script: string, argument: string): Promise<boolean> {
    return this.#script(script, argument).then(
      () => true,
      () => false,
    );
  }

  #presentableServices(dead: readonly DeadService[]): DeadService[] {
    return dead.map((service) => ({ ...service, output: this.#presentable(service.output) }));
  }

  #presentable(output: string): string {
    // Every checkout gets the same spelling of a path, so that test names can be compared.
    const { checkout } = this.inside;
    return this.#rules.secrets.mask(output.replaceAll(`file://${checkout}/`, '').replaceAll(`${checkout}/`, ''));
  }

  #prepare(command: readonly string[], network: Network, own?: Environment): Launch {
    const { argv, env } = this.variables.apply(command, own);
    return { argv: this.#confine(argv, network), cwd: this.folders.checkout, env };
  }

  #confine(argv: readonly string[], network: Network = 'none'): string[] {
    const { sandbox, writesTools } = this.#rules;
    return sandbox.confine(argv, {
      folders: this.folders,
      writable: ['checkout', 'home', 'temp', ...(writesTools ? (['tools'] as const) : [])],
      readable: writesTools ? [] : ['logs', 'objects', 'shims', 'tools'],
      network,
    });
  }
}
