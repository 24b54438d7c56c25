import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import { SHORT_JOB } from './short-job.js';

const LAUNCHER = fileURLToPath(new URL('launch-commands.js', import.meta.url));

/** The process that waits for the next command. */
let idle;

function startProcess() {
  const { PATH, GLIBC_TUNABLES, TEST_COMPILE_CACHE } = process.env;
  const env = { PATH, GLIBC_TUNABLES, NODE_COMPILE_CACHE: TEST_COMPILE_CACHE };
  const child = spawn(process.execPath, [...SHORT_JOB, LAUNCHER], { env });
  child.stdin.on('error', () => {});
  for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8');
  return { child, closed: once(child, 'close') };
}

/** Resolves to the stream's text and the exit code, once the command or its process has ended. */
async function readOutput(stream, endMark, closed) {
  const ending = new RegExp(`${endMark} (\\d+)\\n`);
  const marked = Promise.withResolvers();
  let text = '';
  const collect = (chunk) => {
    text += chunk;
    const end = ending.exec(text);
    if (!end) return;
    text = text.slice(0, end.index);
    marked.resolve([Number(end[1])]);
  };
  stream.on('data', collect);
  const [exitCode] = await Promise.race([marked.promise, closed]);
  stream.off('data', collect);
  return { text: text.replace(/\n$/, ''), exitCode };
}

const isRunning = ({ child }) => child.exitCode === null && child.signalCode === null;

/** Runs the command line in a process that an earlier command of this worker has warmed up, if that one is idle. */
export async function runInWarmProcess(command) {
  const warm = idle && isRunning(idle) ? idle : startProcess();
  idle = undefined;
  const { child, closed } = warm;
  const handles = [child, ...child.stdio];
  const endMark = randomUUID();
  for (const handle of handles) handle.ref();
  child.stdin.write(`${JSON.stringify({ ...command, endMark })}\n`);
  const [out, error] = await Promise.all([child.stdout, child.stderr].map((one) => readOutput(one, endMark, closed)));
  if (isRunning(warm)) {
    idle?.child.stdin.end();
    idle = warm;
    // An idle process must not keep the worker running. It ends when its input closes.
    for (const handle of handles) handle.unref();
  }
  return { exitCode: out.exitCode, stdout: out.text, stderr: error.text };
}
