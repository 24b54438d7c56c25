import { proposeRepair, type RepairOptions } from '../../agents/setup/repair.ts';
import { type CheckResult, countTests, describeResult, isPassing, resultFor } from '../../goal/state/checks.ts';
import { FROM_REPAIR, FROM_SETTINGS, type Recipe } from '../../goal/state/recipe.ts';
import { attemptBaseline, type BaselineAttempt } from '../../proof/checks/baseline.ts';
import { type CheckRunner, inFreshCheckout, rewrittenIn } from '../../proof/checks/check-runner.ts';
import { objectionToRepair, recipeFault } from '../../proof/checks/repairs.ts';
import { runSetup, setupText } from '../../proof/checks/setup.ts';
import { outOfReach } from '../../proof/setup/failure.ts';
import { renderCommand } from '../../recipe/ci/commands.ts';
import { isWorkflow } from '../../recipe/ci/index.ts';
import { withSettings } from '../../recipe/from-settings.ts';
import { joinRecipes } from '../../recipe/join.ts';
import { makePlan } from '../../recipe/plan.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { type Observation, observe, testFilesAmong } from './observe.ts';
import type { RecipeRuntime, Sources } from './sources.ts';
import type { CiTrial } from './try-ci.ts';

export type Repairer = Pick<RepairOptions<Recipe>, 'model' | 'onEvent'>;

interface Fault {
  derived: BaselineAttempt;
  fault: string;
  /** What failed when CI's jobs were tried. */
  failures?: string;
}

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
  if (first.baseline.commit !== derived.baseline.commit && recipeFault(derived) && !recipeFault(first))
    return undefined;

  onStep('The tests do not run, so a model is asked to set them up');
  const { project, ci, conventions } = sources;
  const jobs = settings.sandbox ? ci.groups.flat() : [];
  const shown = (path: string): boolean =>
    NOTES.test(path) ||
    (isWorkflow(path) && jobs.some(({ from }) => `.github/workflows/${from}`.startsWith(`${path},`)));
  const shared = Object.fromEntries(recipe.env.map(({ name, value }) => [name, value]));
  const ofCi = jobs.flatMap(({ commands, from }) =>
    commands.map((one) => ({ command: renderCommand(one, shared), from })),
  );
  return inFreshCheckout(checkRunner, commit, (scratch) =>
    proposeRepair({
      ...repairer,
      secrets,
      signal: checkRunner.limits.signal,
      recipe,
      fault: recipeFault(first) ?? fault,
      failures,
      files: project.files.filter(shown).map((path) => ({ path, read: () => project.read(path) })),
      known: [...ofCi, ...conventions.setup, ...conventions.checks],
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
        return inFreshCheckout(runner, commit, (checkout) => replay(runner, checkout, first, ofCi));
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
  const checks = baseline.checks.filter(
    ({ command, metric }) => !metric && recipe.checks.some((own) => own.command === command),
  );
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

async function replay(
  checkRunner: CheckRunner,
  checkout: SandboxedCheckout,
  first: BaselineAttempt,
  ofCi: Recipe['setup'],
): Promise<{ works: Recipe } | { objection: string }> {
  const { repository, recipe, limits } = checkRunner;
  const { commit } = first.baseline;
  const { failure } = await runSetup(checkout, checkRunner);
  if (failure) return { objection: `$ ${failure.command}\n${failure.output}` };
  const files = await repository.files(commit);
  const seen: Observation[] = [];
  for (const { command } of recipe.checks) seen.push(await observe(checkout, files, command, limits));

  const isNew = (check: { command: string }): boolean =>
    !first.plan.recipe.checks.some(({ command }) => command === check.command);
  const hasTests = ({ result, read }: Observation): boolean => read.size > 0 && countTests(result) > 0;
  const checks = recipe.checks.map((check, index) => {
    const [own, ...later] = seen.slice(index);
    if (!isNew(check) || !own) return check;
    return {
      ...check,
      kind: hasTests(own) ? ('test' as const) : later.some(hasTests) ? ('build' as const) : ('lint' as const),
    };
  });
  const results = seen.map(
    ({ result, read }, index): CheckResult => ({
      ...result,
      kind: checks[index]?.kind,
      tests: read.size > 0 ? result.tests : undefined,
    }),
  );
  const red = results.find((result) => isNew(result) && !isPassing(result) && !result.tests?.passed);
  if (red) return { objection: `$ ${red.command}: ${describeResult(red)}\n${red.excerpt}` };
  const rewritten = [
    ...(await checkout.workTree.ignoreGenerated()),
    ...(await rewrittenIn(checkout, checkRunner, commit)),
  ];
  const attempt = {
    plan: { ...first.plan, recipe: { ...recipe, checks } },
    baseline: { commit, setup: setupText(recipe), notes: [], checks: results, rewritten },
  };
  const objection = await objectionToRepair(checkRunner, checkout, first, attempt);
  if (objection !== undefined) return { objection };

  // A command of the model's own may pass over tests, by its options or by the files that it names.
  const authored = checks.filter(({ kind, from }) => kind === 'test' && from === FROM_REPAIR);
  const replaced = first.plan.recipe.checks.filter(
    ({ kind, command }) => kind === 'test' && !checks.some((one) => one.command === command),
  );
  const narrowed = authored.flatMap(({ command }) => {
    const whole = [...ofCi, ...replaced].find((one) => command.startsWith(`${one.command} `));
    return whole ? [`What \`${command.slice(whole.command.length + 1)}\` leaves out of \`${whole.command}\``] : [];
  });
  const suites = seen.filter(hasTests);
  const unread =
    authored.length > 0 ? testFilesAmong(files).filter((path) => !suites.some(({ read }) => read.has(path))) : [];
  const left = [...new Set([...(recipe.testsLeftToCi ?? []), ...(unread.length > 0 ? unread : narrowed)])];
  const isRun = ({ step }: { step: string }): boolean =>
    [...recipe.setup, ...checks].some(({ command }) => command.endsWith(step));
  const { leftToCi } = joinRecipes(recipe, {
    leftToCi: replaced.map(({ command: step, from }) => ({ step, why: 'It does not run here.', from })),
  });
  return {
    works: {
      ...recipe,
      checks,
      leftToCi: leftToCi.filter((entry) => !isRun(entry)),
      testsLeftToCi: left.length > 0 ? left : undefined,
    },
  };
}
