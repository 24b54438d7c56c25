import type { Contract } from '../contract/contract.ts';
import type { Baseline, Plan } from '../goal/evidence.ts';
import { measureBaseline } from '../proof/checks/baseline.ts';
import { type CheckRunner, inFreshCheckout } from '../proof/checks/check-runner.ts';
import { scriptRecipe } from '../proof/checks/setup.ts';
import { type Detected, detect } from '../recipe/detect.ts';
import { makePlan, setupScript } from '../recipe/plan.ts';
import type { Runtime } from './run.ts';

export type CheckRuntime = Pick<Runtime, 'repository' | 'settings' | 'workspace' | 'cancelled'>;

/** A checkRunner that sets checkouts up the way that `commit` needs. */
export async function openCheckRunner(
  { repository, settings, workspace }: CheckRuntime,
  commit: string,
  branch: string,
  signal: AbortSignal,
): Promise<{ checkRunner: CheckRunner; detected: Detected }> {
  const detected = await detect(repository, commit);
  const limits = { seconds: settings['check-minutes'] * 60, signal };
  return {
    detected,
    checkRunner: {
      workspace: await workspace(),
      repository,
      branch,
      recipe: scriptRecipe(setupScript(settings, detected)),
      limits,
    },
  };
}

/** Runs `setup` and the checks on a commit, with no goal and no model. */
export async function measureCommit(
  runtime: CheckRuntime,
  commit: string,
  branch: string,
  contract?: Contract,
): Promise<{ checkRunner: CheckRunner; plan: Plan; baseline: Baseline }> {
  const { checkRunner, detected } = await openCheckRunner(runtime, commit, branch, runtime.cancelled);
  const measured = await inFreshCheckout(checkRunner, commit, (checkout) =>
    measureBaseline(checkRunner, checkout, commit, () => makePlan(contract, runtime.settings, detected, checkout)),
  );
  return { checkRunner, ...measured };
}
