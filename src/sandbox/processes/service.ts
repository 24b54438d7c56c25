import { setTimeout as sleep } from 'node:timers/promises';
import { clipMiddle } from '../../lib/text/clip.ts';
import type { Limit } from './limits.ts';
import { isListening } from './proc-files.ts';
import { type BackgroundProcess, isPlumbing, type Processes } from './processes.ts';

const POLL_MS = 50;
/** A server may open its port a moment before it can answer, or fail just after. */
const SETTLE_MS = 200;
const KILLED = 137;

/** Runs the service, prints its exit code, and stays, so that what the service left in the background lives on. */
const SUPERVISOR = `
trap : TERM
bash -eo pipefail -c "$1" </dev/null >&2
code=$?
trap '' TERM
echo $code
read -r _`;
/** CI starts a server with `&`, and that server is then the service. */
const AWAIT_BACKGROUND = '\n\nif [ -n "${!:-}" ] && [ -n "$(jobs -p)" ]; then wait "$!"; fi';

/** How long to wait for a service that opens no port: while it does nothing, and in all. */
export interface StartTimeouts {
  idleMs: number;
  totalMs: number;
}

export interface DeadService {
  command: string;
  exitCode: number;
  stoppedBy?: Limit;
  output: string;
}

export function describeDeadService({ command, exitCode, output }: DeadService): string {
  return `[The service \`${clipMiddle(command, 200)}\` ended with exit code ${exitCode}]\n${clipMiddle(output, 2000)}`.trim();
}

/** One running service of the recipe. */
export class Service {
  readonly command: string;
  readonly process: BackgroundProcess;
  #exitCode: number | undefined;

  private constructor(command: string, process: BackgroundProcess) {
    this.command = command;
    this.process = process;
    process.stdout?.once('data', (code: Buffer) => (this.#exitCode = Number(String(code))));
    void process.exited.then(({ exitCode }) => (this.#exitCode ||= exitCode || KILLED));
  }

  static async start(processes: Processes, command: string, network: boolean): Promise<Service> {
    const argv = ['bash', '-c', SUPERVISOR, 'service', command + AWAIT_BACKGROUND];
    return new Service(command, await processes.start(argv, { scope: 'checkout', network, isPiped: true }));
  }

  /** Waits until the service listens or ends. Returns false if it did neither. */
  async waitUntilReady({ idleMs, totalMs }: StartTimeouts, signal?: AbortSignal): Promise<boolean> {
    const started = performance.now();
    let last = { activity: -1, at: started };
    for (let now = started; now - last.at < idleMs && now - started < totalMs; now = performance.now()) {
      await sleep(POLL_MS);
      signal?.throwIfAborted();
      if (this.#exitCode) return true;
      const members = this.process.listMembers();
      const hasFinished = this.#exitCode === 0 && members.every(isPlumbing);
      if (hasFinished || members.some(isListening)) return sleep(SETTLE_MS, true);
      const activity = members.reduce((sum, { ticks }) => sum + ticks, this.process.logged);
      if (activity !== last.activity) last = { activity, at: performance.now() };
    }
    return false;
  }

  /** Stops what is left of a service that has failed. One that ends with success has done its job, such as loading data. */
  async stopIfFailed(): Promise<DeadService | undefined> {
    const exitCode = this.#exitCode;
    if (!exitCode) return undefined;
    await this.process.stop();
    const { stoppedBy } = await this.process.exited;
    return { command: this.command, exitCode, stoppedBy, output: this.process.log };
  }
}
