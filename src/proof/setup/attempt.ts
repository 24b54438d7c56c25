import { excerptOf } from '../../ecosystems/failure-excerpt.ts';
import { FROM_REPAIR, type Recipe } from '../../goal/state/recipe.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { watchReads } from '../../sandbox/read-watch.ts';
import { toolLabel } from '../../sandbox/toolchains/provide.ts';
import type { CheckRunner } from '../checks/check-runner.ts';
import type { CheckLimits } from '../checks/run.ts';
import { type FailedSetup, runCommands, setVariables } from './commands.ts';
import { installTrusted } from './setup-env.ts';

export interface SetupResult {
  failure?: FailedSetup;
  /** A registry refused dependencies that the trusted code lacks, and `setup-env` might open it. */
  needsSetupEnv?: true;
  /** Those of the watched paths that `setup` or a service read. */
  read?: Set<string>;
  /** Sentences on what differs from the recipe, such as a tool's version. */
  notes: string[];
}

const ready = new WeakSet<SandboxedCheckout>();

/** Whether `runSetup` has ever succeeded there. */
export function isSetUp(checkout: SandboxedCheckout): boolean {
  return ready.has(checkout);
}

/** A tool that cannot be had may serve only a lint. What really needs it fails next, and is judged then. */
export async function setUpWithAvailableTools(
  checkRunner: CheckRunner,
  checkout: SandboxedCheckout,
): Promise<SetupResult & { recipe: Recipe }> {
  const { recipe } = checkRunner;
  const result = await setUpOnce(checkout, checkRunner);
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

/** Makes a checkout ready with the hosts that are known by now. */
export async function setUpOnce(
  checkout: SandboxedCheckout,
  checkRunner: CheckRunner,
  watched?: string[],
): Promise<SetupResult> {
  const { workspace, recipe, limits } = checkRunner;
  await checkout.services.define([]);
  const withSetupEnv = recipe.tools.every(({ from }) => from !== FROM_REPAIR);
  const tools = await workspace.provideTools(recipe.tools, { ...limits, withSetupEnv }, checkout);
  if (tools.missing) {
    const { tool, reason } = tools.missing;
    const output = `${reason}\n${tools.missing.output}`.trim();
    return { notes: [...tools.notes], failure: { stage: 'tool', command: toolLabel(tool), output } };
  }
  await checkout.useTools(
    tools,
    recipe.tools.map(({ name }) => name),
  );
  const notes = [
    ...tools.notes,
    ...setVariables(
      checkout,
      recipe.env.filter(({ from }) => from !== FROM_REPAIR),
    ),
  ];
  const installed = await installTrusted(checkout, checkRunner, watched ?? []);
  notes.push(
    ...setVariables(
      checkout,
      recipe.env.filter(({ from }) => from === FROM_REPAIR),
    ),
  );

  const reads = watched && (await watchReads(checkout, watched));
  const failed = installed.failure ?? (await runCommands(checkout, installed.left, { ...limits, env: installed.env }));
  // After a failure too: the worker may repair the checkout, and its commands then need the services.
  await checkout.services.define(recipe.services.map(({ command }) => command));
  const failure = failed ?? (await startServices(checkout, limits));
  if (failure) return { notes, failure, needsSetupEnv: (await installed.isForWantOfValues(failure)) || undefined };
  ready.add(checkout);
  if (!reads) return { notes };
  // A service may read more as it shuts down.
  await checkout.services.stop();
  return { notes, read: reads().union(installed.read) };
}

async function startServices(checkout: SandboxedCheckout, limits: CheckLimits): Promise<FailedSetup | undefined> {
  if (!checkout.services.areDefined) return undefined;
  const { deadServices, allowingLine } = await checkout.run('true', limits);
  const [dead] = deadServices;
  if (!dead) return undefined;
  const output = `${excerptOf(dead.output)}\n[Exit code ${dead.exitCode}]`.trim();
  return { stage: 'service', command: dead.command, output, allowingLine };
}
