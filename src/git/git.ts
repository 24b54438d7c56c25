import { runProgram } from '../lib/programs.ts';

/** Goalkeeper's own git reads no one's configuration, so no hook, filter or helper can be set for it. */
export const WITHOUT_CONFIGURATION = {
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_ATTR_NOSYSTEM: '1',
  GIT_TERMINAL_PROMPT: '0',
  GIT_LITERAL_PATHSPECS: '1',
  LC_ALL: 'C',
};

export const OBJECT_ID = /^(?:[\da-f]{40}|[\da-f]{64})$/;

export function objectFormatOf(id: string): string {
  return id.length === 64 ? 'sha256' : 'sha1';
}

export interface GitOptions {
  input?: string | Uint8Array;
  env?: Record<string, string | undefined>;
  /** Exit codes that are an answer, not a failure. */
  accept?: readonly number[];
  signal?: AbortSignal;
}

export class GitError extends Error {
  /** What git and the server printed. */
  readonly output: string;

  constructor(action: string, output: string) {
    super(`git ${action} failed: ${output}`);
    this.output = output;
  }
}

/** `launcher` is `git`, or a sandbox or a script that starts git with `args`. */
export async function runGit(
  launcher: readonly string[],
  args: readonly string[],
  cwd: string,
  options: GitOptions,
): Promise<Buffer> {
  const { exitCode, stdout, complaint } = await runProgram([...launcher, ...args], {
    ...options,
    cwd,
    env: { ...WITHOUT_CONFIGURATION, ...options.env },
    largest: 500_000_000,
    timeoutMs: 30 * 60_000,
  });
  options.signal?.throwIfAborted();
  if (exitCode === 0 || options.accept?.includes(exitCode ?? -1)) return stdout;
  throw new GitError(args[0] ?? '', complaint || (exitCode ? `Exit code ${exitCode}.` : 'It was stopped.'));
}

/** Splits `-z` output. Latin-1 keeps every byte, so a file name that is not UTF-8 can be handed back to git. */
export function rawFields(output: Buffer): string[] {
  return output.toString('latin1').split('\0').slice(0, -1);
}

export function rawInput(fields: readonly string[]): Buffer {
  return Buffer.from(fields.map((field) => `${field}\0`).join(''), 'latin1');
}

export function rawPath(path: string): string {
  return Buffer.from(path).toString('latin1');
}

export function readablePath(raw: string): string {
  return Buffer.from(raw, 'latin1').toString();
}
