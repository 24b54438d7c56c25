import { mergePushes } from './merge.ts';
import { type BranchRun, fetchBranch, savePatch, workTree } from './work.ts';

/** Finds the goal's branch and unfinished work as an earlier run, and people since then, left them. */
export async function openBranch(run: BranchRun, baseTip: string, signal: AbortSignal): Promise<void> {
  const { state, remote, repository } = run;
  const known = state.goal.work.head;
  if (known === undefined) return state.apply({ type: 'branch_opened', name: await freeName(run), head: baseTip });
  const tip = await fetchBranch(run, signal);
  if (await remote.obtain(known, signal)) return mergePushes(run, tip, baseTip);

  const head = tip ?? baseTip;
  const tree = await workTree(run, head).catch(() => undefined);
  const notes = [
    `The commit ${known.slice(0, 7)} is no longer on the server, so the work goes on from ${head.slice(0, 7)}.`,
    ...(tree ? [] : ["The unfinished work did not apply there; it stays in the state ref's history as `work.patch`."]),
  ];
  const branch = { head, pushed: tip !== undefined, conflicts: [], merging: undefined };
  await savePatch(run, tree ?? (await repository.treeOf(head)), branch, notes);
}

async function freeName({ state, remote }: BranchRun): Promise<string> {
  const { branch } = state.goal;
  const taken = await remote.refs(`refs/heads/${branch}`);
  let name = branch;
  for (let suffix = 2; taken.includes(`refs/heads/${name}`); suffix++) name = `${branch}-${suffix}`;
  return name;
}
