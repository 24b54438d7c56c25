import { redact } from '../../git/redact.ts';
import type { FileChange, Repository } from '../../git/repository.ts';
import { protectionMatcher } from '../../goal/contract/paths.ts';
import { describeLeftOut, type LeftOut } from '../../goal/state/left-out.ts';
import { startedWork } from '../../goal/state/work.ts';
import { listSome } from '../../lib/text/clip.ts';
import type { Secrets } from '../../lib/text/secrets.ts';
import type { Snapshot } from '../../sandbox/tree/work-tree.ts';
import { type BranchRun, treeWithPatch } from './work.ts';

const MOST_PATCHES = 20;
const LONGEST_PATCH = 50_000;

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
  const undone = await changesToProtected(run, snapshot.tree, merging);
  const allowed = await repository.undo(snapshot.tree, undone);
  const masked = await redact(repository, startedWork(state.goal).head, allowed, secrets);
  const leftOut: LeftOut[] = [];
  for (const [index, { path }] of undone.entries()) {
    const diff = index < MOST_PATCHES ? await patchFor(repository, allowed, snapshot.tree, path) : undefined;
    leftOut.push({ path, why: 'it is protected', diff });
  }
  leftOut.push(...masked.paths.map((path) => ({ path, why: 'a secret in it was blanked out' })), ...snapshot.leftOut);
  const notes = [
    undone.length > 0 && `Changes to protected paths were undone: ${listSome(undone.map(({ path }) => path))}.`,
    masked.paths.length > 0 && `A secret was taken out of ${listSome(masked.paths)} before the commit.`,
    ...describeLeftOut(snapshot.leftOut),
  ];
  return { tree: masked.tree, notes: notes.filter((note) => note !== false), leftOut: secrets.masked(leftOut) };
}

/** What this turn did to protected paths. The work before it stays, even if it is in a path that was protected later. */
async function changesToProtected(run: BranchRun, tree: string, merging: string | undefined): Promise<FileChange[]> {
  const { state, repository } = run;
  const { head, plan, merging: earlier } = startedWork(state.goal);
  const isProtected = protectionMatcher(plan.protect);
  // What a merge brought in is not the worker's doing.
  const given =
    merging && merging !== earlier ? (await repository.merge(head, merging)).tree : await treeWithPatch(run);
  return (await repository.changes(given, tree)).filter(({ path }) => isProtected(path));
}

async function patchFor(repository: Repository, from: string, to: string, path: string): Promise<string | undefined> {
  const patch = await repository.bytes(['diff-tree', '-r', '-p', '--binary', from, to, '--', path]);
  return patch.length <= LONGEST_PATCH ? patch.toString() : undefined;
}
