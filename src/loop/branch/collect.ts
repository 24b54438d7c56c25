import { isUtf8 } from 'node:buffer';
import { findNewLfsContent } from '../../git/lfs.ts';
import { redact } from '../../git/redact.ts';
import type { FileChange, Repository } from '../../git/repository.ts';
import { protectionMatcher } from '../../goal/contract/paths.ts';
import { describeLeftOut, type LeftOut, LONGEST_PATCH } from '../../goal/state/left-out.ts';
import { startedWork } from '../../goal/state/work.ts';
import { listSome } from '../../lib/text/clip.ts';
import type { Secrets } from '../../lib/text/secrets.ts';
import type { Snapshot } from '../../sandbox/tree/work-tree.ts';
import { type BranchRun, treeWithPatch } from './work.ts';

const MOST_PATCHES = 20;
const NO_PATCH = `it is protected, and a turn's patch takes at most ${MOST_PATCHES} files of ${LONGEST_PATCH / 1000} KB each`;
const IN_LFS = 'it belongs in Git LFS, to which Goalkeeper does not upload';

export interface CollectedWork {
  tree: string;
  /** What was taken out, for the worker and the turn's report. */
  notes: string[];
  /** What the worker did that is not in the tree. */
  leftOut: LeftOut[];
}

/** The tree of the worker's checkout, less what may not be committed. */
export async function collectWork(
  run: BranchRun & { secrets: Secrets },
  snapshot: Snapshot,
  merging = startedWork(run.state.goal).merging,
): Promise<CollectedWork> {
  const { repository, state, secrets } = run;
  const { head, plan, merging: earlier } = startedWork(state.goal);
  // Only this turn's changes are judged, and what a merge brought in is not the worker's doing.
  const given =
    merging && merging !== earlier ? (await repository.merge(head, merging)).tree : await treeWithPatch(run);
  const changes = await repository.changes(given, snapshot.tree);
  const isProtected = protectionMatcher(plan.protect);
  const { undone = [], others = [] } = Object.groupBy(changes, ({ path }) => (isProtected(path) ? 'undone' : 'others'));
  const allowed = await repository.undo(snapshot.tree, undone);
  const forLfs = new Set<FileChange>();
  // The two trees have other attributes if a change to those was undone.
  for (const tree of new Set([snapshot.tree, allowed]))
    for (const change of await findNewLfsContent(repository, tree, others, [given, head, merging ?? head]))
      forLfs.add(change);
  const masked = await redact(repository, head, await repository.undo(allowed, [...forLfs]), secrets);
  const refused = [...snapshot.leftOut, ...[...forLfs].map(({ path }) => ({ path, why: IN_LFS }))];
  const leftOut: LeftOut[] = [];
  // A secret cannot be found in a binary patch, so it is taken out of the files first.
  const wanted = await redact(repository, allowed, snapshot.tree, secrets);
  for (const [index, { path }] of undone.entries()) {
    const diff = index < MOST_PATCHES ? await patchFor(repository, allowed, wanted.tree, path) : undefined;
    leftOut.push({ path, why: diff === undefined ? NO_PATCH : 'it is protected', diff });
  }
  leftOut.push(...masked.paths.map((path) => ({ path, why: 'a secret in it was blanked out' })), ...refused);
  const notes = [
    undone.length > 0 && `Changes to protected paths were undone: ${listSome(undone.map(({ path }) => path))}.`,
    masked.paths.length > 0 && `A secret was taken out of ${listSome(masked.paths)} before the commit.`,
    ...describeLeftOut(refused),
  ];
  return { tree: masked.tree, notes: notes.filter((note) => note !== false), leftOut: secrets.masked(leftOut) };
}

async function patchFor(repository: Repository, from: string, to: string, path: string): Promise<string | undefined> {
  const args = ['diff-tree', '-r', '-p', '--binary', from, to, '--', path];
  let patch = await repository.bytes(args);
  // The state keeps a patch as text. Git writes a binary one in ASCII, so no byte of another encoding is lost.
  if (!isUtf8(patch)) patch = await repository.bytes(['-c', 'diff.default.binary=true', ...args]);
  return patch.length <= LONGEST_PATCH ? patch.toString() : undefined;
}
