import { chmod } from 'node:fs/promises';
import { GENERATED_FOLDERS } from '../../ecosystems/rules.ts';
import { rawFields } from '../../git/git.ts';
import { runProgram } from '../../lib/programs.ts';
import type { TreePlace } from './tree-index.ts';

const SKIP = ['(', ...GENERATED_FOLDERS.flatMap((name) => ['-o', '-name', name]).slice(1), ')', '-prune'];
const CLOSED_FOLDER = ['-o', '-type', 'd', '!', '-perm', '-700'];
const CLOSED_FILE = ['-o', '-type', 'f', '!', '-perm', '-400'];
const PIPE = ['-o', '-type', 'p', '(', '-name', '.git*', '-o', '-path', '*/.git/*', ')'];
const FAULTS = [...SKIP, ...[CLOSED_FOLDER, CLOSED_FILE, PIPE].flatMap((fault) => [...fault, '-print', '-quit'])];
const REPAIR = [
  ...['find', '.', ...SKIP],
  ...[...CLOSED_FOLDER, '-exec', 'chmod', 'u+rwx', '{}', ';'],
  ...[...CLOSED_FILE, '-exec', 'chmod', 'u+r', '{}', '+'],
  ...[...PIPE, '-print0', '-exec', 'rm', '{}', '+'],
];

/**
 * Makes a tree fit for git after commands have run in it. Git passes over a folder that is closed to it, and waits for
 * ever on a named pipe in the place of one of its own files. Returns the raw paths of the pipes that were removed.
 */
export async function repairTree({ sandbox, folders, path }: TreePlace, signal?: AbortSignal): Promise<string[]> {
  await chmod(folders.checkout, 0o755);
  // Looking opens no file and follows no link, so only the repair needs a sandbox.
  const look = await runProgram(['find', folders.checkout, ...FAULTS], { env: { PATH: path }, signal });
  if (look.exitCode === 0 && look.stdout.length === 0) return [];
  const argv = sandbox.confine(REPAIR, { folders, writable: ['checkout'], readable: [], network: 'none' });
  const { stdout } = await runProgram(argv, { cwd: folders.checkout, env: { PATH: path }, signal });
  return rawFields(stdout).map((found) => found.slice('./'.length));
}
