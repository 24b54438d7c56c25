import { branchOf } from '../../goal/state/work.ts';
import { Halt } from '../../lib/errors/errors.ts';
import type { TrustedCode } from '../../proof/checks/check-runner.ts';
import { withDependenciesOf } from '../../proof/setup/inputs.ts';
import { trustedCommit } from '../check-runner.ts';
import type { Base } from '../recipe/sources.ts';
import type { GoalRun } from '../run.ts';

/** The code of the goal's branch that no worker had a hand in. A step's base holds other steps, so the whole goal's base counts. */
export async function trustedCodeOf(run: GoalRun, baseTip: string): Promise<TrustedCode> {
  const { state, repository, remote } = run;
  const { base, parent, approvedDependencies, adopted } = state.goal;
  const branch = parent ? await presentBranch(run, parent.base) : { name: base, tip: baseTip };
  const commit = await trustedCommit(run, branchOf(state.goal).head, branch);
  // A writer who sets a goal on a pull request has accepted that pull request's own dependencies.
  const wanted = run.settings['setup-env'].length > 0 && (approvedDependencies?.commit ?? adopted);
  const approved = wanted && (await remote.obtain(wanted));
  if (!approved) return { commit };
  const tree = await withDependenciesOf(repository, commit, approved);
  return { commit, withApproved: await repository.commit(tree, [commit], 'Approved dependencies\n') };
}

/** People may rename or delete a branch while a job runs, the default branch too. */
async function presentBranch({ host, remote, ci, cancelled }: GoalRun, known: string): Promise<Base> {
  for (const old of [known, ci.defaultBranch]) {
    const name = (await host.newNameOf(old)) ?? old;
    const tip = await remote.fetch(`refs/heads/${name}`, cancelled);
    if (tip) return { name, tip };
  }
  throw new Halt('invalid_settings', `The base branch \`${known}\` no longer exists.`);
}
