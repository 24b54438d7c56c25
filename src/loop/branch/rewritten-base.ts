import type { Repository } from '../../git/repository.ts';
import type { Goal } from '../../goal/state/goal.ts';
import { roundsOf } from '../../goal/state/rounds.ts';
import { branchOf } from '../../goal/state/work.ts';
import { listSome } from '../../lib/text/clip.ts';
import { mergeChange } from './conflicts.ts';
import { type BranchRun, branchWith, treeWithPatch } from './work.ts';

/** The commit of the base that the branch still holds and the base no longer does, if there is one. */
export async function findDroppedCommit(
  repository: Repository,
  goal: Goal,
  head: string,
  baseTip: string,
): Promise<string | undefined> {
  const fork = goal.work.pushed || goal.fork ? goal.forkPoint : head;
  if (!fork || fork === baseTip || !(await repository.has(fork))) return undefined;
  return (await repository.contains(head, fork)) && !(await repository.contains(baseTip, fork)) ? fork : undefined;
}

/**
 * After a force-push to the base, or a change of base, the pull request would bring back what the base dropped. This
 * moves the work onto the base as it is, and returns whether there is a merge to push.
 */
export async function moveOntoRewrittenBase(run: BranchRun, baseTip: string): Promise<boolean> {
  const { state, repository } = run;
  const { base, adopted } = state.goal;
  const { head, pushed, patch, merging, conflicts } = branchOf(state.goal);
  const dropped = await findDroppedCommit(repository, state.goal, head, baseTip);
  // The merge has to be a commit of its own, so other work is pushed first.
  if (!dropped || merging || (pushed && patch && !adopted)) return false;
  const common = await repository.mergeBase(dropped, baseTip);
  const paths = (await repository.changes(common ?? baseTip, dropped)).map(({ path }) => path);
  const fact = `\`${base}\` no longer has the commit ${dropped.slice(0, 7)} that the work stood on${paths.length > 0 ? `, with its changes to ${listSome(paths, 5)}` : ''}.`;
  if (adopted) {
    state.apply({
      type: 'caution_noted',
      text: `${fact} This pull request would bring that back, unless you rebase it.`,
    });
    return false;
  }

  const merged = await mergeChange(repository, dropped, await treeWithPatch(run), baseTip);
  const place = pushed ? { merging: baseTip } : { head: baseTip };
  const branch = await branchWith(run, merged.tree, {
    ...place,
    conflicts: [...new Set([...conflicts, ...merged.conflicts])],
  });
  const note = `${fact} The work was moved onto \`${base}\` as it is now.`;
  // Accepted work has to lose what the base dropped, too.
  const push =
    roundsOf(state.goal).length > 0 ? ({ kind: 'push', parent: dropped, commit: baseTip } as const) : undefined;
  state.apply({ type: 'work_saved', branch, notes: [note], forkPoint: baseTip, push });
  if (pushed)
    state.apply({
      type: 'caution_noted',
      text: `${note} The branch's history still has that commit, so squash when you merge.`,
    });
  return pushed && merged.conflicts.length === 0;
}
