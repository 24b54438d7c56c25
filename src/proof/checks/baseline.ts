import { type Check, checkLabel } from '../../contract/check.ts';
import { matcher } from '../../ecosystems/rules.ts';
import { type Baseline, type CheckResult, isPassing, type Plan, resultFor } from '../../goal/proof/evidence.ts';
import { FROM_REPAIR, FROM_SETTINGS, type Recipe } from '../../goal/recipe.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { toolLabel } from '../../sandbox/toolchains/provide.ts';
import { type CheckRunner, rewrittenIn } from './check-runner.ts';
import { isStaleLock, outOfReach } from './machine-faults.ts';
import { type CheckLimits, missingProgram, runChecks } from './run.ts';
import { runSetup, type SetupResult, setupText } from './setup.ts';

const installsOnUse = matcher(({ environment }) => environment?.installsOnUse);

export interface Attempt {
  plan: Plan;
  baseline: Baseline;
}

/**
 * Runs the recipe in a checkout that holds `commit`. The plan is made after `setup`, which may install its programs.
 * Only the trusted commit leaves anything for later checkouts.
 */
export async function attemptBaseline(
  checkRunner: CheckRunner,
  checkout: SandboxedCheckout,
  commit: string,
  makePlan: () => Promise<Plan>,
): Promise<Attempt> {
  const isWorkers = commit !== checkRunner.trusted.commit;
  const first = await runRecipe(checkRunner, checkout, commit, makePlan, isWorkers);
  const plan = isWorkers ? undefined : withoutSideJob(first);
  if (!plan) return first;
  const second = await attemptBaseline({ ...checkRunner, recipe: plan.recipe }, checkout, commit, async () => plan);
  // Jobs share an install, so the others may have needed this one after all.
  const { checks } = second.baseline;
  const ranTests = checks.some((result) => result.kind === 'test' && (isPassing(result) || result.tests?.passed));
  return ranTests && checks.every((result) => result.kind !== 'build' || isPassing(result)) ? second : first;
}

/** The plan without a job whose setup fails, if it has only lints, or has no tests and needs what is out of reach. */
function withoutSideJob({ plan, baseline: { setupFailure } }: Attempt): Plan | undefined {
  // A stale lock file may be what the goal is about.
  if (setupFailure?.stage !== 'setup' || isStaleLock(setupFailure.output)) return undefined;
  const { recipe } = plan;
  const from = recipe.setup.find(({ command }) => command === setupFailure.command)?.from;
  const own = recipe.checks.filter((check) => check.from === from);
  const spared = outOfReach(setupFailure) ? ['lint', 'build'] : ['lint'];
  if (from === FROM_SETTINGS || own.length === 0 || own.some(({ kind }) => !spared.includes(kind))) return undefined;
  const why = `Its setup, \`${setupFailure.command}\`, fails here before any change.`;
  const others = <Part extends { from: string }>(parts: Part[]): Part[] => parts.filter((part) => part.from !== from);
  return {
    ...plan,
    checks: plan.checks.filter(({ command, kind }) => !kind || !own.some((check) => check.command === command)),
    recipe: {
      ...recipe,
      setup: others(recipe.setup),
      services: others(recipe.services),
      checks: others(recipe.checks),
      leftToCi: [...recipe.leftToCi, ...own.map((check) => ({ step: check.command, why, from: check.from }))],
    },
  };
}

async function runRecipe(
  checkRunner: CheckRunner,
  checkout: SandboxedCheckout,
  commit: string,
  makePlan: () => Promise<Plan>,
  isWorkers: boolean,
): Promise<Attempt> {
  const { allowList } = checkRunner.workspace;
  const { setup, services, env, tools } = checkRunner.recipe;
  // What a model has had a hand in must not widen the network.
  const isTrusted = !isWorkers && [...setup, ...services, ...env, ...tools].every(({ from }) => from !== FROM_REPAIR);
  const limits = { ...checkRunner.limits, isTrusted };
  const { recipe, failure, notes } = await setUpWithAvailableTools({ ...checkRunner, limits }, checkout);
  const planned = await makePlan();
  const results = failure
    ? planned.checks.map((check): CheckResult => ({ ...check, outcome: 'not_run', seconds: 0, excerpt: '' }))
    : await runAtBaseline(checkout, planned, recipe, limits);
  const plan = withoutTraps({ ...planned, recipe }, results);
  // Maven downloads, and Go compiles its library, only when a check runs.
  if (!failure && !isWorkers) await checkRunner.workspace.keepCachesOf(checkout);
  const generated = await checkout.workTree.ignoreGenerated();
  const rewritten = [...generated, ...(await rewrittenIn(checkout, checkRunner, commit))];
  const checks = plan.checks.flatMap((check) => {
    const result = resultFor(results, check);
    return result ? [{ ...result, advisory: check.advisory }] : [];
  });
  const hosts = allowList?.followsSetup ? [...allowList.learnt] : undefined;
  return {
    plan,
    baseline: { commit, setup: setupText(recipe), setupFailure: failure, notes, checks, rewritten, hosts },
  };
}

/** Some builds have no step that installs, so what the recipe's own download counts as `setup`'s. */
async function runAtBaseline(
  checkout: SandboxedCheckout,
  plan: Plan,
  recipe: Recipe,
  limits: CheckLimits,
): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const check of plan.checks) {
    const installs = installsOnUse(check.command) && recipe.checks.some(({ command }) => command === check.command);
    results.push(...(await runChecks(checkout, [check], [], { ...limits, isTrusted: limits.isTrusted && installs })));
  }
  return results;
}

/** A tool that cannot be had may serve only a lint. What really needs it fails next, and is judged then. */
async function setUpWithAvailableTools(
  checkRunner: CheckRunner,
  checkout: SandboxedCheckout,
): Promise<SetupResult & { recipe: Recipe }> {
  const { recipe } = checkRunner;
  const result = await runSetup(checkout, checkRunner);
  const { failure } = result;
  const missing = failure?.stage === 'tool' && recipe.tools.find((tool) => toolLabel(tool) === failure.command);
  if (!missing) return { ...result, recipe };
  const [why = ''] = failure.output.split('\n');
  const without = {
    ...recipe,
    tools: recipe.tools.filter((tool) => tool !== missing),
    leftToCi: [
      ...recipe.leftToCi.filter(({ step }) => step !== failure.command),
      { step: failure.command, why, from: missing.from, kind: 'tool' as const },
    ],
  };
  return setUpWithAvailableTools({ ...checkRunner, recipe: without }, checkout);
}

/** A derived check that cannot run here is left to CI, unless it is the main suite, and a lint that is red already only advises. */
function withoutTraps(plan: Plan, results: readonly CheckResult[]): Plan {
  const whyNot = (result: CheckResult): string | undefined => {
    const program = missingProgram(result);
    if (program) return `It needs \`${program}\`, which is not installed.`;
    return result.kind === 'lint' && result.outcome === 'timed_out'
      ? 'It takes longer than `check-minutes`.'
      : undefined;
  };
  const mainSuite = results.find(({ kind }) => kind === 'test');
  const left = new Map(
    results.flatMap((result) => {
      const why = result.kind && result !== mainSuite && whyNot(result);
      return why ? [[checkLabel(result), why]] : [];
    }),
  );
  // Whatever a command was taken for, tests that pass in it must go on passing.
  const isRedLint = (check: Check): boolean =>
    check.kind === 'lint' &&
    results.some(
      (result) =>
        result.command === check.command &&
        result.exitCode !== undefined &&
        !isPassing(result) &&
        !result.tests?.passed,
    );
  const { recipe } = plan;
  const moved = recipe.checks.flatMap(({ command, kind, from }) => {
    const why = left.get(command);
    return why ? [{ step: command, why, from, kind: kind === 'test' ? kind : undefined }] : [];
  });
  return {
    ...plan,
    checks: plan.checks
      .filter((check) => !left.has(checkLabel(check)))
      .map((check) => ({ ...check, advisory: isRedLint(check) ? true : undefined })),
    recipe: {
      ...recipe,
      checks: recipe.checks.filter(({ command }) => !left.has(command)),
      leftToCi: [...recipe.leftToCi, ...moved],
    },
  };
}
