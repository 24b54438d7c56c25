import type { Contract } from '../goal/contract/contract.ts';
import { EMPTY_RECIPE, type Recipe } from '../goal/state/recipe.ts';
import { clip } from '../lib/text/clip.ts';
import { attemptBaseline, type BaselineAttempt } from '../proof/checks/baseline.ts';
import { type CheckRunner, inFreshCheckout } from '../proof/checks/check-runner.ts';
import { refuseMachineFault } from '../proof/checks/machine-faults.ts';
import { makePlan } from '../recipe/plan.ts';
import { type RecipeSearch, settleRecipe } from './recipe/settle.ts';
import type { Base, RecipeRuntime } from './recipe/sources.ts';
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

export interface MeasureOptions extends Partial<Pick<RecipeSearch, 'onStep' | 'repairer' | 'isAfresh' | 'keeps'>> {
  /** Is given each recipe before it runs. */
  onRecipe?: (recipe: Recipe) => void;
}

/** Finds the recipe and runs it on a commit, with no goal. */
export async function measureCommit(
  runtime: CheckRuntime,
  { commit, base, branch = base.name, contract }: CommitToMeasure,
  options: MeasureOptions = {},
): Promise<BaselineAttempt & { checkRunner: CheckRunner }> {
  const { settings, cancelled } = runtime;
  const trusted = { commit: await trustedCommit(runtime, commit, base) };
  const checkRunner = await openCheckRunner(runtime, EMPTY_RECIPE, { branch, trusted }, cancelled);
  const attempt = await settleRecipe(runtime, {
    onStep: () => {},
    ...options,
    checkRunner,
    commit: trusted.commit,
    base,
    attempt: (recipe) => {
      options.onRecipe?.(recipe);
      const onCommand = (command: string): void =>
        options.onStep?.(`Running \`${clip(command.replaceAll('\n', '; '), 200)}\``);
      const runner = { ...checkRunner, recipe, limits: { ...checkRunner.limits, onCommand } };
      return inFreshCheckout(runner, commit, (checkout) =>
        attemptBaseline(runner, checkout, commit, () => makePlan(contract, settings, recipe, checkout)),
      );
    },
  });
  const settled = { ...checkRunner, recipe: attempt.plan.recipe };
  await refuseMachineFault(settled, attempt);
  return { ...attempt, checkRunner: settled };
}
