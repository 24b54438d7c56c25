import { openRequests } from '../../goal/state/requests.ts';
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

/** The checkout has no token, so the branches that people name are fetched for it. Returns whether they name any. */
export async function fetchNamedBranches(
  { state: { goal }, remote }: BranchRun,
  signal: AbortSignal,
): Promise<boolean> {
  const asked = [goal.contract, ...goal.steering, ...openRequests(goal)].map(({ text }) => text);
  const words = new Set(
    [...asked, ...(goal.unmergedBranches ?? [])]
      .join('\n')
      .split(/[\s`'"(),;:]+/)
      .map((word) => word.replace(/^origin\/|[.!?]+$/g, '')),
  );
  // The base and the goal's own branch are fetched at moments that the loop chooses.
  for (const own of [goal.base, goal.branch]) words.delete(own);
  const named = (await remote.refs('refs/heads/')).filter((ref) => words.has(ref.slice('refs/heads/'.length)));
  for (const ref of named.slice(0, MOST_NAMED)) await remote.fetch(ref, signal);
  return named.length > 0;
}
