import { proposeRepair, type RepairOptions } from '../../agents/setup/repair.ts';
import { isPassing, resultFor } from '../../goal/state/checks.ts';
import { FROM_SETTINGS, type Recipe } from '../../goal/state/recipe.ts';
import { attemptBaseline, type BaselineAttempt } from '../../proof/checks/baseline.ts';
import { type CheckRunner, inFreshCheckout } from '../../proof/checks/check-runner.ts';
import { recipeFault, recipeResults } from '../../proof/checks/repairs.ts';
import { runSetup } from '../../proof/checks/setup.ts';
import { outOfReach } from '../../proof/setup/failure.ts';
import { renderCommand } from '../../recipe/ci/commands.ts';
import type { CiCommand, CiJob } from '../../recipe/ci/read-job.ts';
import { withSettings } from '../../recipe/from-settings.ts';
import { makePlan } from '../../recipe/plan.ts';
import { replay } from './replay.ts';
import type { RecipeRuntime, Sources } from './sources.ts';
import type { CiTrial } from './try-ci.ts';
import { saysInstall } from './try-job.ts';

export type Repairer = Pick<RepairOptions<Recipe>, 'model' | 'onEvent'>;

interface Fault {
  derived: BaselineAttempt;
  fault: string;
  /** What failed when CI's jobs were tried. */
  failures: string;
}

const MOST_WORKFLOWS = 5;
const NOTES =
  /^(?:\.devcontainer(?:\.json|\/(?:devcontainer\.json|Dockerfile))|\.github\/workflows\/copilot-setup-steps\.ya?ml|(?:\.github\/|docs\/)?(?:contributing|development|agents)\.(?:md|rst))$/i;

/** A recipe that a model proposed and that works, if it finds one. */
export async function repairRecipe(
  runtime: RecipeRuntime,
  sources: Sources,
  { commit, onStep, repairer, ...trial }: CiTrial & { repairer: Repairer },
  { derived, fault, failures }: Fault,
): Promise<Recipe | undefined> {
  const { settings, secrets } = runtime;
  const { recipe } = derived.plan;
  const { setupFailure } = derived.baseline;
  const failed = [...recipe.setup, ...recipe.services].find(({ command }) => command === setupFailure?.command);
  if (settings.setup !== undefined || failed?.from === FROM_SETTINGS) return undefined;
  if (setupFailure?.stage === 'setup' && !failures && outOfReach(setupFailure)) return undefined;
  const checkRunner: CheckRunner = { ...trial.checkRunner, recipe, withholds: 'all' };
  const first = await withoutTheGoal(runtime, checkRunner, commit, derived);
  if (recipeFault(derived) && !recipeFault(first)) return undefined;

  onStep('The tests do not run, so a model is asked to set them up');
  const { project, ci, conventions } = sources;
  const jobs = settings.sandbox ? ci.groups.flat() : [];
  // The likeliest jobs come first.
  const workflows = [...new Set(jobs.map(({ from }) => `.github/workflows/${from.split(',')[0]}`))].filter(project.has);
  const shown = [...workflows.slice(0, MOST_WORKFLOWS), ...project.files.filter((path) => NOTES.test(path))];
  const shared = Object.fromEntries(recipe.env.map(({ name, value }) => [name, value]));
  const rendered = (some: CiJob[], isWanted: (command: CiCommand) => boolean): Recipe['setup'] =>
    some.flatMap(({ commands, from }) =>
      commands.filter(isWanted).map((one) => ({ command: renderCommand(one, shared), from })),
    );
  const ofCi = rendered(jobs, () => true);
  // The repository's own commands get `setup-env` and teach hosts, so a model must not pick a release step as one.
  const installs = rendered(settings.sandbox ? (ci.groups[0] ?? []) : [], saysInstall);
  return inFreshCheckout(checkRunner, commit, (scratch) =>
    proposeRepair({
      ...repairer,
      secrets,
      signal: checkRunner.limits.signal,
      recipe,
      fault: recipeFault(first) ?? fault,
      failures,
      entries: [...new Set(project.files.map((path) => path.replace(/\/.*/s, '/')))],
      hasCi: ci.groups.flat().length > 0,
      files: shown.map((path) => ({ path, read: () => project.read(path) })),
      known: [...installs, ...conventions.setup],
      scratch: { checkout: scratch, seconds: checkRunner.limits.seconds },
      prepare: async (surroundings) =>
        (
          await runSetup(scratch, {
            ...checkRunner,
            recipe: {
              ...surroundings,
              setup: [],
              services: surroundings.services.filter(({ isDatabase }) => isDatabase),
            },
          })
        ).failure?.output,
      trial: (proposed) => {
        onStep("Replaying the model's recipe in a fresh checkout");
        const stated = {
          ...withChecksThatRan(withSettings(settings, proposed), first),
          testsLeftToCi: proposed.testsLeftToCi,
        };
        const runner = { ...checkRunner, recipe: stated, withholds: 'env' as const };
        return inFreshCheckout(runner, commit, (checkout) =>
          replay(runner, checkout, first, { usual: [...ofCi, ...conventions.checks], onStep }),
        );
      },
    }),
  );
}

/** The model must see nothing of the goal, of a worker's code or of the values of `env`, even in an output. */
async function withoutTheGoal(
  { settings }: RecipeRuntime,
  checkRunner: CheckRunner,
  commit: string,
  derived: BaselineAttempt,
): Promise<BaselineAttempt> {
  const { recipe } = checkRunner;
  const { plan, baseline } = derived;
  const checks = recipeResults(derived);
  if (baseline.commit === commit && settings.env.length === 0) return { plan, baseline: { ...baseline, checks } };
  const runner = { ...checkRunner, withholds: 'env' as const };
  return inFreshCheckout(runner, commit, (checkout) =>
    attemptBaseline(runner, checkout, commit, () => makePlan(undefined, settings, recipe, checkout)),
  );
}

function withChecksThatRan(proposed: Recipe, { plan, baseline }: BaselineAttempt): Recipe {
  const isDropped = (check: Recipe['checks'][number]): boolean => {
    const result = resultFor(baseline.checks, check);
    const ran = result !== undefined && (isPassing(result) || Boolean(result.tests?.passed) || check.kind === 'lint');
    return ran && !proposed.checks.some(({ command }) => command === check.command);
  };
  return { ...proposed, checks: [...plan.recipe.checks.filter(isDropped), ...proposed.checks] };
}
