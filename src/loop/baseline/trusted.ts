import { branchOf } from '../../goal/work.ts';
import type { TrustedCode } from '../../proof/checks/check-runner.ts';
import { withNewDependencies } from '../../proof/witness/old-code.ts';
import { trustedCommit } from '../check-runner.ts';
import type { GoalRun } from '../run.ts';

/** The code of the goal's branch that no worker had a hand in. A step's base holds other steps, so the whole goal's base counts. */
export async function trustedCodeOf(run: GoalRun, baseTip: string): Promise<TrustedCode> {
  const { state, repository, remote, ci, cancelled } = run;
  const { base, parent, approvedDependencies } = state.goal;
  const fetch = (name: string): Promise<string | undefined> => remote.fetch(`refs/heads/${name}`, cancelled);
  const tip = parent ? ((await fetch(parent.base)) ?? (await fetch(ci.defaultBranch))) : baseTip;
  if (!tip) throw new Error(`The base branch \`${parent?.base}\` no longer exists.`);
  const commit = await trustedCommit(run, branchOf(state.goal).head, { name: parent?.base ?? base, tip });
  const approved = approvedDependencies && (await remote.obtain(approvedDependencies.commit));
  if (!approved) return { commit };
  const tree = await withNewDependencies(repository, commit, approved);
  return { commit, withApproved: await repository.commit(tree, [commit], 'Approved dependencies\n') };
}
