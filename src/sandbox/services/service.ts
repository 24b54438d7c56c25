import { type ChildProcessByStdio, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import type { Readable, Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { withoutTerminalCodes } from '../../lib/text/terminal-codes.ts';
import { KERNEL_LIMITS, type Watched, watchResources } from '../limits.ts';
import { type Launch, sendSignal, stoppedNote } from '../shell.ts';
import { isAlive, isListening, processesOf } from './processes.ts';

const KEPT_OUTPUT = 64 * 1024;
const POLL_MS = 50;
/** A server may open its port a moment before it can answer, or fail just after. */
const SETTLE_MS = 200;
const GRACE_MS = 5000;

/** A real pipe, as for any command, that stays open while the service shuts down. */
const THROUGH_A_PIPE = `${KERNEL_LIMITS}; exec "$@" > >(trap '' TERM; exec cat) 2>&1`;
/**
 * Runs the service, prints how it ended, and stays, so that what it left in the background lives on. Its input closes
 * when Goalkeeper ends in any way, and it then ends its process group.
 */
const SUPERVISOR = `
exec 3<&0 </dev/null
(trap '' TERM; read -r _ <&3; kill -KILL 0) &
exec 3<&-
trap : TERM
bash -eo pipefail -c "$1"
echo "$2 $?"
until wait; do :; done`;
/** CI starts a server with `&`, and that server is then the service. */
const AWAIT_BACKGROUND = '\n\nif [ -n "${!:-}" ] && [ -n "$(jobs -p)" ]; then wait "$!"; fi';
const SUPERVISING = ['bwrap', 'bash', 'cat'];

/** How long to wait for a service that opens no port: while it does nothing, and in all. */
export interface Patience {
  idleMs: number;
  totalMs: number;
}

/** One running service. */
export class Service {
  readonly command: string;
  readonly #child: ChildProcessByStdio<Writable, Readable, null>;
  readonly #marker = randomUUID();
  #output = '';
  #printed = 0;
  #exitCode: number | undefined;

  /** `prepare` puts a command line inside the checkout's sandbox. */
  constructor(command: string, prepare: (argv: readonly string[]) => Launch, watched: Watched) {
    this.command = command;
    const { argv, cwd, env } = prepare(['bash', '-c', SUPERVISOR, 'service', command + AWAIT_BACKGROUND, this.#marker]);
    const stdio: ['pipe', 'pipe', 'ignore'] = ['pipe', 'pipe', 'ignore'];
    this.#child = spawn('bash', ['-c', THROUGH_A_PIPE, 'bash', ...argv], { cwd, env, stdio, detached: true });
    this.#child.stdout.setEncoding('utf8').on('data', (text: string) => this.#add(text));
    this.#child.on('error', (error) => this.#add(`${error.message}\n${this.#marker} 126\n`));
    const { pid } = this.#child;
    const watch =
      pid === undefined
        ? undefined
        : watchResources(pid, watched, (what) => {
            this.#add(`\n${stoppedNote(what)}\n`);
            sendSignal(-pid, 'SIGKILL');
          });
    this.#child.on('close', (code) => {
      watch?.[Symbol.dispose]();
      this.#exitCode ||= code || 137;
    });
  }

  /** A command that ends with success has done its job, such as loading data or starting a daemon. */
  get failure(): { exitCode: number; output: string } | undefined {
    return this.#exitCode ? { exitCode: this.#exitCode, output: withoutTerminalCodes(this.#output) } : undefined;
  }

  /** Waits until it listens or ends. Returns false if it did neither. */
  async comeUp({ idleMs, totalMs }: Patience, signal?: AbortSignal): Promise<boolean> {
    const started = performance.now();
    let last = { activity: -1, at: started };
    for (let now = started; now - last.at < idleMs && now - started < totalMs; now = performance.now()) {
      await sleep(POLL_MS);
      signal?.throwIfAborted();
      const processes = this.#processes();
      if (this.failure) return true;
      const hasFinished = this.#exitCode === 0 && processes.every(({ name }) => SUPERVISING.includes(name));
      if (hasFinished || processes.some(isListening)) return sleep(SETTLE_MS, true);
      const activity = processes.reduce((sum, { ticks }) => sum + ticks, this.#printed);
      if (activity !== last.activity) last = { activity, at: performance.now() };
    }
    return false;
  }

  /** Lets it shut down in order, as a database must, and returns once its ports are free. */
  async stop(): Promise<void> {
    const { pid: group } = this.#child;
    if (group === undefined) return;
    const processes = this.#processes();
    // Bubblewrap would take the whole sandbox with it at once.
    for (const { pid } of processes) if (pid !== group) sendSignal(pid, 'SIGTERM');
    await this.#waitFor(processes.filter(({ name }) => !SUPERVISING.includes(name)));
    const left = [...this.#processes(), ...processes.filter(({ pid }) => isAlive(pid))];
    for (const { pid } of left) sendSignal(pid, 'SIGKILL');
    this.#child.stdin.destroy();
    await this.#waitFor(left);
    this.#child.stdout.destroy();
  }

  async #waitFor(processes: readonly { pid: number }[]): Promise<void> {
    const deadline = performance.now() + GRACE_MS;
    while (processes.some(({ pid }) => isAlive(pid)) && performance.now() < deadline) await sleep(10);
  }

  #processes(): ReturnType<typeof processesOf> {
    return this.#child.pid === undefined ? [] : processesOf(this.#child.pid);
  }

  #add(text: string): void {
    this.#printed += text.length;
    const output = this.#output + text;
    const [ending = '', code] = new RegExp(`${this.#marker} (\\d+)\n`).exec(output) ?? [];
    if (code) this.#exitCode = Number(code);
    this.#output = output.replace(ending, '').slice(-KEPT_OUTPUT);
  }
}
