import type { Edit, FileChange, Repository } from '../../../git/repository.ts';
import type { Check } from '../../../goal/contract/check.ts';
import type { Candidate } from '../../candidate.ts';
import { isLockFile } from '../../file-kinds.ts';
import { inlineTestRestorer, isManifest, restoreManifest } from '../../manifests.ts';
import { ScriptGraph } from '../../originals/command-closure.ts';
import { originalsOf } from '../../originals/originals.ts';

const isDependency = ({ path }: FileChange): boolean => isManifest(path) || isLockFile(path);

/** The baseline's tree with the commit's manifests and lock files, but with its own test settings. */
export async function withNewDependencies(repository: Repository, baseline: string, commit: string): Promise<string> {
  const edits: Edit[] = [];
  for (const { path, rawPath, after } of (await repository.changes(baseline, commit)).filter(isDependency)) {
    const old = (await repository.read(baseline, path)) ?? '';
    const now = (await repository.read(commit, path)) ?? '';
    const id = after && isManifest(path) ? await repository.writeBlob(restoreManifest(path, old, now)) : after?.id;
    edits.push({ rawPath, entry: after && id ? { ...after, id } : undefined });
  }
  return repository.edit(baseline, edits);
}

/** The new scripts that a check runs. They are the worker's test: taken away, it would fail whatever the code does. */
export async function newScriptsOf(candidate: Candidate, { command }: Check): Promise<string[]> {
  const { repository, commit } = candidate;
  const { files } = await new ScriptGraph(repository, commit, await repository.files(commit)).closure(command);
  return (await candidate.changes()).filter(({ path, before }) => !before && files.has(path)).map(({ path }) => path);
}

/** The edits that take the work out of a commit, and leave its tests and `scripts` in. */
export async function editsToOldCode(
  candidate: Candidate,
  scripts: readonly string[],
): Promise<{ code: Edit[]; dependencies: Edit[] }> {
  const { restore } = await originalsOf(candidate);
  const work = restore.source.filter(({ path }) => !scripts.includes(path));
  const undo = async (changes: readonly FileChange[]): Promise<Edit[]> =>
    (await Promise.all(changes.map((change) => undoCode(candidate, change)))).flat();
  return {
    code: await undo(work.filter((change) => !isDependency(change))),
    dependencies: await undo(work.filter(isDependency)),
  };
}

async function undoCode({ repository, baseline, commit }: Candidate, change: FileChange): Promise<Edit[]> {
  const { path, rawPath, before, after } = change;
  const restoreTests = inlineTestRestorer(path);
  if (!before || !after || !restoreTests) return [{ rawPath, entry: before }];
  const [old = '', now = ''] = await Promise.all([
    repository.read(baseline.commit, path),
    repository.read(commit, path),
  ]);
  return [{ rawPath, entry: { ...before, id: await repository.writeBlob(restoreTests(now, old)) } }];
}
