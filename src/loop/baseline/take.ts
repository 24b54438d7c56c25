import type { Plan } from '../../goal/proof/evidence.ts';
import { pendingTurn } from '../../goal/turn.ts';
import type { Model } from '../../model/model.ts';
import { type Attempt, attemptBaseline } from '../../proof/checks/baseline.ts';
import { type CheckRunner, inFreshCheckout } from '../../proof/checks/check-runner.ts';
import { refuseMachineFault } from '../../proof/checks/machine-faults.ts';
import { makePlan } from '../../recipe/plan.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import type { GoalRun } from '../run.ts';
import { repairRecipe } from './repair.ts';

export interface BaselineOptions {
  checkRunner: CheckRunner;
  commit: string;
  /** A checkout of the commit to use, in place of a fresh one. */
  checkout?: SandboxedCheckout;
  /** The model that may repair a derived recipe, while the goal has no plan. */
  repairer?: Model;
}

/** Takes the baseline. The first one also fixes the plan. Returns whether the recipe had to be repaired. */
export async function takeBaseline(run: GoalRun, options: BaselineOptions): Promise<boolean> {
  const { state, settings, host } = run;
  const { checkRunner, commit, checkout, repairer } = options;
  const { contract, work } = state.goal;
  host.emit({ type: 'step', text: `Taking the baseline at ${commit.slice(0, 7)}`, opens: !pendingTurn(state.goal) });
  const attemptIn = (place: SandboxedCheckout, runner: CheckRunner): Promise<Attempt> => {
    const planned = async (): Promise<Plan> => work.plan ?? makePlan(contract, settings, runner.recipe, place);
    return attemptBaseline(runner, place, commit, planned);
  };

  const first = await (checkout
    ? attemptIn(checkout, checkRunner)
    : inFreshCheckout(checkRunner, commit, (fresh) => attemptIn(fresh, checkRunner)));
  const repaired =
    repairer && !work.plan ? await repairRecipe(run, { model: repairer, checkRunner, first, attemptIn }) : undefined;
  const attempt = repaired ?? first;
  await refuseMachineFault(checkRunner, attempt);
  state.apply({ type: 'baseline_taken', ...attempt });
  return repaired !== undefined;
}
