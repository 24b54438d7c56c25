import type { Remote } from '../../git/remote.ts';
import type { Repository } from '../../git/repository.ts';
import { type BranchState, branchOf } from '../../goal/state/work.ts';
import type { GoalState } from '../../goal/store/goal-state.ts';
import type { Lease } from '../../goal/store/lease.ts';

/** What it takes to work on a goal's branch. */
export interface BranchRun {
  state: GoalState;
  lease: Lease;
  repository: Repository;
  remote: Remote;
}

/** The work on a fork's pull request has no branch on the server. */
export async function fetchBranch({ state, remote }: BranchRun, signal?: AbortSignal): Promise<string | undefined> {
  return state.goal.fork ? undefined : remote.fetch(`refs/heads/${state.goal.branch}`, signal);
}

/** The head, or another commit, with the work that is not committed yet. */
export function treeWithPatch({ state, repository }: BranchRun, commit = branchOf(state.goal).head): Promise<string> {
  const { patch } = state.goal.work;
  return patch ? repository.applyPatch(commit, patch) : repository.treeOf(commit);
}

/** The branch's state once `change` is made and `tree` is its work. */
export async function branchWith(
  { state, repository }: BranchRun,
  tree: string,
  change: Partial<Omit<BranchState, 'patch'>> = {},
): Promise<BranchState> {
  const branch = { ...branchOf(state.goal), ...change };
  const isClean = tree === (await repository.treeOf(branch.head));
  return { ...branch, patch: isClean ? undefined : await repository.writePatch(branch.head, tree) };
}

/** Records `tree` as the unfinished work, for the next save. */
export async function savePatch(
  run: BranchRun,
  tree: string,
  change: Partial<Omit<BranchState, 'patch'>> = {},
  notes: string[] = [],
): Promise<void> {
  run.state.apply({ type: 'work_saved', branch: await branchWith(run, tree, change), notes });
}
