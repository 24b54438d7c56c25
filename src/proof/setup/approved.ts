import { posix } from 'node:path';
import { collect } from '../../ecosystems/rules.ts';
import type { Edit, Repository } from '../../git/repository.ts';
import { isLockFile } from '../file-kinds.ts';

const DEPENDENCIES_ONLY = new Map(collect(({ files }) => Object.entries(files?.dependenciesOnly ?? {})));

/** Whether the file's dependencies can be taken without its code. Those of a build script cannot. */
export function listsDependencies(path: string): boolean {
  return isLockFile(path) || DEPENDENCIES_ONLY.has(posix.basename(path));
}

/** The trusted tree with the dependencies of `commit`, and nothing else of it, since `setup-env` is in reach there. */
export async function withDependenciesOf(repository: Repository, trusted: string, commit: string): Promise<string> {
  const edits: Edit[] = [];
  for (const { path, rawPath, after } of await repository.changes(trusted, commit)) {
    if (!after?.mode.startsWith('100') || !listsDependencies(path)) continue;
    const merge = DEPENDENCIES_ONLY.get(posix.basename(path));
    const [old = '', now = ''] = [await repository.read(trusted, path), await repository.read(commit, path)];
    // A manifest that does not parse installs nothing, and `setup` says so without the values.
    const text = merge ? await Promise.try(merge, old, now).catch(() => old) : undefined;
    edits.push({ rawPath, entry: text === undefined ? after : { ...after, id: await repository.writeBlob(text) } });
  }
  return repository.edit(trusted, edits);
}
