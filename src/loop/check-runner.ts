import type { Contract } from '../goal/contract/contract.ts';
import type { Recipe } from '../goal/state/recipe.ts';
import { attemptBaseline, type BaselineAttempt } from '../proof/checks/baseline.ts';
import { type CheckRunner, inFreshCheckout } from '../proof/checks/check-runner.ts';
import { refuseMachineFault } from '../proof/checks/machine-faults.ts';
import { makePlan } from '../recipe/plan.ts';
import { type Base, type RecipeRuntime, recipeAt } from './baseline/recipe.ts';
import type { Runtime } from './run.ts';

export type CheckRuntime = RecipeRuntime & Pick<Runtime, 'workspace'>;

export async function openCheckRunner(
  { repository, settings, workspace }: CheckRuntime,
  recipe: Recipe,
  { branch, trusted }: Pick<CheckRunner, 'branch' | 'trusted'>,
  signal: AbortSignal,
): Promise<CheckRunner> {
  const limits = { seconds: settings['check-minutes'] * 60, signal };
  return { workspace: await workspace(), repository, branch, recipe, limits, trusted };
}

/** The latest commit of the base that `commit` holds. A base that is a goal's branch has a worker's code, so the default branch stands in. */
export async function trustedCommit(runtime: RecipeRuntime, commit: string, base: Base): Promise<string> {
  const { repository, remote, settings, ci, cancelled } = runtime;
  const isGoalBranch = base.name.startsWith(settings['branch-prefix']) && base.name !== ci.defaultBranch;
  const tip = (isGoalBranch && (await remote.fetch(`refs/heads/${ci.defaultBranch}`, cancelled))) || base.tip;
  return (await repository.mergeBase(tip, commit)) ?? tip;
}

interface CommitToMeasure {
  commit: string;
  base: Base;
  /** The name that the checkout's branch has. */
  branch?: string;
  contract?: Contract;
}

/** Runs the recipe on a commit, with no goal and no model. */
export async function measureCommit(
  runtime: CheckRuntime,
  { commit, base, branch = base.name, contract }: CommitToMeasure,
  onRecipe: (recipe: Recipe) => void = () => {},
): Promise<BaselineAttempt & { checkRunner: CheckRunner }> {
  const recipe = await recipeAt(runtime, commit, base);
  onRecipe(recipe);
  const trusted = { commit: await trustedCommit(runtime, commit, base) };
  const checkRunner = await openCheckRunner(runtime, recipe, { branch, trusted }, runtime.cancelled);
  const attempt = await inFreshCheckout(checkRunner, commit, (checkout) =>
    attemptBaseline(checkRunner, checkout, commit, () => makePlan(contract, runtime.settings, recipe, checkout)),
  );
  await refuseMachineFault(checkRunner, attempt);
  return { ...attempt, checkRunner: { ...checkRunner, recipe: attempt.plan.recipe } };
}
