import { isPassing, resultFor } from '../../goal/state/checks.ts';
import { partsOf } from '../../goal/state/rounds.ts';
import type { GoalAndTask } from '../../goal/state/task.ts';
import { cleanRoomTrial } from '../../proof/candidate.ts';
import { isTestFile } from '../../proof/file-kinds.ts';
import { baselineFrom } from '../../proof/prove.ts';
import { trialKey } from '../../proof/trials/trials.ts';
import { makeAcceptedCommit } from '../branch/accepted.ts';
import type { GoalRun, Runtime } from '../run.ts';

type Git = Pick<Runtime, 'repository' | 'remote'>;

/** The commit that the present round is judged against. A part starts from the part before, and the whole from before them all. */
export function roundStart(git: Git, { goal, task }: GoalAndTask, fork: string): Promise<string> {
  const accepted = goal.accepted?.filter((entry) => task.part || entry.kind === 'push' || !entry.isPart);
  // Where two versions of a test conflict, the newer binds here, and the older through `alsoAccepted`. The base's side
  // is taken whole, or its tests would fail here for want of its code, and pass for witnesses of the round.
  return makeAcceptedCommit(
    git,
    { accepted, adopted: goal.adopted, fork },
    { takesPush: isTestFile, takesBase: () => true },
  );
}

/** The commits with accepted tests that the round's start may lack. */
export async function alsoAccepted(git: Git, { goal, task }: GoalAndTask): Promise<string[]> {
  const { accepted, adopted, forkPoint: fork, work } = goal;
  if (!fork) return [];
  const commits = [await makeAcceptedCommit(git, { accepted, adopted, fork })];
  for (const { base } of task.part ? [] : partsOf(goal))
    if (base && (await git.remote.obtain(base))) commits.push(base);
  return [...new Set(commits)].filter((commit) => commit !== work.baseline?.commit);
}

/** The key under which the goal keeps a commit's run in the clean room. */
export async function cleanRoomKey({ state, repository }: GoalRun, commit: string): Promise<string | undefined> {
  const { plan } = state.goal.work;
  return plan && trialKey(cleanRoomTrial(await repository.treeOf(commit), plan), plan.recipe);
}

/** Makes an accepted commit's kept run of the checks the baseline. Returns whether there was such a run. */
export async function reuseAsBaseline(run: GoalRun, commit: string): Promise<boolean> {
  const { runs, work } = run.state.goal;
  const found = runs[(await cleanRoomKey(run, commit)) ?? ''];
  if (work.kind !== 'started' || !found || found.setupFailure) return false;
  // A lint that was red binds from the round that made it pass.
  const checks = work.plan.checks.map((check) => {
    const result = resultFor(found.checks, check);
    return result && isPassing(result) ? { ...check, advisory: undefined } : check;
  });
  const { notes, hosts } = work.baseline;
  const baseline = { ...baselineFrom(commit, found, work), notes, hosts };
  run.state.apply({ type: 'baseline_taken', plan: { ...work.plan, checks }, baseline });
  return true;
}
