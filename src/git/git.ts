import { execa } from 'execa';

/** Goalkeeper's own git reads no one's configuration, so no hook, filter or helper can be set for it. */
export const WITHOUT_CONFIGURATION = {
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_ATTR_NOSYSTEM: '1',
  GIT_TERMINAL_PROMPT: '0',
  GIT_LITERAL_PATHSPECS: '1',
  LC_ALL: 'C',
};

/** Settings for one run of git, as variables. */
export function configEnvironment(config: Record<string, string>): Record<string, string> {
  const entries = Object.entries(config).flatMap(([key, value], index) => [
    [`GIT_CONFIG_KEY_${index}`, key],
    [`GIT_CONFIG_VALUE_${index}`, value],
  ]);
  return { GIT_CONFIG_COUNT: `${Object.keys(config).length}`, ...Object.fromEntries(entries) };
}

/** Git's arguments to list the files of the index that belong in LFS. */
export const LIST_LFS = ['--no-literal-pathspecs', 'ls-files', '-z', ':(attr:filter=lfs)'];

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
  const [program = 'git', ...before] = launcher;
  const result = await execa(program, [...before, ...args], {
    cwd,
    env: { ...WITHOUT_CONFIGURATION, ...options.env },
    extendEnv: false,
    // A stream costs more than most of these commands do.
    ...(options.input?.length ? { input: options.input } : { stdin: 'ignore' }),
    encoding: 'buffer',
    stripFinalNewline: false,
    maxBuffer: 500_000_000,
    timeout: 30 * 60_000,
    cancelSignal: options.signal,
    killDescendants: true,
    reject: false,
  });
  options.signal?.throwIfAborted();
  const stdout = Buffer.from(result.stdout ?? []);
  if (!result.failed || options.accept?.includes(result.exitCode ?? -1)) return stdout;
  const message = Buffer.from(result.stderr ?? [])
    .toString()
    .trim();
  throw new GitError(args[0] ?? '', message || (result.shortMessage ?? ''));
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
