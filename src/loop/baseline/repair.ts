import { proposeRepair, type RepairTrial } from '../../agents/setup/repair.ts';
import { projectAt } from '../../git/project.ts';
import { FROM_SETTINGS, type Recipe } from '../../goal/state/recipe.ts';
import type { Model } from '../../model/model.ts';
import { type BaselineAttempt, leaveToCi } from '../../proof/checks/baseline.ts';
import { type CheckRunner, inFreshCheckout } from '../../proof/checks/check-runner.ts';
import { lacksPrerequisite, objectionToRepair, recipeFault } from '../../proof/checks/repairs.ts';
import { outOfReach } from '../../proof/setup/failure.ts';
import { recipeFromConventions } from '../../recipe/conventions/index.ts';
import { withSettings } from '../../recipe/from-settings.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { type GoalRun, sinkFor } from '../run.ts';

interface RepairOptions {
  model: Model;
  checkRunner: CheckRunner;
  first: BaselineAttempt;
  attemptIn: (checkout: SandboxedCheckout, checkRunner: CheckRunner) => Promise<BaselineAttempt>;
}

/** A baseline under a recipe that works, if the derived one does not and another is found. */
export async function repairRecipe(run: GoalRun, options: RepairOptions): Promise<BaselineAttempt | undefined> {
  const { state, settings, repository, secrets, host } = run;
  const { model, checkRunner, first, attemptIn } = options;
  const { recipe } = first.plan;
  const { commit, setupFailure } = first.baseline;
  const fault = recipeFault(first);
  const failedEntry = [...recipe.setup, ...recipe.services].find(({ command }) => command === setupFailure?.command);
  if (fault === undefined || failedEntry?.from === FROM_SETTINGS) return undefined;
  const usual = await recipeFromConventions(projectAt(repository, commit, await repository.files(commit)));
  if (settings.setup !== undefined) return withUsualTests(options, usual);

  const trial: RepairTrial<BaselineAttempt> = (proposed) => {
    const runner = { ...checkRunner, recipe: { ...withSettings(settings, proposed), checks: recipe.checks } };
    return inFreshCheckout(runner, commit, async (checkout) => {
      const attempt = await attemptIn(checkout, runner);
      const objection = await objectionToRepair(runner, checkout, first, attempt);
      return objection === undefined ? { works: attempt } : { objection };
    });
  };

  // The conventions cost nothing, so they are tried before any model.
  const commands = ({ setup }: Recipe): string => JSON.stringify(setup.map(({ command }) => command));
  if ((usual.setup.length > 0 || settings.checks) && commands(usual) !== commands(recipe)) {
    host.emit({ type: 'step', text: "The recipe fails, so the conventions' setup is tried" });
    const tried = await trial({ ...recipe, setup: usual.setup });
    if ('works' in tried) return tried.works;
  }

  if (setupFailure && outOfReach(setupFailure)) return undefined;
  host.emit({ type: 'step', text: 'The recipe fails, so a model is asked to repair it' });
  const { signal } = checkRunner.limits;
  const assistant = { model, goal: state.goal, repository, tree: commit, secrets, signal };
  return proposeRepair({ ...assistant, onEvent: sinkFor(run, 'repair') }, recipe, fault, trial);
}

/** A `setup` from the settings may install what the conventions' tests need, and not what CI's do. */
async function withUsualTests(
  { checkRunner, first, attemptIn }: RepairOptions,
  usual: Recipe,
): Promise<BaselineAttempt | undefined> {
  const { recipe } = first.plan;
  const lacking = first.baseline.checks
    .filter((result) => result.kind === 'test' && lacksPrerequisite(result))
    .map(({ command }) => command);
  const added = usual.checks.filter(({ command }) => !recipe.checks.some((check) => check.command === command));
  if (lacking.length === 0 || added.length === 0) return undefined;
  const why = "The settings' `setup` does not install what it needs, so the conventions' tests run in its place.";
  const rest = leaveToCi(recipe, ({ command }) => (lacking.includes(command) ? why : undefined));
  const runner = { ...checkRunner, recipe: { ...rest, checks: [...rest.checks, ...added] } };
  const attempt = await inFreshCheckout(runner, first.baseline.commit, (checkout) => attemptIn(checkout, runner));
  return recipeFault(attempt) === undefined ? attempt : undefined;
}
