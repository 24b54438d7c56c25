import { setTimeout as sleep } from 'node:timers/promises';
import { clip, clipMiddle } from '../../lib/text/clip.ts';
import { DATABASE_IS_READY, startsDatabase } from './database-servers.ts';
import type { Limit } from './limits.ts';
import { isListening } from './proc-files.ts';
import { type BackgroundProcess, isPlumbing } from './processes.ts';

const POLL_MS = 50;
/** A server may open its port a moment before it can answer, or fail just after. */
const SETTLE_MS = 200;
const KILLED = 137;

/** How long to wait for a service that opens no port: while it does nothing, and in all. */
export interface StartTimeouts {
  idleMs: number;
  totalMs: number;
  /** A Unix socket does not count. Build tools open one for themselves, long before their server is up. */
  needsPort?: boolean;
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

/** One line on why a service ended. A stack trace or a runtime's version often follows the error itself. */
export function lastErrorOf({ exitCode, output }: DeadService): string {
  const lines = output.match(/\S.*/g) ?? [];
  const error = lines.findLast((line) => /(?:error|exception|fatal|panic):/i.test(line));
  return clip(error ?? lines.at(-1) ?? `exit code ${exitCode}`, 200);
}

/** One running service of the recipe, or one background command. */
export class Service {
  readonly command: string;
  readonly process: BackgroundProcess;
  readonly startedAt: number;
  readyAt: number | undefined;
  #exitCode: number | undefined;

  constructor(command: string, process: BackgroundProcess, startedAt: number) {
    this.startedAt = startedAt;
    this.command = command;
    this.process = process;
    process.stdout?.once('data', (code: Buffer) => (this.#exitCode = Number(String(code))));
    void process.exited.then(({ exitCode }) => (this.#exitCode ||= exitCode || KILLED));
  }

  /** The command has ended with success, and left nothing running in its process group. */
  get hasFinished(): boolean {
    return this.#exitCode === 0 && this.process.listMembers().every(isPlumbing);
  }

  /** Waits until the service listens or ends. Returns false if it did neither. */
  async waitUntilReady({ idleMs, totalMs, needsPort }: StartTimeouts, signal?: AbortSignal): Promise<boolean> {
    const started = performance.now();
    let last = { activity: -1, at: started };
    for (let now = started; now - last.at < idleMs && now - started < totalMs; now = performance.now()) {
      await sleep(POLL_MS);
      signal?.throwIfAborted();
      if (this.#exitCode) return true;
      if (this.hasFinished) return sleep(SETTLE_MS, true);
      if (startsDatabase(this.command)) {
        if (DATABASE_IS_READY.test(this.process.log)) return true;
        continue;
      }
      const members = this.process.listMembers();
      if (members.some((member) => isListening(member, !needsPort))) return sleep(SETTLE_MS, true);
      const activity = members.reduce((sum, { ticks }) => sum + ticks, this.process.output.bytesRead);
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
