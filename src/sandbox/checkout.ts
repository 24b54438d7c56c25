import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import type { AddedVariables, ToolPaths } from '../environment/added-variables.ts';
import { writeShims } from '../environment/home.ts';
import { readAssignments, runnerFiles } from '../environment/variables.ts';
import { afterGrace } from '../lib/clock.ts';
import { listSome } from '../lib/text/clip.ts';
import type { Secrets } from '../lib/text/secrets.ts';
import {
  type CheckoutHistory,
  type Head,
  HISTORY_SINCE,
  type History,
  parseHistory,
  syncCommand,
  writeGitFolder,
} from './checkout-git.ts';
import { Launcher, type LaunchRules } from './launcher.ts';
import { CheckoutNetwork, PROXY_PORT } from './network/checkout-network.ts';
import { isDiskFull, type Quota, type ResourceLimits, stoppedNote } from './processes/limits.ts';
import { Processes } from './processes/processes.ts';
import type { DeadService } from './processes/service.ts';
import { type ServiceCoordinator, Services } from './processes/services.ts';
import type { Folders } from './sandbox.ts';
import { removeValues } from './scrub.ts';
import { type CommandResult, runCommand } from './shell.ts';
import { mayFind } from './tree/find.ts';
import { excludesFile, WorkTree } from './tree/work-tree.ts';

const LOGS_KEPT = 20;
/** How long git has to save the work once the run has to stop. */
const GRACE_MS = 30_000;

/** What every checkout of a run has in common. */
export interface CheckoutRules extends LaunchRules {
  limits?: ResourceLimits;
  secrets: Secrets;
  origin: string;
  history: () => Promise<History>;
  serviceCoordinator: ServiceCoordinator;
  /** A pristine checkout's network, to use in place of a new one, which would cost three processes. */
  borrowedNetwork?: CheckoutNetwork;
}

export interface RunOptions extends Pick<Quota, 'idleSeconds'> {
  seconds: number;
  signal?: AbortSignal;
  /** Stop at the first failing command, also inside a pipeline. */
  strict?: boolean;
  /** Whether the command wants the host's network. Where hosts are listed, no command gets that. */
  network?: boolean;
  /** The command gets the values of `setup-env`, as long as the checkout `isPristine`. */
  withSetupEnv?: boolean;
  /** The command is Goalkeeper's own script, and runs none of the checkout's code. */
  isOwn?: boolean;
  /** The command is the recipe's on the trusted commit, so `network: setup` takes in the hosts that it reaches. */
  isTrusted?: boolean;
  /** The command lives until the turn ends. `seconds` is how long to wait for it to listen, end or settle. */
  isBackground?: boolean;
  input?: string;
  env?: Record<string, string>;
  /** The output is Goalkeeper's to use as paths, so a successful command's is not masked. */
  isExact?: boolean;
  /** An expression for `find`. If no file of the checkout matches it, the command has nothing to do and is not started. */
  onlyIfFound?: readonly string[];
}

export interface CheckoutResult extends CommandResult {
  /** The services that were found to have ended. */
  deadServices: DeadService[];
  /** A note on the hosts that the command was refused. A failure's output ends with it already. */
  refusal?: string;
  /** The line of `goal.yml` that would allow those hosts. */
  allowingLine?: string;
  /** The command went to the proxy, or printed the proxy's address. */
  metProxy?: boolean;
}

/** A checkout with a private home and temp folder. All untrusted code runs in one. */
export class SandboxedCheckout {
  readonly workTree: WorkTree;
  readonly folders: Folders;
  /** The folders as commands see them. */
  readonly inside: Folders;
  readonly isIsolated: boolean;
  readonly variables: AddedVariables;
  readonly network: CheckoutNetwork;
  readonly processes: Processes;
  readonly services: Services;
  readonly #rules: CheckoutRules;
  readonly #launcher: Launcher;
  readonly #quota: Quota;
  readonly #signal: AbortSignal | undefined;
  #logs = 0;
  #isPristine = true;
  #head: { commit: string; branch: string } | undefined;

  constructor(rules: CheckoutRules, folders: Folders, signal?: AbortSignal) {
    this.#signal = signal;
    this.#rules = rules;
    this.folders = folders;
    this.inside = rules.sandbox.paths(folders);
    this.isIsolated = rules.sandbox.isolates;
    this.workTree = new WorkTree(
      { sandbox: rules.sandbox, folders, path: rules.host.PATH },
      signal && afterGrace(signal, GRACE_MS),
    );
    this.#launcher = new Launcher(rules, folders);
    this.variables = this.#launcher.variables;
    this.network = rules.borrowedNetwork ?? new CheckoutNetwork(rules);
    this.#quota = { ...rules.limits, folder: dirname(folders.checkout) };
    this.processes = new Processes({
      prepare: async (argv, { network, isOwn, env }) => {
        if (!isOwn) this.#isPristine = false;
        this.workTree.markUsed();
        return this.#launcher.prepare(argv, await this.network.forProcess(network), env);
      },
      present: (output) => this.#present(output),
      quota: this.#quota,
    });
    if (!rules.borrowedNetwork) this.processes.own('checkout', () => this.network.close());
    this.services = new Services(this.processes, this.network, rules.serviceCoordinator);
  }

  /** Nothing has run or been written here that could lie in wait for the values of `setup-env`. */
  get isPristine(): boolean {
    return this.#isPristine;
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
    const { strict, network, env, isExact, withSetupEnv, isOwn, isTrusted = false } = options;
    if (options.onlyIfFound && !(await mayFind(this.folders.checkout, options.onlyIfFound, options.signal)))
      return { exitCode: 0, seconds: 0, output: '', deadServices: [] };
    if (!withSetupEnv && !isOwn) this.#isPristine = false;
    const own = { ...(withSetupEnv && this.#isPristine && this.setupEnv), ...env };
    const bash = ['bash', ...(strict ? ['-eo', 'pipefail'] : []), '-c', command];
    const earlierRequests = this.network.requests;
    const startedAt = Date.now();
    this.workTree.markUsed();
    this.network.isLearning = isTrusted;
    this.network.runsTrustedCode = Boolean(isTrusted || this.#rules.writesTools || (withSetupEnv && this.#isPristine));
    const { isClosed } = this.network;
    const { result, deadServices } = await this.services
      .runBeside(options, async () => {
        if (options.isBackground) return this.services.startForTurn(command, this, options);
        const launch = this.#launcher.prepare(bash, await this.network.forCommand(network), own);
        return runCommand(launch, { ...options, quota: { ...this.#quota, idleSeconds: options.idleSeconds } });
      })
      .finally(() => (this.network.isLearning = this.network.runsTrustedCode = false));
    const refused = this.#takeRefusal(isClosed);
    const diskNote = await this.#freeDisk(startedAt);
    const output = isExact && result.exitCode === 0 ? result.output : this.#present(result.output);
    const namesProxy = this.#rules.allowList && output.includes(`127.0.0.1:${PROXY_PORT}`);
    const notes = [diskNote, result.exitCode !== 0 && refused.refusal].filter(Boolean);
    return {
      ...result,
      ...refused,
      stoppedBy: result.stoppedBy ?? (diskNote ? 'disk' : undefined),
      output: [output, ...notes].join('\n'),
      deadServices,
      metProxy: this.network.requests !== earlierRequests || namesProxy,
    };
  }

  /**
   * Takes `values` out of the added variables, and out of all files that commands have written `since` that time.
   * Returns the function that does the same for a text.
   */
  async scrub(values: readonly string[], since: number): Promise<(text: string) => string> {
    // A database writes out what it was given, and then holds none of it in memory.
    await this.services.stop();
    const { checkout, home, temp, tools } = this.folders;
    const areDownloads = this.#rules.writesTools;
    const folders = areDownloads ? [tools] : [checkout, home, temp];
    const withoutValues = await removeValues(values, folders, { since, areDownloads });
    this.variables.rewrite(withoutValues);
    return withoutValues;
  }

  /** Services stop first and in order, since one may need an earlier one to the last. */
  async close(): Promise<void> {
    await this.services.define([]);
    await this.processes.close();
  }

  /** Fills the empty checkout with `commit`, as a clone of that branch. */
  async fill(commit: string, branch: string): Promise<void> {
    const [history] = await Promise.all([this.#rules.history(), this.workTree.create(commit)]);
    writeGitFolder(this.folders, this.#moveHead(commit, branch), history);
    await this.workTree.copyIndexTo(join(this.folders.checkout, '.git/index'));
    if (this.workTree.has('.gitmodules')) await this.setHead(commit, branch);
  }

  /** Shows `commit` as the branch's head to git inside the checkout, beside the tags and the origin's branches. */
  async setHead(commit: string, branch: string): Promise<void> {
    const { argv, input } = syncCommand(this.#moveHead(commit, branch), await this.#rules.history());
    await runCommand(this.#launcher.confine(argv), { input, seconds: 120, signal: this.#signal });
  }

  /** A `.git` that cannot be read has no history to tell. The files are collected without it. */
  async historySince(head: string, tips: readonly string[]): Promise<CheckoutHistory> {
    await this.workTree.repair();
    return parseHistory((await this.#launcher.tryScript(HISTORY_SINCE, [head, ...tips].join(' '))) ?? '');
  }

  /** Puts the tools on the PATH, in place of all that was added to the environment before. */
  async useTools(tools: ToolPaths, names: readonly string[]): Promise<void> {
    this.variables.reset(tools);
    writeShims(this.folders.shims, this.inside, names);
  }

  /** Applies what commands wrote to `$GITHUB_ENV` and `$GITHUB_PATH` to later ones, as a runner does after a step. */
  async applyRunnerFiles(): Promise<void> {
    const take = async (name: 'GITHUB_ENV' | 'GITHUB_PATH'): Promise<string> => {
      if (!existsSync(runnerFiles(this.folders.home)[name])) return '';
      const script = '[ -f "$1" ] && head -c 500000 -- "$1" && rm -- "$1"';
      return (await this.#launcher.tryScript(script, runnerFiles(this.inside.home)[name])) ?? '';
    };
    for (const [name, value] of readAssignments(await take('GITHUB_ENV'))) this.variables.set(name, value);
    for (const folder of (await take('GITHUB_PATH')).split('\n')) this.variables.addToPath(folder);
  }

  async isInstalled(program: string): Promise<boolean> {
    return (await this.#launcher.tryScript('command -v -- "$1"', program)) !== undefined;
  }

  /** Whether commands have the variable, with something in it. */
  async hasVariable(name: string): Promise<boolean> {
    return (await this.#launcher.tryScript('[ -n "$(printenv "$1")" ]', name)) !== undefined;
  }

  readFile(path: string): Promise<Buffer> {
    const script = `[ -d "$1" ] && { echo "$1 is a folder" >&2; exit 1; }; [ -f "$1" ] || { echo "$1 does not exist" >&2; exit 1; }; exec cat -- "$1"`;
    return this.#launcher.runScript(script, path);
  }

  async writeFile(path: string, content: string | Uint8Array): Promise<void> {
    this.#isPristine = false;
    await this.#launcher.runScript('mkdir -p -- "$(dirname -- "$1")" && exec cat > "$1"', path, content);
    this.workTree.markWritten(relative(this.inside.checkout, resolve(this.inside.checkout, path)));
  }

  /** Keeps output that is too long to show, and returns where commands can read it. */
  async saveLog(output: string): Promise<string> {
    const name = `${(this.#logs++ % LOGS_KEPT) + 1}.log`;
    await writeFile(join(this.folders.logs, name), output);
    return join(this.inside.logs, name);
  }

  #moveHead(commit: string, branch: string): Head {
    this.#head = { commit, branch };
    const { inside } = this;
    return { commit, branch, origin: this.#rules.origin, objects: inside.objects, excludes: excludesFile(inside) };
  }

  #takeRefusal(isClosed: boolean): Pick<CheckoutResult, 'refusal' | 'allowingLine'> {
    const { allowList, secrets } = this.#rules;
    const refused = this.network.takeRefused();
    if (!allowList || refused.length === 0) return {};
    if (isClosed)
      return { refusal: `[A fork's code gets no network, so ${secrets.mask(listSome(refused))} was refused.]` };
    const allowingLine = secrets.mask(allowList.lineAllowing(refused));
    const refusal = `[The \`network\` setting refused ${secrets.mask(listSome(refused))}. A maintainer can allow that with \`${allowingLine}\` in .github/goal.yml]`;
    return { refusal, allowingLine };
  }

  /** On a full disk, deletes the new files that no commit could take, to make room for saving the rest. Returns a note. */
  async #freeDisk(since: number): Promise<string | undefined> {
    if (!isDiskFull(this.#quota.folder)) return undefined;
    const script = 'find . "$HOME" "$TMPDIR" -xdev -type f -newerct "@$1" -size +100M -print -delete || true';
    const removed = (await this.#launcher.tryScript(script, `${since / 1000}`))?.match(/.+/g);
    if (!removed) return undefined;
    return stoppedNote(`it filled the disk, so this was deleted: ${this.#present(listSome(removed))}`);
  }

  /** Masks secrets, and gives a path the same spelling in every checkout, so that test names can be compared. */
  #present(output: string): string {
    const { checkout } = this.inside;
    return this.#rules.secrets.mask(output.replaceAll(`file://${checkout}/`, '').replaceAll(`${checkout}/`, ''));
  }
}
