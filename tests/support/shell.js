// A shell starts a program at a fraction of what that costs a large test worker, so a few idle ones are kept.
import { execFileSync, spawn } from 'node:child_process';
import { mkdtempSync, openSync, readFileSync, readSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { quote } from '../../src/lib/text/shell.ts';

const newFolder = () => mkdtempSync(join(process.env.TEST_FOLDER ?? tmpdir(), 'shell-'));

/** The line that runs a script, with its input and output in `folder`, and then prints its exit code. */
function lineFor(folder, script, { cwd, env, input = '' }) {
  const variables = Object.entries(env).map(([name, value = '']) => `${name}=${quote(value)}`);
  writeFileSync(join(folder, 'input'), input);
  return `(cd ${quote(cwd)} && export ${variables.join(' ')} || exit\n${script}\n) <input >output 2>errors; echo $?\n`;
}

function resultIn(folder, exitCode) {
  const stderr = exitCode === 0 ? '' : readFileSync(join(folder, 'errors'), 'utf8');
  return { exitCode, stdout: readFileSync(join(folder, 'output')), stderr };
}

/** A script that runs one program. */
export const scriptFor = (argv) => `exec ${argv.map(quote).join(' ')}`;

const idle = [];

function startShell() {
  const folder = newFolder();
  const child = spawn('/bin/sh', { cwd: folder, env: {}, stdio: ['pipe', 'pipe', 'inherit'] });
  // An idle shell must not keep this process running. It ends when its input closes.
  for (const handle of [child, child.stdin]) handle.unref();
  return { folder, child, exitCodes: createInterface(child.stdout)[Symbol.asyncIterator]() };
}

/** Resolves to `{ exitCode, stdout, stderr }`. The options are `cwd`, `env` and `input`. */
export async function runScript(script, options) {
  const shell = idle.pop() ?? startShell();
  const { folder, child, exitCodes } = shell;
  child.stdout.ref();
  child.stdin.write(lineFor(folder, script, options));
  const result = resultIn(folder, Number((await exitCodes.next()).value));
  child.stdout.unref();
  idle.push(shell);
  return result;
}

let blocking;

/** Node's own pipes never block, so this shell is reached through named ones. */
function startBlockingShell() {
  const folder = newFolder();
  execFileSync('mkfifo', ['lines', 'codes'], { cwd: folder });
  spawn('/bin/sh', ['-c', 'exec /bin/sh <lines >codes'], { cwd: folder, env: {}, stdio: 'ignore' }).unref();
  return { folder, lines: openSync(join(folder, 'lines'), 'w'), codes: openSync(join(folder, 'codes'), 'r') };
}

export function runScriptSync(script, options) {
  blocking ??= startBlockingShell();
  const { folder, lines, codes } = blocking;
  const answer = Buffer.alloc(8);
  writeFileSync(lines, lineFor(folder, script, options));
  return resultIn(folder, Number.parseInt(answer.toString('latin1', 0, readSync(codes, answer)), 10));
}
