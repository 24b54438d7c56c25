import { addAbortListener } from 'node:events';
import { withoutTerminalCodes } from '../lib/text/terminal-codes.ts';
import { type Exit, type GroupOptions, type Launch, ProcessGroup } from './processes/process-group.ts';

const KEPT_AT_START = 12 * 1024 * 1024;
const KEPT_AT_END = 4 * 1024 * 1024;
const LONGEST_TIMER = 2 ** 31 - 1;

export interface CommandResult extends Omit<Exit, 'note'> {
  seconds: number;
  output: string;
}

export interface CommandOptions extends Pick<GroupOptions, 'input' | 'quota'> {
  seconds: number;
  signal?: AbortSignal;
}

/** Runs a command within its limits, and ends whatever it left in its process group. */
export async function runCommand(launch: Launch, options: CommandOptions): Promise<CommandResult> {
  const { seconds, signal, input, quota } = options;
  signal?.throwIfAborted();
  const started = performance.now();
  const group = new ProcessGroup(launch, { input, quota });
  const output = new BoundedOutput();
  group.output.on('data', (chunk: Buffer) => output.add(chunk));
  const deadline = AbortSignal.timeout(Math.min(Math.ceil(seconds * 1000), LONGEST_TIMER));
  using _stop = addAbortListener(AbortSignal.any(signal ? [deadline, signal] : [deadline]), () => group.kill());
  const { exitCode, stoppedBy, note = '' } = await group.exited;
  signal?.throwIfAborted();
  return {
    exitCode,
    stoppedBy: stoppedBy ?? (exitCode === undefined && deadline.aborted ? 'time' : undefined),
    seconds: Math.round((performance.now() - started) / 100) / 10,
    output: output.text() + note,
  };
}

export function describeEnding({ stoppedBy, exitCode }: Exit): string {
  return `[${stoppedBy === 'time' ? 'Timed out' : `Exit code ${exitCode ?? 'none: killed'}`}]`;
}

/** Keeps the start and the end of a stream of any length. */
class BoundedOutput {
  readonly #start: Buffer[] = [];
  #end: Buffer | undefined;
  #startBytes = 0;
  #laterBytes = 0;

  add(chunk: Buffer): void {
    if (this.#startBytes < KEPT_AT_START) {
      this.#start.push(chunk);
      this.#startBytes += chunk.length;
      return;
    }
    this.#end ??= Buffer.alloc(KEPT_AT_END);
    const copied = chunk.copy(this.#end, this.#laterBytes % KEPT_AT_END);
    chunk.copy(this.#end, 0, copied);
    this.#laterBytes += chunk.length;
  }

  text(): string {
    const ring = this.#end ?? Buffer.alloc(0);
    const dropped = this.#laterBytes - KEPT_AT_END;
    const oldest = this.#laterBytes % KEPT_AT_END;
    const gap = Buffer.from(dropped > 0 ? `\n[… ${dropped} bytes were not kept …]\n` : '');
    const end = dropped >= 0 ? [gap, ring.subarray(oldest), ring.subarray(0, oldest)] : [ring.subarray(0, oldest)];
    return withoutTerminalCodes(Buffer.concat([...this.#start, ...end]).toString()).replaceAll('\r\n', '\n');
  }
}
