import { type Check, checkLabel } from '../../goal/contract/check.ts';
import { type Baseline, type CheckPlan, type CheckResult, isPassing, resultFor } from '../../goal/state/checks.ts';
import { FROM_REPAIR, type Recipe } from '../../goal/state/recipe.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import type { FailedSetup } from '../setup/failure.ts';
import { lacksSubmodule } from '../setup/fetches.ts';
import { type CheckRunner, rewrittenIn } from './check-runner.ts';
import { missingProgram } from './run.ts';
import { type SetupResult, setUpWithAvailableTools, setupSeconds, setupText, withTrustedHosts } from './setup.ts';
import { type Load, tryChecksUnder } from './under-load.ts';

export interface BaselineAttempt {
  plan: CheckPlan;
  baseline: Baseline & { setupFailure?: FailedSetup };
  /** The trusted commit's `setup` could not clone a submodule that CI has. */
  lacksSubmodule?: boolean;
}

/** The trusted commit's `setup` and checks have passed in a checkout, while CI's steps were being tried. */
export interface TriedRecipe {
  checkout: SandboxedCheckout;
  recipe: Recipe;
  results: CheckResult[];
  notes: string[];
  hosts: string[];
  setupSeconds: number;
}

/**
 * Runs the recipe in a checkout that holds `commit`. The plan is made after `setup`, which may install its programs.
 * Only the trusted commit leaves anything for later checkouts. What was `tried` in this checkout is not repeated.
 */
export async function attemptBaseline(
  checkRunner: CheckRunner,
  checkout: SandboxedCheckout,
  commit: string,
  makePlan: () => Promise<CheckPlan>,
  { load, tried }: { load?: Load; tried?: TriedRecipe } = {},
): Promise<BaselineAttempt> {
  const isWorkersCode = !(await holdsTrustedCode(checkRunner, checkout, commit));
  const { workspace } = checkRunner;
  const { allowList } = workspace;
  // What a model has had a hand in must not widen the network.
  const isTrusted = !isWorkersCode && !isRepaired(checkRunner.recipe);
  if (isTrusted) allowList?.learntFrom.add(commit);
  for (const host of tried?.hosts ?? []) allowList?.learnt.add(host);
  if (tried) setupSeconds.set(checkout, tried.setupSeconds);
  const runner = { ...checkRunner, limits: { ...checkRunner.limits, isTrusted } };
  const { recipe, failure, notes, planned, results } = await withTrustedHosts(checkRunner, async (isRetry) => {
    if (isRetry) await resetForRetry(checkout, checkRunner, commit);
    return runSetupAndOwnChecks(runner, checkout, makePlan, { load, tried });
  });
  // No check has run, so a repair of `setup` has yet to learn what the checks reach.
  if (failure && isTrusted) allowList?.learntFrom.delete(commit);
  // Maven downloads, and Go compiles its library, only when a check runs. A repair could leave code there for `setup-env`.
  const mayKeep = isTrusted || (!isWorkersCode && Object.keys(checkout.setupEnv).length === 0);
  if (!failure && mayKeep) await workspace.keepCachesOf(checkout);
  // Anyone may have written the goal's own checks, so they come last and teach no host.
  const others = planned.checks.slice(results.length);
  const notRun = (check: Check): CheckResult => ({ ...check, outcome: 'not_run', seconds: 0, excerpt: '' });
  results.push(...(failure ? others.map(notRun) : await tryChecksUnder(load, checkRunner, checkout, others)));
  const plan = relaxUnusableChecks({ ...planned, recipe }, results);
  const generated = await checkout.workTree.ignoreGenerated();
  const rewritten = [...generated, ...(await rewrittenIn(checkout, checkRunner, commit))];
  const checks = plan.checks.flatMap((check) => {
    const result = resultFor(results, check);
    return result ? [{ ...result, advisory: check.advisory }] : [];
  });
  const hosts = allowList?.followsSetup ? [...allowList.learnt] : undefined;
  const hasTriedSubmodules = !failure || failure.stage === 'setup';
  return {
    plan,
    baseline: { commit, setup: setupText(recipe), setupFailure: failure, notes, checks, rewritten, hosts },
    lacksSubmodule: !isWorkersCode && hasTriedSubmodules && (await lacksSubmodule(checkout, checkRunner)),
  };
}

/** The checkout may have been opened at the branch's head, whose changes the work has since undone. */
async function holdsTrustedCode(
  { repository, trusted }: CheckRunner,
  { head }: SandboxedCheckout,
  commit: string,
): Promise<boolean> {
  if (commit !== trusted.commit || !head) return false;
  return head.commit === commit || (await repository.changes(commit, head.commit)).length === 0;
}

/** Runs `setup`, and the plan's checks as far as they are the recipe's. */
async function runSetupAndOwnChecks(
  checkRunner: CheckRunner,
  checkout: SandboxedCheckout,
  makePlan: () => Promise<CheckPlan>,
  { load, tried }: { load?: Load; tried?: TriedRecipe },
): Promise<SetupResult & { recipe: Recipe; planned: CheckPlan; results: CheckResult[] }> {
  if (tried) {
    const planned = await makePlan();
    const results = tried.results.map((result, index) => ({ ...result, kind: planned.checks[index]?.kind }));
    return { recipe: checkRunner.recipe, notes: tried.notes, planned, results };
  }
  const setup = await setUpWithAvailableTools(checkRunner, checkout);
  const planned = await makePlan();
  const end = planned.checks.findIndex(
    (check) => !setup.recipe.checks.some(({ command }) => command === check.command),
  );
  const own = setup.failure ? [] : planned.checks.slice(0, end < 0 ? undefined : end);
  return { ...setup, planned, results: await tryChecksUnder(load, checkRunner, checkout, own) };
}

export function isRepaired({ tools, env, setup, services, checks }: Recipe): boolean {
  return [...tools, ...env, ...setup, ...services, ...checks].some(({ from }) => from === FROM_REPAIR);
}

/** A `setup` may fail on what it left the first time. What `setup-env` installed cannot be had again here, so it stays. */
async function resetForRetry(checkout: SandboxedCheckout, { limits }: CheckRunner, commit: string): Promise<void> {
  await checkout.services.define([]);
  if (Object.keys(checkout.setupEnv).length === 0) await checkout.run('git clean -ffdxq', limits);
  await checkout.workTree.resetTo(commit);
}

/** A derived check that cannot run here is left to CI, unless it is the main suite, and a lint that is red already only advises. */
function relaxUnusableChecks(plan: CheckPlan, results: readonly CheckResult[]): CheckPlan {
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
  const red = results.filter((result) => result.exitCode !== undefined && !isPassing(result) && !result.tests?.passed);
  const isRedLint = (check: Check): boolean =>
    check.kind === 'lint' && red.some(({ command }) => command === check.command);
  return {
    ...plan,
    checks: plan.checks
      .filter((check) => !left.has(checkLabel(check)))
      .map((check) => ({
        ...check,
        advisory: isRedLint(check) ? true : undefined,
        without: resultFor(results, check)?.without,
      })),
    recipe: leaveToCi(plan.recipe, ({ command }) => left.get(command)),
  };
}

/** The recipe without the checks for which `whyNot` gives a reason. */
function leaveToCi(recipe: Recipe, whyNot: (check: Recipe['checks'][number]) => string | undefined): Recipe {
  const leftToCi = [...recipe.leftToCi];
  for (const check of recipe.checks) {
    const why = whyNot(check);
    if (why)
      leftToCi.push({ step: check.command, why, from: check.from, kind: check.kind === 'test' ? 'test' : undefined });
  }
  return { ...recipe, checks: recipe.checks.filter((check) => !whyNot(check)), leftToCi };
}
