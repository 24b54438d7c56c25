import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { messageOf } from './errors/errors.ts';

/** How long a program has to tidy up after SIGTERM, as git does with its locks. */
const GRACE_MS = 5000;

/** Process groups, by their negative ids. None of them may outlive Goalkeeper. */
const running = new Set<number>();
process.once('exit', () => {
  for (const group of running) sendSignal(group, 'SIGTERM');
});

export interface ProgramOptions {
  cwd?: string;
  env?: NodeJS.ProcessEnv;
  input?: string | Uint8Array;
  signal?: AbortSignal;
  timeoutMs?: number;
  /** The program is stopped once it has printed more bytes than this. */
  largest?: number;
}

export interface ProgramResult {
  /** Absent if the program could not start, or was stopped. */
  exitCode?: number;
  stdout: Buffer;
  /** What it printed on stderr, or why it could not start. */
  complaint: string;
  isTooLarge?: boolean;
}

/** Runs a program to its end, and never throws. `execFile` would not stop what the program has started. */
export async function runProgram(argv: readonly string[], options: ProgramOptions = {}): Promise<ProgramResult> {
  const { cwd, env = process.env, input, signal, timeoutMs, largest = 100_000_000 } = options;
  const printed: Record<'stdout' | 'stderr', Buffer[]> = { stdout: [], stderr: [] };
  let size = 0;
  let group: number | undefined;
  let killing: NodeJS.Timeout | undefined;
  const stop = (): void => {
    sendSignal(group, 'SIGTERM');
    killing ??= setTimeout(() => sendSignal(group, 'SIGKILL'), GRACE_MS);
  };
  const deadline = timeoutMs && setTimeout(stop, timeoutMs);
  signal?.addEventListener('abort', stop);
  try {
    signal?.throwIfAborted();
    const [program = '', ...args] = argv;
    const child = spawn(program, args, { cwd, env, detached: true, stdio: [input?.length ? 'pipe' : 'ignore'] });
    if (child.pid) running.add((group = -child.pid));
    child.stdin?.on('error', () => {}).end(input);
    for (const name of ['stdout', 'stderr'] as const)
      child[name]?.on('data', (chunk: Buffer) =>
        (size += chunk.length) > largest ? stop() : printed[name].push(chunk),
      );
    const [code] = (await once(child, 'close')) as [number | null];
    return {
      exitCode: killing ? undefined : (code ?? undefined),
      stdout: Buffer.concat(printed.stdout),
      complaint: Buffer.concat(printed.stderr).toString().trim(),
      isTooLarge: size > largest,
    };
  } catch (error) {
    return { stdout: Buffer.alloc(0), complaint: messageOf(error) };
  } finally {
    for (const timer of [deadline, killing]) clearTimeout(timer);
    signal?.removeEventListener('abort', stop);
    if (group) running.delete(group);
  }
}

/** A negative id is a process group. */
export function sendSignal(pid: number | undefined, signal: NodeJS.Signals): void {
  try {
    if (pid) process.kill(pid, signal);
  } catch {
    // The process has ended already.
  }
}
