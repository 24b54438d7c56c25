import { measureBaseline } from '../proof/checks/baseline.ts';
import { type CheckRunner, inFreshCheckout } from '../proof/checks/check-runner.ts';
import { detect } from '../recipe/detect.ts';
import { makePlan } from '../recipe/plan.ts';
import type { SandboxedCheckout } from '../sandbox/checkout.ts';
import type { GoalRun } from './run.ts';

/** Takes the baseline in a checkout of `commit`. The first one also fixes the plan. */
export async function takeBaseline(
  { state, settings, repository, host }: GoalRun,
  checkRunner: CheckRunner,
  checkout: SandboxedCheckout,
  commit: string,
): Promise<void> {
  host.emit({ type: 'step', text: `Taking the baseline at ${commit.slice(0, 7)}` });
  const { contract, work } = state.goal;
  const measured = await measureBaseline(
    checkRunner,
    checkout,
    commit,
    async () => work.plan ?? makePlan(contract, settings, await detect(repository, commit), checkout),
  );
  state.apply({ type: 'baseline_taken', ...measured });
}

export function takeBaselineApart(run: GoalRun, checkRunner: CheckRunner, commit: string): Promise<void> {
  return inFreshCheckout(checkRunner, commit, (checkout) => takeBaseline(run, checkRunner, checkout, commit));
}
