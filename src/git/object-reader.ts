import type { Socket } from 'node:net';
import type { Writable } from 'node:stream';
import { execa } from 'execa';
import PQueue from 'p-queue';
import { GitError, type GitOptions, WITHOUT_CONFIGURATION } from './git.ts';

const IDLE_MS = 10_000;

export interface GitObject {
  id: string;
  type: string;
  content: Buffer;
}

interface CatFile {
  stdin: Writable;
  stdout: Socket;
  chunks: AsyncIterator<Buffer>;
}

/** Reads objects through one `git cat-file`, which sees new objects and refs, and ends when it has been idle. */
export class ObjectReader {
  readonly #env: GitOptions['env'];
  readonly #reads = new PQueue({ concurrency: 1 });
  #process: CatFile | undefined;
  #idle: NodeJS.Timeout | undefined;

  constructor(env: GitOptions['env']) {
    this.#env = env;
  }

  /** `name` is any revision, such as `<commit>:<path>`. Links that stay inside the tree are followed. */
  async read(name: string): Promise<GitObject | undefined> {
    if (name.includes('\n')) return undefined;
    return this.#reads.add(async () => {
      clearTimeout(this.#idle);
      const git = this.#process?.stdin.writable ? this.#process : this.#start();
      git.stdout.ref();
      git.stdin.write(`${name}\n`);
      const answer = await readAnswer(git.chunks);
      git.stdout.unref();
      if (!answer) git.stdin.end();
      if (!answer) throw new GitError('cat-file', `${name} could not be read.`);
      this.#idle = setTimeout(() => git.stdin.end(), IDLE_MS).unref();
      const [, id, type] = /^(\w+) (\w+) \d+$/.exec(answer.header) ?? [];
      return id && type ? { id, type, content: answer.content } : undefined;
    });
  }

  #start(): CatFile {
    // Detached, so that Ctrl-C leaves it running while the work is saved.
    const { stdin, stdout, nodeChildProcess } = execa('git', ['cat-file', '--batch', '--follow-symlinks'], {
      cwd: this.#env?.GIT_DIR,
      env: { ...WITHOUT_CONFIGURATION, ...this.#env },
      extendEnv: false,
      stderr: 'ignore',
      buffer: false,
      detached: true,
      reject: false,
    });
    nodeChildProcess.unref();
    this.#process = { stdin, stdout: stdout as Socket, chunks: stdout[Symbol.asyncIterator]() };
    return this.#process;
  }
}

/** An answer is a header line, and content if the header ends in a size. There is none if git has ended. */
async function readAnswer(chunks: AsyncIterator<Buffer>): Promise<{ header: string; content: Buffer } | undefined> {
  const parts: Buffer[] = [];
  let header: string | undefined;
  for (let length = 0; ; ) {
    const chunk = await chunks.next();
    if (chunk.done) return undefined;
    parts.push(chunk.value);
    length += chunk.value.length;
    header ??= /^([^\n]*)\n/.exec(Buffer.concat(parts).toString('latin1'))?.[1];
    if (header === undefined) continue;
    const size = Number(/ (\d+)$/.exec(header)?.[1] ?? -1);
    if (length > header.length + size + 1)
      return { header, content: Buffer.concat(parts).subarray(header.length + 1, -1) };
  }
}
