// The two ways to run a job of the built action. Each returns `{ exited, summaryFile, stop }`, and `exited` gives the exit code.
import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import { scratchFolder } from './scratch.js';
import { SHORT_JOB } from './short-job.js';

const MOST_KEPT = 5;

const local = (path) => fileURLToPath(new URL(path, import.meta.url));
const nodeFlags = () => (process.env.TEST_COMPILE_CACHE ? SHORT_JOB : []);

/** Node and the bundle: the project's own, or copies in the folder `action`. With no clock, it starts as on a runner. */
function commandLine({ action, clock, timeoutSpeed }) {
  const [node, launcher, dist] = action
    ? ['node', 'launch.js', 'dist'].map((path) => join(action, path))
    : [process.execPath, local('launch.js'), process.env.BUNDLE ?? local('../../dist')];
  const program = clock
    ? [launcher, join(dist, 'action.js'), JSON.stringify({ clock, timeoutSpeed })]
    : [join(dist, 'index.js')];
  return [node, [...nodeFlags(), ...program]];
}

/** In a new process, as on a runner. The test may send signals to its `child`. */
export function runInOwnProcess({ env, cwd, uid, print, ...options }) {
  const child = spawn(...commandLine(options), {
    uid,
    env: { NODE_COMPILE_CACHE: process.env.TEST_COMPILE_CACHE, ...env },
    cwd,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', print);
  const exited = once(child, 'close').then(([exitCode]) => exitCode);
  return { exited, child, summaryFile: env.GITHUB_STEP_SUMMARY, stop: () => child.kill('SIGKILL') };
}

/** A process that runs one job after another. */
class SharedProcess {
  /** `@actions/core` reads the summary's path only once. */
  summaryFile = join(scratchFolder(), 'summary');
  #endMark = randomUUID();
  #job;

  constructor() {
    this.child = spawn(process.execPath, [...nodeFlags(), local('launch-many.js')], {
      env: { ...process.env, NODE_COMPILE_CACHE: process.env.TEST_COMPILE_CACHE },
    });
    this.child.stdin.on('error', () => {});
    this.child.stderr.setEncoding('utf8').on('data', (text) => this.#job?.print(text));
    createInterface(this.child.stdout).on('line', (line) => {
      if (line.startsWith(this.#endMark)) this.#end(Number(line.split(' ')[1]));
      else this.#job?.print(`${line}\n`);
    });
    this.child.on('close', (exitCode) => {
      processes.delete(this);
      this.#end(exitCode);
    });
    processes.add(this);
  }

  get isIdle() {
    return !this.#job && !this.child.killed;
  }

  run({ env, cwd, clock, timeoutSpeed, print }) {
    const { summaryFile } = this;
    const job = { print, ...Promise.withResolvers() };
    this.#job = job;
    for (const handle of this.#handles) handle.ref();
    writeFileSync(summaryFile, '');
    const variables = { ...env, GITHUB_STEP_SUMMARY: summaryFile };
    this.child.stdin.write(`${JSON.stringify({ env: variables, cwd, clock, timeoutSpeed, endMark: this.#endMark })}\n`);
    return { exited: job.promise, summaryFile, stop: () => this.#job === job && this.child.kill('SIGKILL') };
  }

  /** An idle process must not keep this one running. It ends when its input closes. */
  get #handles() {
    return [this.child, ...this.child.stdio];
  }

  #end(exitCode) {
    this.#job?.resolve(exitCode);
    this.#job = undefined;
    if (processes.size > MOST_KEPT && processes.delete(this)) this.child.stdin.end();
    else for (const handle of this.#handles) handle.unref();
  }
}

const processes = new Set();

/** In a process that an earlier job of this worker has warmed up, if one is idle. */
export function runInSharedProcess(options) {
  return ([...processes].find(({ isIdle }) => isIdle) ?? new SharedProcess()).run(options);
}
