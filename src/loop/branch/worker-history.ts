import { askedOf, mentionsMerge } from '../../goal/state/requests.ts';
import type { WorkerCommit } from '../../goal/state/turn.ts';
import { type BranchState, branchOf } from '../../goal/state/work.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import type { BranchRun } from './work.ts';

const MOST_NAMED = 5;

/** What the worker did with git during a turn. */
export interface WorkerHistory {
  commits: WorkerCommit[];
  staged: string[];
  merge?: { name: string; branch: Pick<BranchState, 'merging' | 'conflicts'> };
}

/** The worker can forge its history, so a merge counts only if its commit is on a fetched branch and new to the goal's. */
export async function readWorkerHistory(run: BranchRun, checkout: SandboxedCheckout): Promise<WorkerHistory> {
  const { state, repository, remote } = run;
  const { head, merging, conflicts } = branchOf(state.goal);
  const others = [...remote.branches].filter(([name]) => name !== state.goal.branch);
  const { commits, staged, forks } = await checkout.historySince(
    head,
    others.map(([, tip]) => tip),
  );

  let merged: { name: string; commit: string } | undefined;
  for (const [index, [name, tip]] of others.entries()) {
    const commit = forks[index];
    if (!commit || !(await repository.has(commit))) continue;
    const earlier = merged?.commit ?? merging;
    const isNew =
      !(await repository.contains(head, commit)) &&
      commit !== earlier &&
      (!earlier || (await repository.contains(commit, earlier)));
    if (isNew && (await repository.contains(tip, commit))) merged = { name, commit };
  }
  if (!merged) return { commits, staged };
  const more = (await repository.merge(head, merged.commit)).conflicts;
  const branch = { merging: merged.commit, conflicts: [...new Set([...conflicts, ...more])] };
  return { commits, staged, merge: { name: merged.name, branch } };
}

/** The checkout has no token, so the branches that people ask to merge are fetched for it. */
export async function fetchNamedBranches({ state, remote }: BranchRun, signal: AbortSignal): Promise<void> {
  const { unmergedBranches = [] } = state.goal;
  if (!mentionsMerge(state.goal) && unmergedBranches.length === 0) return;
  const words = new Set(
    [askedOf(state.goal), ...state.goal.feedback, ...unmergedBranches]
      .join('\n')
      .split(/[\s`'"(),;:]+/)
      .map((word) => word.replace(/^origin\/|[.!?]+$/g, '')),
  );
  const named = (await remote.refs('refs/heads/')).filter((ref) => words.has(ref.slice('refs/heads/'.length)));
  for (const ref of named.slice(0, MOST_NAMED)) await remote.fetch(ref, signal);
}
