import { execa } from 'execa';
import { AddedVariables } from '../environment/added-variables.ts';
import { commandEnvironment, type Environment, programFolders, proxyVariables } from '../environment/variables.ts';
import { type NetworkRules, proxyAddress } from './network/checkout-network.ts';
import type { Network } from './network/private.ts';
import type { Launch } from './processes/process-group.ts';
import type { Folders } from './sandbox.ts';

const LARGEST_READ = 32 * 1024 * 1024;

export interface LaunchRules extends NetworkRules {
  /** Names of the host's variables that commands get on purpose. */
  passed: readonly string[];
  /** Names of those that only `setup` gets, and only on trusted code. */
  passedToSetup?: readonly string[];
  /** Only for the checkout that installs the tools, which holds none of the repository's code. */
  writesTools?: boolean;
}

export class FileError extends Error {}

/** Gives a command line one checkout's sandbox and variables. */
export class Launcher {
  readonly variables: AddedVariables;
  readonly #rules: LaunchRules;
  readonly #folders: Folders;
  readonly #env: Environment;

  constructor(rules: LaunchRules, folders: Folders) {
    const { sandbox, allowList, host, passed, passedToSetup = [] } = rules;
    const inside = sandbox.paths(folders);
    this.#rules = rules;
    this.#folders = folders;
    this.#env = {
      // Some package managers fail on a settings file that names a variable which is not there at all.
      ...Object.fromEntries(passedToSetup.map((name) => [name, host[name] && ''])),
      ...commandEnvironment(host, passed, inside),
      ...(allowList && proxyVariables(proxyAddress(allowList))),
    };
    this.variables = new AddedVariables(this.#env, passed, programFolders(inside));
  }

  /** `own` are variables for this command alone. */
  prepare(command: readonly string[], network: Network, own?: Environment): Launch {
    const { argv, env } = this.variables.apply(command, own);
    return this.confine(argv, network, env);
  }

  /** Unlike `prepare`, leaves out the variables that the recipe and `setup` have added. */
  confine(argv: readonly string[], network: Network = 'none', env = this.#env): Launch {
    const { sandbox, writesTools } = this.#rules;
    const confined = sandbox.confine(argv, {
      folders: this.#folders,
      writable: ['checkout', 'home', 'temp', ...(writesTools ? (['tools'] as const) : [])],
      readable: writesTools ? [] : ['logs', 'objects', 'shims', 'tools'],
      network,
    });
    return { argv: confined, cwd: this.#folders.checkout, env, isIsolated: sandbox.isolates };
  }

  /** File access is a sandboxed process too, so a link leads to nothing that a command could not reach. */
  async runScript(script: string, argument: string, input: string | Uint8Array = ''): Promise<Buffer> {
    if (argument.includes('\0')) throw new FileError('A path cannot hold a NUL character.');
    const { argv, cwd, env } = this.prepare(['/bin/sh', '-c', script, 'sh', argument], 'none');
    const [program = '', ...args] = argv;
    const result = await execa(program, args, {
      cwd,
      env,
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
    if (!result.failed) return Buffer.from(result.stdout);
    const complaint = Buffer.from(result.stderr ?? []).toString();
    throw new FileError(complaint.trim() || `${argument} cannot be used.`);
  }

  /** What a script prints, or `undefined` if it fails. */
  tryScript(script: string, argument: string): Promise<string | undefined> {
    return this.runScript(script, argument).then(String, () => undefined);
  }
}
