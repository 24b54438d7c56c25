import type { Repository } from '../../git/repository.ts';
import { protectionMatcher } from '../../goal/contract/paths.ts';
import type { Goal } from '../../goal/state/goal.ts';
import { branchOf } from '../../goal/state/work.ts';
import { Halt } from '../../lib/errors/errors.ts';
import { listSome } from '../../lib/text/clip.ts';
import { findUnresolved, mergeChange, mergeKeepingBoth } from './conflicts.ts';
import { findSettledPaths } from './left-out.ts';
import { findReplacedCommit } from './recreated.ts';
import { findDroppedCommit } from './rewritten-base.ts';
import { type BranchRun, branchWith, savePatch, treeWithPatch } from './work.ts';

/** Moves uncommitted work onto the branch's tip. People's commits are kept, and commits that a person dropped stay dropped. */
export async function mergePushes(run: BranchRun, tip: string | undefined, baseTip?: string): Promise<void> {
  const { state, repository } = run;
  const { head, pushed, merging, conflicts } = branchOf(state.goal);
  if (tip === (pushed ? head : undefined)) return;
  const tree = await treeWithPatch(run);
  if (tip === undefined) {
    const start = baseTip ?? state.goal.forkPoint ?? head;
    const fork = (await repository.mergeBase(start, head)) ?? start;
    // The patch leaves out the pull request's own change, so that it also fits one that takes its place.
    const { adopted } = state.goal;
    const isBetween = adopted && (await repository.has(adopted)) && (await repository.contains(adopted, fork));
    const branch = await branchWith(run, tree, { head: isBetween ? adopted : fork, pushed: false });
    state.apply({ type: 'branch_deleted', branch });
    throw new Halt('branch_deleted', 'Its work is kept as a patch in the state.');
  }
  if (tip === head) return savePatch(run, tree, { pushed: true });

  const replaced = await findReplacedCommit(run, tip);
  const merged = await mergeChange(repository, replaced ?? head, tree, tip);
  const sequel = replaced
    ? ', which replaces the change that the pull request had before. The work so far was applied to it again'
    : '; the work goes on from there';
  const note = (await repository.contains(tip, head))
    ? `Merged commits that were pushed to the branch, up to ${tip.slice(0, 7)}.`
    : `The branch was force-pushed to ${tip.slice(0, 7)}${sequel}.`;
  const isMerged = merging !== undefined && (await repository.contains(tip, merging));
  const all = [...new Set([...conflicts, ...merged.conflicts])];
  const branch = { head: tip, pushed: true, merging: isMerged ? undefined : merging, conflicts: all };
  state.apply({
    type: 'work_saved',
    branch: await branchWith(run, merged.tree, branch),
    notes: [note + conflictsNote(merged.conflicts)],
    ...(replaced ? { adopted: tip } : { push: { kind: 'push', parent: head, commit: tip } }),
  });
  const paths = await findSettledPaths(repository, state.goal.leftOut, head, tip);
  if (paths.length > 0) state.apply({ type: 'left_out_settled', paths });
}

/** Merges the base into the unfinished work if the two conflict, for the worker to resolve. */
export async function mergeBaseIfConflicting(run: BranchRun, baseTip: string): Promise<void> {
  const { goal } = run.state;
  const { head, pushed, conflicts } = branchOf(goal);
  if (!pushed || conflicts.length > 0 || (await findDroppedCommit(run.repository, goal, head, baseTip))) return;
  if (await conflictsWithBase(run.repository, goal, head, baseTip)) await mergeBase(run, baseTip);
}

/** A conflict in a protected path is a person's to resolve, since the worker's changes there are undone. */
export async function conflictsWithBase(
  repository: Repository,
  { work: { plan } }: Goal,
  head: string,
  baseTip: string,
): Promise<boolean> {
  if (!plan || [baseTip, undefined].includes(await repository.mergeBase(head, baseTip))) return false;
  const { conflicts } = await repository.merge(head, baseTip);
  return conflicts.length > 0 && !conflicts.some(protectionMatcher(plan.protect));
}

/** Brings the base into the unfinished work. A branch that was never pushed simply starts from there instead. */
export async function mergeBase(run: BranchRun, baseTip: string): Promise<void> {
  const { state, repository } = run;
  const { head, pushed, merging } = branchOf(state.goal);
  if (merging || (await repository.mergeBase(head, baseTip)) === baseTip) return;
  const ours = await repository.commit(await treeWithPatch(run), [head], 'Merge\n');
  const { tree, conflicts } = await mergeKeepingBoth(repository, ours, baseTip);
  const note = `Merged \`${state.goal.base}\` at ${baseTip.slice(0, 7)}.`;
  await savePatch(run, tree, { conflicts, ...(pushed ? { merging: baseTip } : { head: baseTip }) }, [
    note + conflictsNote(conflicts),
  ]);
}

function conflictsNote(paths: readonly string[]): string {
  return paths.length > 0 ? ` Both sides changed ${listSome(paths)}, which the worker has to resolve.` : '';
}

/** Forgets the conflicts whose markers are gone from the work. */
export async function dropResolvedConflicts(run: BranchRun): Promise<void> {
  const { conflicts: before } = branchOf(run.state.goal);
  if (before.length === 0) return;
  const tree = await treeWithPatch(run);
  await savePatch(run, tree, { conflicts: await findUnresolved(run.repository, tree, before) });
}
