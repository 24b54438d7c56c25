import { chmod } from 'node:fs/promises';
import { execa } from 'execa';
import { rawFields } from '../../git/git.ts';
import { mayFind, SKIP_GENERATED } from './find.ts';
import type { TreePlace } from './tree-index.ts';

const CLOSED_FOLDER = ['-type', 'd', '!', '-perm', '-700'];
const CLOSED_FILE = ['-type', 'f', '!', '-perm', '-400'];
const PIPE = ['-type', 'p', '(', '-name', '.git*', '-o', '-path', '*/.git/*', ')'];
const FAULT = [...SKIP_GENERATED, '(', ...CLOSED_FOLDER, '-o', ...CLOSED_FILE, '-o', ...PIPE, ')'];
const REPAIR = [
  ...['find', '.', ...SKIP_GENERATED, ...CLOSED_FOLDER, '-exec', 'chmod', 'u+rwx', '{}', ';'],
  ...['-o', ...CLOSED_FILE, '-exec', 'chmod', 'u+r', '{}', '+'],
  ...['-o', ...PIPE, '-print0', '-exec', 'rm', '{}', '+'],
];

/**
 * Makes a tree fit for git after commands have run in it. Git passes over a folder that is closed to it, and waits for
 * ever on a named pipe in the place of one of its own files. Returns the raw paths of the pipes that were removed.
 */
export async function repairTree({ sandbox, folders, path }: TreePlace, signal?: AbortSignal): Promise<string[]> {
  await chmod(folders.checkout, 0o755);
  if (!(await mayFind(folders.checkout, FAULT, signal))) return [];
  const [program = '', ...args] = sandbox.confine(REPAIR, {
    folders,
    writable: ['checkout'],
    readable: [],
    network: 'none',
  });
  const { stdout } = await execa(program, args, {
    cwd: folders.checkout,
    env: { PATH: path },
    extendEnv: false,
    stdin: 'ignore',
    encoding: 'buffer',
    cancelSignal: signal,
    killDescendants: true,
    reject: false,
  });
  return rawFields(Buffer.from(stdout ?? [])).map((found) => found.slice('./'.length));
}
