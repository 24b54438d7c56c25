import type { Project } from '../ecosystems/project.ts';
import type { Repository } from './repository.ts';

/** The view of a commit that ecosystems get. `files` are the commit's, and each is read at most once. */
export function projectAt(repository: Repository, commit: string, files: readonly string[]): Project {
  const present = new Set(files);
  const texts = new Map<string, string>();
  const read = async (path: string): Promise<string> => {
    if (present.has(path) && !texts.has(path)) texts.set(path, (await repository.read(commit, path)) ?? '');
    return texts.get(path) ?? '';
  };
  return { files, has: (path) => present.has(path), read };
}
