import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { withoutTerminalCodes } from '../lib/text/terminal-codes.ts';
import { KERNEL_LIMITS, type Watched, watchResources } from './limits.ts';

const KEPT_AT_START = 12 * 1024 * 1024;
const KEPT_AT_END = 4 * 1024 * 1024;
const LONGEST_TIMER = 2 ** 31 - 1;
/** Node hands a child sockets, on which `> /dev/stderr` fails. This gives it one real pipe for both streams. */
const THROUGH_A_PIPE = ['bash', '-c', `${KERNEL_LIMITS}; exec "$@" > >(exec cat) 2>&1`, 'bash'];

export interface CommandResult {
  /** Absent if the command was killed. */
  exitCode?: number;
  timedOut: boolean;
  seconds: number;
  output: string;
}

/** A command line as the host starts it. */
export interface Launch {
  argv: readonly string[];
  cwd: string;
  env: Record<string, string | undefined>;
}

export interface CommandOptions {
  cwd: string;
  env: Record<string, string | undefined>;
  seconds: number;
  signal?: AbortSignal;
  input?: string;
  watched?: Watched;
}

/** Runs a command in bounded time and memory, and ends whatever it left in its process group. */
export async function runBounded(
  argv: readonly string[],
  { cwd, env, seconds, signal, input, watched }: CommandOptions,
): Promise<CommandResult> {
  signal?.throwIfAborted();
  const started = performance.now();
  const [program = '', ...args] = [...THROUGH_A_PIPE, ...argv];
  const child = execa(program, args, {
    cwd,
    env,
    extendEnv: false,
    stdio: [input === undefined ? 'ignore' : Buffer.from(input), 'pipe', 'ignore'],
    buffer: false,
    detached: true,
    reject: false,
  });
  const output = new BoundedOutput();
  child.stdout.on('data', (chunk: Buffer) => output.add(chunk));
  const { pid } = child;
  if (pid === undefined)
    return { exitCode: 126, timedOut: false, seconds: 0, output: (await child).originalMessage ?? '' };

  const deadline = AbortSignal.timeout(Math.min(Math.ceil(seconds * 1000), LONGEST_TIMER));
  const stop = AbortSignal.any(signal ? [deadline, signal] : [deadline]);
  const kill = (): void => sendSignal(-pid, 'SIGKILL');
  stop.addEventListener('abort', kill);
  let note = '';
  const watch =
    watched &&
    watchResources(pid, watched, (what) => {
      note = `\n${stoppedNote(what)}\n`;
      kill();
    });
  const [exitCode] = (await once(child.nodeChildProcess, 'exit')) as [number | null];
  stop.removeEventListener('abort', kill);
  watch?.[Symbol.dispose]();
  // Without a sandbox, a process left in the background keeps the pipe open.
  await Promise.race([child, sleep(500, undefined, { ref: false })]);
  kill();
  child.stdout.destroy();

  signal?.throwIfAborted();
  return {
    exitCode: exitCode ?? undefined,
    timedOut: exitCode === null && deadline.aborted,
    seconds: Math.round((performance.now() - started) / 100) / 10,
    output: output.text() + note,
  };
}

export function stoppedNote(what: string): string {
  return `[Stopped by Goalkeeper: ${what}]`;
}

export function describeEnding({ timedOut, exitCode }: CommandResult): string {
  return `[${timedOut ? 'Timed out' : `Exit code ${exitCode ?? 'none: killed'}`}]`;
}

/** A negative id is a process group. */
export function sendSignal(pid: number, signal: NodeJS.Signals): void {
  try {
    process.kill(pid, signal);
  } catch {
    // It has ended already.
  }
}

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
    const turn = this.#laterBytes % KEPT_AT_END;
    const gap = Buffer.from(dropped > 0 ? `\n[… ${dropped} bytes were not kept …]\n` : '');
    const end = dropped >= 0 ? [gap, ring.subarray(turn), ring.subarray(0, turn)] : [ring.subarray(0, turn)];
    return withoutTerminalCodes(Buffer.concat([...this.#start, ...end]).toString()).replaceAll('\r\n', '\n');
  }
}
