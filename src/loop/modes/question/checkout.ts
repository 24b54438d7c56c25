import { branchOf } from '../../../goal/state/work.ts';
import { setUpWithAvailableTools, setupText, withTrustedHosts } from '../../../proof/checks/setup.ts';
import { makePlan } from '../../../recipe/plan.ts';
import type { WorkerCheckout, WorkerCheckoutOptions } from '../../baseline/worker-checkout.ts';
import { treeWithPatch } from '../../branch/work.ts';
import { recipeOnPaper } from '../../recipe/settle.ts';
import { readSources } from '../../recipe/sources.ts';
import type { GoalRun } from '../../run.ts';

/** A checkout that gets the recipe's `setup`, as far as that works. No check runs, and no recipe is tried or repaired. */
export async function openQuestionCheckout(run: GoalRun, options: WorkerCheckoutOptions): Promise<WorkerCheckout> {
  const { state, settings, host } = run;
  const { commit, search } = options;
  const known = await recipeOnPaper(run, await readSources(run, search.commit, search.base));
  const { tools, env, setup, services } = known;
  const recipe = { tools, env, setup, services, checks: [], leftToCi: [] };
  const checkRunner = { ...options.checkRunner, recipe };
  const { workspace, limits } = checkRunner;
  const checkout = await workspace.openCheckout(branchOf(state.goal).head, state.goal.branch, limits.signal);
  await checkout.workTree.resetTo(await treeWithPatch(run));
  state.apply({
    type: 'baseline_taken',
    plan: await makePlan(undefined, settings, recipe, checkout),
    baseline: { commit, setup: setupText(recipe), notes: [], checks: [], rewritten: [] },
  });

  const setUp = async (): Promise<void> => {
    host.emit({ type: 'step', text: 'Setting up the checkout', opens: true });
    const { failure } = await withTrustedHosts(
      checkRunner,
      () => setUpWithAvailableTools(checkRunner, checkout),
      (result) => result.failure !== undefined,
    );
    if (!failure) return;
    const note = `\`setup\` fails, so some commands may not work. Answer all the same.\n$ ${failure.command}\n${failure.output}`;
    state.apply({ type: 'feedback_added', texts: [note] });
  };
  return { checkRunner, checkout, setUp };
}
