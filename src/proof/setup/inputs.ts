import { dirname } from 'node:path';
import type { Repository } from '../../git/repository.ts';
import { isManifest } from '../manifests.ts';
import { listsDependencies } from './approved.ts';

export function isDependencyFile(path: string): boolean {
  return isManifest(path) || listsDependencies(path);
}

/** The files, and all folders above them. */
export function withFolders(paths: readonly string[]): string[] {
  return [...new Set([...paths, ...paths.flatMap(foldersAbove)])];
}

/** Whether `tree` differs from `own` in a way that a `setup` which read `inputs` there would notice. */
export async function altersInputs(
  repository: Repository,
  own: string,
  tree: string,
  inputs: ReadonlySet<string>,
): Promise<boolean> {
  const changes = inputs.size > 0 ? await repository.changes(own, tree) : [];
  if (changes.some(({ path }) => inputs.has(path))) return true;
  // `setup` may also have listed the folder in which a file, or a new folder of files, comes or goes.
  const moved = changes.filter(({ before, after }) => !before || !after);
  if (moved.length === 0) return false;
  const [here, there] = await Promise.all(
    [own, tree].map(async (one) => new Set((await repository.files(one)).flatMap(foldersAbove))),
  );
  return moved.some(({ path }) =>
    inputs.has(foldersAbove(path).find((folder) => here?.has(folder) && there?.has(folder)) ?? '.'),
  );
}

/** From the file's own folder to the root. */
function foldersAbove(path: string): string[] {
  return path === '.' ? [] : [dirname(path), ...foldersAbove(dirname(path))];
}
