import { chmod } from 'node:fs/promises';
import { execa } from 'execa';
import { GENERATED_FOLDERS } from '../../ecosystems/rules.ts';
import { rawFields } from '../../git/git.ts';
import type { TreePlace } from './tree-index.ts';

const FIND = [
  ...['find', '.', '(', ...GENERATED_FOLDERS.flatMap((name) => ['-o', '-name', name]).slice(1), ')', '-prune'],
  ...['-o', '-type', 'd', '!', '-perm', '-700', '-exec', 'chmod', 'u+rwx', '{}', ';'],
  ...['-o', '-type', 'f', '!', '-perm', '-400', '-exec', 'chmod', 'u+r', '{}', '+'],
  ...['-o', '-type', 'p', '(', '-name', '.git*', '-o', '-path', '*/.git/*', ')', '-print0', '-exec', 'rm', '{}', '+'],
];

/**
 * Makes a tree fit for git after commands have run in it. Git passes over a folder that is closed to it, and waits for
 * ever on a named pipe in the place of one of its own files. Returns the raw paths of the pipes that were removed.
 */
export async function repairTree({ sandbox, folders, path }: TreePlace, signal?: AbortSignal): Promise<string[]> {
  await chmod(folders.checkout, 0o755);
  const [program = '', ...args] = sandbox.confine(FIND, {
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
