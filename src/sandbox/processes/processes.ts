import { setTimeout as sleep } from 'node:timers/promises';
import { withoutTerminalCodes } from '../../lib/text/terminal-codes.ts';
import type { Quota } from './limits.ts';
import { isAlive, type ProcessInfo } from './proc-files.ts';
import { type GroupOptions, type Launch, ProcessGroup, sendSignal } from './process-group.ts';

const KEPT_OUTPUT = 64 * 1024;
/** How long a process has to end, by how it is asked. A database needs seconds, and a cancelled job has few. */
const GRACE_MS = { SIGTERM: 5000, EOF: 1000 };

/** Whether a process lives until the agent's turn ends, or until the checkout closes. */
export type Scope = 'turn' | 'checkout';

export interface StartOptions extends Pick<GroupOptions, 'isPiped'> {
  scope: Scope;
  /** Whether the process wants the host's network, as a command may. */
  network?: boolean;
  /** The process is Goalkeeper's own, and runs none of the checkout's code. */
  isOwn?: boolean;
  /** Variables for this process alone. */
  env?: Record<string, string>;
  /** How the process is asked to end: by a signal, which is the default, or by closing its `stdin`. */
  stopWith?: keyof typeof GRACE_MS;
}

interface ProcessRules {
  /** Puts a command line inside the checkout's sandbox and network. */
  prepare: (argv: readonly string[], options: StartOptions) => Promise<Launch>;
  /** Makes output fit to be shown. */
  present: (output: string) => string;
  quota: Quota;
}

/** The owner of all that outlives a command in one checkout. */
export class Processes {
  readonly #rules: ProcessRules;
  readonly #owned = new Map<() => Promise<unknown>, Scope>();
  #isClosed = false;

  constructor(rules: ProcessRules) {
    this.#rules = rules;
  }

  /** Starts a program with the sandbox, variables, network and limits of any command. */
  async start(argv: readonly string[], options: StartOptions): Promise<BackgroundProcess> {
    if (this.#isClosed) throw new Error('The checkout is closed.');
    const starting = this.#rules
      .prepare(argv, options)
      .then((launch) => new BackgroundProcess(launch, options, this.#rules));
    const disown = this.own(options.scope, async () => (await starting).stop());
    void starting.then(({ exited }) => exited).then(disown, disown);
    return await starting;
  }

  /** Has `close` called when the scope ends, as for a connection. Returns a function that takes this back. */
  own(scope: Scope, close: () => Promise<unknown>): () => void {
    this.#owned.set(close, scope);
    return () => void this.#owned.delete(close);
  }

  endTurn(): Promise<void> {
    return this.#end(['turn']);
  }

  close(): Promise<void> {
    this.#isClosed = true;
    return this.#end(['turn', 'checkout']);
  }

  async #end(scopes: readonly Scope[]): Promise<void> {
    const due = [...this.#owned].filter(([, scope]) => scopes.includes(scope));
    await Promise.allSettled(due.map(([close]) => close().finally(() => this.#owned.delete(close))));
  }
}

/** A program that runs beside the commands until it ends or is stopped. */
export class BackgroundProcess extends ProcessGroup {
  readonly #stopWith: keyof typeof GRACE_MS;
  readonly #present: ProcessRules['present'];
  #log = '';
  #stopping: Promise<void> | undefined;

  constructor(launch: Launch, { isPiped, stopWith = 'SIGTERM' }: StartOptions, { quota, present }: ProcessRules) {
    super(launch, { quota, isPiped });
    this.#stopWith = stopWith;
    this.#present = present;
    this.output.setEncoding('utf8').on('data', (text: string) => this.#append(text));
    void this.exited.then(({ note = '' }) => this.#append(note));
  }

  /** The end of the output, fit to be shown. */
  get log(): string {
    return this.#present(withoutTerminalCodes(this.#log));
  }

  /** Lets the process shut down in order, as a database must. Returns once its ports are free and its log is whole. */
  stop(): Promise<void> {
    return (this.#stopping ??= this.#stop());
  }

  async #stop(): Promise<void> {
    const members = this.listMembers();
    if (this.#stopWith === 'EOF') {
      this.stdin?.end();
      await Promise.race([this.exited, sleep(GRACE_MS.EOF, undefined, { ref: false })]);
    } else {
      // Bubblewrap would take the whole sandbox with it at once.
      for (const { pid, name } of members) if (name !== 'bwrap') sendSignal(pid, 'SIGTERM');
      await waitForExit(members.filter((member) => !isPlumbing(member)));
    }
    const alive = [...this.listMembers(), ...members.filter(({ pid }) => isAlive(pid))];
    const left = alive.filter((member) => !isCopyingOutput(member));
    for (const { pid } of left) sendSignal(pid, 'SIGKILL');
    // Only Linux lists processes.
    if (left.length === 0) this.kill();
    await waitForExit(left);
    await this.exited;
  }

  #append(text: string): void {
    this.#log = (this.#log + text).slice(-KEPT_OUTPUT);
  }
}

/** Whether a process is one of those that Goalkeeper puts around a program. */
export function isPlumbing({ name }: ProcessInfo): boolean {
  return ['bwrap', 'bash', 'cat'].includes(name);
}

/** The `cat` at the end of the pipe ends by itself, once it has copied all. */
function isCopyingOutput({ pid, name, group }: ProcessInfo): boolean {
  return name === 'cat' && pid !== group;
}

async function waitForExit(processes: readonly ProcessInfo[]): Promise<void> {
  const deadline = performance.now() + GRACE_MS.SIGTERM;
  while (processes.some(({ pid }) => isAlive(pid)) && performance.now() < deadline) await sleep(10);
}
