import { branchOf } from '../../goal/state/work.ts';
import { fetchFork } from './fork.ts';
import { mergePushes } from './merge.ts';
import { type BranchRun, fetchBranch, savePatch, treeWithPatch } from './work.ts';

/** Finds the goal's branch and unfinished work as an earlier run, and people since then, left them. */
export async function openBranch(run: BranchRun, baseTip: string, signal: AbortSignal): Promise<void> {
  const { state, remote, repository } = run;
  if (state.goal.fork) await fetchFork(run, state.goal.fork, signal);
  const known = state.goal.work.head;
  if (known === undefined) return state.apply({ type: 'branch_opened', name: await findFreeName(run), head: baseTip });
  const tip = await fetchBranch(run, signal);
  if (await remote.obtain(known, signal)) {
    // A merge that is under way may be of a commit that no branch holds any more.
    const { merging } = branchOf(state.goal);
    if (merging && !(await remote.obtain(merging, signal)))
      await savePatch(run, await treeWithPatch(run), { merging: undefined });
    return mergePushes(run, tip, baseTip);
  }

  const head = tip ?? baseTip;
  const tree = await treeWithPatch(run, head).catch(() => undefined);
  const notes = [
    `The commit ${known.slice(0, 7)} is no longer on the server, so the work goes on from ${head.slice(0, 7)}.`,
    ...(tree ? [] : ["The unfinished work did not apply there; it stays in the state ref's history as `work.patch`."]),
  ];
  const branch = { head, pushed: tip !== undefined, conflicts: [], merging: undefined };
  await savePatch(run, tree ?? (await repository.treeOf(head)), branch, notes);
}

/** Git keeps branches as files, so a branch `goal` rules out `goal/1-fix`, and the other way round. */
export async function findFreeName({ state, remote }: BranchRun, branch = state.goal.branch): Promise<string> {
  const refs = await remote.refs(`refs/heads/${branch.split('/')[0]}`);
  const taken = refs.map((ref) => ref.slice('refs/heads/'.length));
  const stem = taken.some((other) => branch.startsWith(`${other}/`)) ? branch.replaceAll('/', '-') : branch;
  let name = stem;
  for (let suffix = 2; taken.some((other) => `${other}/`.startsWith(`${name}/`)); suffix++) name = `${stem}-${suffix}`;
  return name;
}
