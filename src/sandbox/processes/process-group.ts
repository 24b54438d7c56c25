import { once } from 'node:events';
import type { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa, type ResultPromise } from 'execa';
import type { Environment } from '../../environment/variables.ts';
import { KERNEL_LIMITS, type Limit, type Quota, stoppedNote, watchResources } from './limits.ts';
import { listDescendants, listGroup, type ProcessInfo } from './proc-files.ts';

/** Descriptor 4 closes when Goalkeeper ends in any way, and this subshell then ends the group. */
const END_WITH_GOALKEEPER = '(read -r _ <&4; kill -KILL 0) >&- 3>&- &';
/** Node hands a child sockets, on which `> /dev/stderr` fails, so the output goes through a real pipe. */
const RELAY_OUTPUT = 'exec 2> >(exec cat >&3) 3>&- 4<&-';
/** The two helpers inherit the trap, so SIGTERM spares them however late they get to run. */
const START_HELPERS = [`trap '' TERM`, END_WITH_GOALKEEPER, RELAY_OUTPUT, 'trap - TERM'].join('\n');
/** Without a sandbox, a process left in the background keeps the pipe open. It has this long before SIGTERM. */
const LEFTOVER_MS = 500;
/** On a busy machine the relay lags. Only a process that escapes SIGTERM makes a command wait all of this. */
const LAST_OUTPUT_MS = 5000;

/** A command line as the host starts it. */
export interface Launch {
  argv: readonly string[];
  cwd: string;
  env: Environment;
  /** The command runs in a PID namespace of its own. */
  isIsolated: boolean;
}

export interface GroupOptions {
  quota?: Quota;
  input?: string;
  /** The caller talks to the process over `stdin` and `stdout`, and only its stderr is `output`. */
  isPiped?: boolean;
}

export interface Exit {
  /** Absent if the process was killed. */
  exitCode?: number;
  /** The limit for which Goalkeeper stopped the process. */
  stoppedBy?: Limit;
  /** Goalkeeper's words on why the process was stopped or could not start, for the end of its output. */
  note?: string;
}

/** One program and all that it starts, held to the limits. Every command and background process runs as one. */
export class ProcessGroup {
  readonly stdin: Writable | null;
  readonly stdout: Readable | null;
  readonly output: Socket;
  /** Settles once the whole group has ended. */
  readonly exited: Promise<Exit>;
  readonly #isIsolated: boolean;
  #pid: number | undefined;

  constructor({ argv, cwd, env, isIsolated }: Launch, { quota, input, isPiped }: GroupOptions) {
    const script = [KERNEL_LIMITS, START_HELPERS, isPiped ? 'exec "$@"' : 'exec "$@" >&2'].join('\n');
    const standard = isPiped ? 'pipe' : 'ignore';
    const child = execa('bash', ['-c', script, 'bash', ...argv], {
      cwd,
      env,
      extendEnv: false,
      stdio: [input === undefined ? standard : Buffer.from(input), standard, 'ignore', 'pipe', 'pipe'],
      buffer: false,
      detached: true,
      reject: false,
    });
    this.stdin = child.stdin;
    this.stdout = child.stdout;
    this.output = child.stdio[3] as Socket;
    this.#pid = child.pid;
    this.#isIsolated = isIsolated;
    this.exited = this.#supervise(child, quota);
  }

  /** The processes that are alive. Only Linux tells, so elsewhere the list is empty. */
  listMembers(): ProcessInfo[] {
    if (this.#pid === undefined) return [];
    return this.#isIsolated ? listDescendants(this.#pid) : listGroup(this.#pid);
  }

  kill(): void {
    if (this.#pid !== undefined) sendSignal(-this.#pid, 'SIGKILL');
  }

  async #supervise(child: ResultPromise, quota: Quota | undefined): Promise<Exit> {
    if (child.pid === undefined) return { exitCode: 126, note: (await child).originalMessage };
    const outputClosed = once(this.output, 'close').catch(() => {});
    let stop: Exit | undefined;
    const watch =
      quota &&
      watchResources(this, quota, (limit, reason) => {
        stop = { stoppedBy: limit, note: `\n${stoppedNote(reason)}\n` };
        for (const { pid } of this.listMembers()) sendSignal(pid, 'SIGKILL');
        this.kill();
      });
    const [exitCode] = (await once(child.nodeChildProcess, 'exit')) as [number | null];
    watch?.[Symbol.dispose]();
    await Promise.race([outputClosed, sleep(LEFTOVER_MS, undefined, { ref: false })]);
    sendSignal(-child.pid, 'SIGTERM');
    await Promise.race([outputClosed, sleep(LAST_OUTPUT_MS, undefined, { ref: false })]);
    this.kill();
    this.#pid = undefined;
    for (const stream of child.stdio) stream?.destroy();
    return { exitCode: exitCode ?? undefined, ...stop };
  }
}

/** A negative id is a process group. */
export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // The process has ended already.
  }
}
