import { join } from 'node:path';
import { FROM_REPAIR, type Recipe, withoutPartsFrom } from '../../goal/state/recipe.ts';
import type { RunOptions, SandboxedCheckout } from '../../sandbox/checkout.ts';
import { DATABASES_FOLDER, prepareDatabases, startsDatabase } from '../../sandbox/processes/database-servers.ts';
import { type ProvidedTools, toolLabel } from '../../sandbox/toolchains/provide.ts';
import { removeAll } from '../../sandbox/workspace.ts';
import { type FailedSetup, failedSetup } from '../setup/failure.ts';
import { missingSubmoduleNotes, provideLfs, submoduleSetup } from '../setup/fetches.ts';
import { watchReads } from '../setup/inputs.ts';
import { installTrusted, lacksLogin, runSetupCommands, waitsForValues } from '../setup/install.ts';
import { type CheckRunner, inFreshCheckout } from './check-runner.ts';
import { runChecks } from './run.ts';

/** The parts of a recipe that make a checkout ready. */
type SetupRecipe = Pick<Recipe, 'tools' | 'env' | 'setup' | 'services'>;

export interface SetupResult {
  failure?: FailedSetup;
  missingTool?: ProvidedTools['missing'];
  /** A registry refused dependencies that the trusted code lacks, and `setup-env` might open it. */
  needsSetupEnv?: true;
  /** The watched paths that `setup` or a service read. */
  read?: Set<string>;
  /** Sentences on what differs from the recipe, such as a tool's version. */
  notes: string[];
}

/** How long `setup` took in each checkout where it has succeeded. */
export const setupSeconds = new WeakMap<SandboxedCheckout, number>();

/** All that decides how a checkout is made ready, in a form that compares equal after a save. */
export function setupOf({ tools, env, setup, services }: SetupRecipe): unknown[] {
  return [
    tools.map(({ name, version, components }) => [name, version, components]),
    env.map(({ name, value }) => [name, value]),
    ...[setup, services].map((entries) => entries.map(({ command }) => command)),
  ];
}

export function setupText({ setup }: SetupRecipe): string {
  return setup.map(({ command }) => command).join('\n');
}

/**
 * Gives a checkout its tools, variables, databases, LFS files and submodules, runs `setup`, which has the network even
 * where that is off, and starts the other services. The result tells which of the `watched` paths were read.
 */
export function runSetup(
  checkout: SandboxedCheckout,
  checkRunner: CheckRunner,
  watched?: string[],
): Promise<SetupResult> {
  return withTrustedHosts(
    checkRunner,
    () => setUpOnce(checkout, checkRunner, watched),
    ({ failure }) => failure !== undefined,
  );
}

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
  await workspace.allowSourcesOf(trusted.commit);
  // Some tools download only when a check runs, so a fork's checks need the caches of the base's.
  if (workspace.isForFork && !allowList?.learntFrom.has(trusted.commit)) await learnHosts(checkRunner);
  if (!allowList?.followsSetup || allowList.learntFrom.has(trusted.commit)) return work(false);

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
  const recipe = withoutPartsFrom(checkRunner.recipe, FROM_REPAIR);
  const limits = { ...checkRunner.limits, isTrusted: true };
  await inFreshCheckout(checkRunner, trusted.commit, async (checkout) => {
    const { failure } = await setUpWithAvailableTools({ ...checkRunner, recipe, limits }, checkout);
    // Where `setup` needs a repair, a check may still get as far as its downloads.
    await runChecks(checkout, recipe.checks, [], limits);
    if (!failure) await workspace.keepCachesOf(checkout);
  });
}

/** Whether `runSetup` has ever succeeded there. */
export function isSetUp(checkout: SandboxedCheckout): boolean {
  return setupSeconds.has(checkout);
}

/** A tool that cannot be had may serve only a lint. What really needs it fails next, and is judged then. */
export async function setUpWithAvailableTools(
  checkRunner: CheckRunner,
  checkout: SandboxedCheckout,
): Promise<SetupResult & { recipe: Recipe }> {
  const { recipe } = checkRunner;
  const result = await setUpOnce(checkout, checkRunner);
  const { tool, reason = '' } = result.missingTool ?? {};
  const missing = tool && recipe.tools.find((one) => toolLabel(one) === toolLabel(tool));
  if (!missing) return { ...result, recipe };
  const entry = { step: toolLabel(missing), why: reason, from: missing.from, kind: 'tool' as const };
  const without = {
    ...recipe,
    tools: recipe.tools.filter((one) => one !== missing),
    leftToCi: [...recipe.leftToCi.filter(({ step }) => step !== entry.step), entry],
  };
  return setUpWithAvailableTools({ ...checkRunner, recipe: without }, checkout);
}

/** Makes a checkout ready with the hosts that are known by now. */
async function setUpOnce(
  checkout: SandboxedCheckout,
  checkRunner: CheckRunner,
  watched?: string[],
): Promise<SetupResult> {
  const { workspace, recipe, limits } = checkRunner;
  await checkout.services.define([]);
  const withSetupEnv = recipe.tools.every(({ from }) => from !== FROM_REPAIR);
  const tools = await workspace.provideTools(recipe.tools, { ...limits, withSetupEnv }, checkout);
  const notes = [...tools.notes];
  const { missing } = tools;
  if (missing) {
    const output = `${missing.reason}\n${missing.output}`.trim();
    return { notes, missingTool: missing, failure: { stage: 'tool', command: toolLabel(missing.tool), output } };
  }
  const toolNames = recipe.tools.map(({ name }) => name);
  await checkout.useTools(tools, toolNames);
  const withoutDatabase = await startDatabases(checkout, recipe.services.filter(isDatabase), limits);
  // Another server may have the port, and `setup` must not migrate that one.
  if (withoutDatabase) return { notes, failure: withoutDatabase };
  // A model's variables must not be there while `setup` has the values of `setup-env`.
  const { own, repaired } = Object.groupBy(recipe.env, (one) =>
    waitsForValues(one, checkRunner) ? 'repaired' : 'own',
  );
  notes.push(...(await provideLfs(checkout, checkRunner)), ...setVariables(checkout, own));
  const submodules = await submoduleSetup(checkout, checkRunner);
  const setup = [...submodules.setup, ...recipe.setup];
  const startedAt = performance.now();
  const installed = await installTrusted(checkout, { ...checkRunner, recipe: { ...recipe, setup } }, watched ?? []);
  notes.push(...setVariables(checkout, repaired));

  const reads = watched && (await watchReads(checkout, watched));
  const failed =
    installed.failure ?? (await runSetupCommands(checkout, installed.left, { ...limits, env: installed.env }));
  notes.push(...missingSubmoduleNotes(checkout, submodules.paths));
  // After a failure too: the worker may repair the checkout, and its commands then need the services.
  checkout.services.add(recipe.services.filter((service) => !isDatabase(service)).map(({ command }) => command));
  const failure = failed ?? (await startServices(checkout, limits));
  if (failure && workspace.isForFork)
    return {
      notes,
      failure: { ...failure, lacksForkDependency: installed.hasOtherDependencies ? failure.wasRefusedHost : undefined },
    };
  if (failure)
    return { notes, failure, needsSetupEnv: (installed.hasOtherDependencies && lacksLogin(failure)) || undefined };
  setupSeconds.set(checkout, (performance.now() - startedAt) / 1000);
  const pins = new Set(submodules.setup.length > 0 ? ['.gitmodules', ...submodules.paths] : []);
  if (!reads) return { notes, read: pins.size > 0 ? pins : undefined };
  // A service may read more as it shuts down.
  await checkout.services.stop();
  return { notes, read: reads().union(installed.read).union(pins) };
}

/** A command that was copied into the settings has no `isDatabase`. */
function isDatabase(service: Recipe['services'][number]): boolean {
  return service.isDatabase ?? startsDatabase(service.command);
}

/** As in CI, `setup` finds the databases empty, even if it has run in this checkout before. */
async function startDatabases(
  checkout: SandboxedCheckout,
  databases: Recipe['services'],
  limits: RunOptions,
): Promise<FailedSetup | undefined> {
  if (databases.length === 0) return undefined;
  const commands = databases.map(({ command }) => command);
  await removeAll([join(checkout.folders.home, DATABASES_FOLDER)]);
  await prepareDatabases(checkout.folders, commands);
  checkout.services.add(commands);
  return startServices(checkout, { ...limits, network: true, isOwn: true });
}

async function startServices(checkout: SandboxedCheckout, limits: RunOptions): Promise<FailedSetup | undefined> {
  if (!checkout.services.areDefined) return undefined;
  const { deadServices, allowingLine } = await checkout.run('true', limits);
  const [dead] = deadServices;
  return dead && failedSetup('service', dead.command, { ...dead, allowingLine });
}

/** Returns a sentence for each variable that cannot be set. */
function setVariables({ variables }: SandboxedCheckout, env: Recipe['env'] = []): string[] {
  return env
    .filter(({ name, value }) => !variables.set(name, variables.expand(value)))
    .map(({ name }) => `The variable \`${name}\` is ignored, because it cannot be set for commands.`);
}
