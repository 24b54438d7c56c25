import { proposeRepair, type RepairTrial } from '../../assistants/repairer.ts';
import { projectAt } from '../../git/project.ts';
import type { Recipe } from '../../goal/recipe.ts';
import type { Model } from '../../model/model.ts';
import type { Attempt } from '../../proof/checks/baseline.ts';
import { type CheckRunner, inFreshCheckout } from '../../proof/checks/check-runner.ts';
import { objectionToRepair, recipeFault } from '../../proof/checks/repairs.ts';
import { recipeFromConventions } from '../../recipe/conventions/index.ts';
import { withSettings } from '../../recipe/from-settings.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { type GoalRun, sinkFor } from '../run.ts';

interface RepairOptions {
  model: Model;
  checkRunner: CheckRunner;
  first: Attempt;
  attemptIn: (checkout: SandboxedCheckout, checkRunner: CheckRunner) => Promise<Attempt>;
}

/** A baseline under a recipe that works, if the derived one does not and another is found. The checks stay as they are. */
export async function repairRecipe(run: GoalRun, options: RepairOptions): Promise<Attempt | undefined> {
  const { state, settings, repository, secrets, host } = run;
  const { model, checkRunner, first, attemptIn } = options;
  const { recipe } = first.plan;
  const { commit } = first.baseline;
  const fault = settings.setup === undefined ? recipeFault(first) : undefined;
  if (fault === undefined) return undefined;

  const trial: RepairTrial<Attempt> = (proposed) => {
    const runner = { ...checkRunner, recipe: { ...withSettings(settings, proposed), checks: recipe.checks } };
    return inFreshCheckout(runner, commit, async (checkout) => {
      const attempt = await attemptIn(checkout, runner);
      const objection = await objectionToRepair(runner, checkout, first, attempt);
      return objection === undefined ? { works: attempt } : { objection };
    });
  };

  // The conventions cost nothing, so they are tried before any model.
  const usual = await recipeFromConventions(projectAt(repository, commit, await repository.files(commit)));
  const commands = ({ setup }: Recipe): string => JSON.stringify(setup.map(({ command }) => command));
  if (usual.setup.length > 0 && commands(usual) !== commands(recipe)) {
    host.emit({ type: 'step', text: "The recipe fails, so the conventions' setup is tried" });
    const tried = await trial({ ...recipe, setup: usual.setup });
    if ('works' in tried) return tried.works;
  }

  host.emit({ type: 'step', text: 'The recipe fails, so a model is asked to repair it' });
  const { signal } = checkRunner.limits;
  const assistant = { model, goal: state.goal, repository, tree: commit, secrets, signal };
  return proposeRepair({ ...assistant, onEvent: sinkFor(run, 'repair') }, recipe, fault, trial);
}
