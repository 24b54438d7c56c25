import { pathToFileURL } from 'node:url';
import { GitError, rawFields } from './git.ts';
import type { Remote } from './remote.ts';
import type { FileChange, Repository } from './repository.ts';

/** The repository that holds the run's LFS objects. It lies among git's own objects, which commands can read. */
export const LFS_STORE = 'lfs.git';

const POINTER = /^version https:\/\/git-lfs\S+\n(?:ext-.*\n)*oid sha256:[\da-f]{64}\nsize \d+\n$/;

/** Whether one of the `.gitattributes` that govern these paths gives anything to LFS. This starts no process. */
export async function mayUseLfs(repository: Repository, tree: string, paths: readonly string[]): Promise<boolean> {
  const above = (path: string): string[] =>
    path.split('/').map((_, depth, parts) => [...parts.slice(0, depth), '.gitattributes'].join('/'));
  const texts = await repository.readAll(tree, [...new Set(paths.flatMap(above))]);
  return texts.values().some((text) => /^[^#\n]*\sfilter=lfs\b/m.test(text));
}

/** Downloads the commits' LFS objects from the repository's own server. Returns git's complaint, if it has one. */
export async function fetchLfs(remote: Remote, commits: string[], signal: AbortSignal): Promise<string | undefined> {
  const url = URL.canParse(remote.url) ? `${remote.url}/info/lfs` : pathToFileURL(remote.url).href;
  try {
    await remote.git(['-c', `lfs.url=${url}`, 'lfs', 'fetch', url, ...commits], signal);
    return undefined;
  } catch (error) {
    if (error instanceof GitError) return error.output;
    throw error;
  }
}

/**
 * The changes under an LFS pattern of `tree` that cannot be committed, since nothing is uploaded. A pointer that one
 * of the `known` trees has can be, as after a move or a merge.
 */
export async function findNewLfsContent(
  repository: Repository,
  tree: string,
  changes: readonly FileChange[],
  known: readonly string[],
): Promise<FileChange[]> {
  const written = changes.filter(({ before, after }) => after?.mode.startsWith('100') && after.id !== before?.id);
  const paths = written.map(({ path }) => path);
  if (!(await mayUseLfs(repository, tree, paths))) return [];
  const inLfs = await repository.filesInLfs(tree);
  const knownIds = new Set<string>();
  for (const one of known) {
    const stored = await repository.filesInLfs(one);
    // A pointer in an ordinary file names content that may never have been uploaded.
    for (const entry of rawFields(await repository.bytes(['ls-tree', '-r', '-z', one]))) {
      const [, id = '', rawPath = ''] = /(\w+)\t(.*)/s.exec(entry) ?? [];
      if (stored.has(rawPath)) knownIds.add(id);
    }
  }
  const found: FileChange[] = [];
  for (const change of written.filter(({ rawPath }) => inLfs.has(rawPath))) {
    const text = knownIds.has(change.after?.id ?? '') && (await repository.blobAt(tree, change.path, 1024));
    if (!POINTER.test(String(text))) found.push(change);
  }
  return found;
}
