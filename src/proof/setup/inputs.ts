import { lstatSync, type Stats } from 'node:fs';
import { dirname, join, posix } from 'node:path';
import { collect } from '../../ecosystems/rules.ts';
import type { Edit, Repository } from '../../git/repository.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { isLockFile } from '../file-kinds.ts';
import { isManifest } from '../manifests.ts';

const DEPENDENCIES_ONLY = new Map(collect(({ files }) => Object.entries(files?.dependenciesOnly ?? {})));

const PROBE = '.goalkeeper-probe';
const SET_BACK = `xargs -0 touch -a -c -h -t 200001010000 --
cd "$TMPDIR"; echo > ${PROBE}; touch -a -t 200001010000 ${PROBE}; cat ${PROBE}`;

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

/** Whether the file's dependencies can be taken without its code. Those of a build script cannot. */
function listsDependencies(path: string): boolean {
  return isLockFile(path) || DEPENDENCIES_ONLY.has(posix.basename(path));
}

/** The trusted tree with the dependencies of `commit`, and nothing else of it, since `setup-env` is in reach there. */
export async function withDependenciesOf(repository: Repository, trusted: string, commit: string): Promise<string> {
  const edits: Edit[] = [];
  for (const { path, rawPath, after } of await repository.changes(trusted, commit)) {
    if (!after?.mode.startsWith('100') || !listsDependencies(path)) continue;
    const merge = DEPENDENCIES_ONLY.get(posix.basename(path));
    const old = (await repository.read(trusted, path)) ?? '';
    const now = (await repository.read(commit, path)) ?? '';
    // A manifest that does not parse installs nothing, and `setup` says so without the values.
    const text = merge ? await Promise.try(merge, old, now).catch(() => old) : undefined;
    edits.push({ rawPath, entry: text === undefined ? after : { ...after, id: await repository.writeBlob(text) } });
  }
  return repository.edit(trusted, edits);
}

/**
 * Starts to watch some files and folders of a checkout, by setting their access times back. Returns a function that
 * lists those that have been read since. On a file system that keeps no access times, that is all of them.
 */
export async function watchReads(checkout: SandboxedCheckout, paths: readonly string[]): Promise<() => Set<string>> {
  const input = ['.', ...paths].map((path) => `./${path}\0`).join('');
  const { exitCode } = await checkout.run(SET_BACK, { input, seconds: 60, strict: true, isOwn: true });
  const inCheckout = (path: string): Stats | undefined => statsOf(join(checkout.folders.checkout, path));
  const linkedBefore = new Set(paths.filter((path) => isLinked(inCheckout(path))));
  const works = exitCode === 0 && wasRead(statsOf(join(checkout.folders.temp, PROBE)));
  const wasUsed = (path: string): boolean => {
    const stats = inCheckout(path);
    return wasRead(stats) || (isLinked(stats) && !linkedBefore.has(path));
  };
  return () => new Set(paths.filter((path) => !works || wasUsed(path)));
}

const wasRead = (stats?: Stats): boolean => stats !== undefined && stats.atime.getFullYear() > 2000;

/** A hard link, as pnpm makes to a local package, reads nothing and keeps the old content when git replaces the file. */
const isLinked = (stats?: Stats): boolean => stats !== undefined && stats.isFile() && stats.nlink > 1;

function statsOf(path: string): Stats | undefined {
  try {
    return lstatSync(path);
  } catch {
    return undefined;
  }
}
