import { FROM_REPAIR, type Recipe } from '../../goal/state/recipe.ts';
import { type CheckRunner, inFreshCheckout } from '../checks/check-runner.ts';
import { runChecks } from '../checks/run.ts';
import { setUpWithAvailableTools } from './attempt.ts';

/**
 * Does `work` with the hosts that the trusted commit needs. Most code needs only the registries, so the recipe runs on
 * that commit only once a host is refused and the result `mayLackHost`. If it reaches that host, `work` is done again.
 */
export async function withTrustedHosts<Result>(
  checkRunner: CheckRunner,
  work: (isRetry: boolean) => Promise<Result>,
  mayLackHost: (result: Result) => boolean = () => true,
): Promise<Result> {
  const { workspace, trusted } = checkRunner;
  const { allowList } = workspace;
  if (!allowList?.followsSetup) return work(false);
  await workspace.allowSourcesOf(trusted.commit);
  if (allowList.learntFrom.has(trusted.commit)) return work(false);

  using refusals = allowList.watchRefusals();
  const result = await work(false);
  const refused = [...refusals.hosts];
  if (refused.length === 0 || !mayLackHost(result)) return result;
  await learnHosts(checkRunner);
  if (!refused.some((host) => allowList.learnt.has(host))) return result;
  refusals.hosts.clear();
  return await work(true);
}

/** Runs the recipe on the trusted commit, in a checkout of its own. */
async function learnHosts(checkRunner: CheckRunner): Promise<void> {
  const { workspace, trusted } = checkRunner;
  workspace.allowList?.learntFrom.add(trusted.commit);
  const recipe = withoutRepairs(checkRunner.recipe);
  const limits = { ...checkRunner.limits, isTrusted: true };
  await inFreshCheckout(checkRunner, trusted.commit, async (checkout) => {
    const { failure } = await setUpWithAvailableTools({ ...checkRunner, recipe, limits }, checkout);
    // Where `setup` needs a repair, a check may still get as far as its downloads.
    await runChecks(checkout, recipe.checks, [], limits);
    if (!failure) await workspace.keepCachesOf(checkout);
  });
}

function withoutRepairs(recipe: Recipe): Recipe {
  const own = <Part extends { from: string }>(parts: Part[]): Part[] =>
    parts.filter(({ from }) => from !== FROM_REPAIR);
  const { tools, env, setup, services, checks } = recipe;
  return {
    ...recipe,
    tools: own(tools),
    env: own(env),
    setup: own(setup),
    services: own(services),
    checks: own(checks),
  };
}
