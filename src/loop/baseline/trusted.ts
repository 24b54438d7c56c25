import { branchOf } from '../../goal/state/work.ts';
import type { TrustedCode } from '../../proof/checks/check-runner.ts';
import { withDependenciesOf } from '../../proof/setup/inputs.ts';
import { trustedCommit } from '../check-runner.ts';
import type { GoalRun } from '../run.ts';

/** The code of the goal's branch that no worker had a hand in. A step's base holds other steps, so the whole goal's base counts. */
export async function trustedCodeOf(run: GoalRun, baseTip: string): Promise<TrustedCode> {
  const { state, repository, remote, ci, cancelled } = run;
  const { base, parent, approvedDependencies, adopted } = state.goal;
  const fetch = (name: string): Promise<string | undefined> => remote.fetch(`refs/heads/${name}`, cancelled);
  const tip = parent ? ((await fetch(parent.base)) ?? (await fetch(ci.defaultBranch))) : baseTip;
  if (!tip) throw new Error(`The base branch \`${parent?.base}\` no longer exists.`);
  const commit = await trustedCommit(run, branchOf(state.goal).head, { name: parent?.base ?? base, tip });
  // A writer who sets a goal on a pull request has accepted that pull request's own dependencies.
  const wanted = run.settings['setup-env'].length > 0 && (approvedDependencies?.commit ?? adopted);
  const approved = wanted && (await remote.obtain(wanted));
  if (!approved) return { commit };
  const tree = await withDependenciesOf(repository, commit, approved);
  return { commit, withApproved: await repository.commit(tree, [commit], 'Approved dependencies\n') };
}
