import { excerptOf } from '../../ecosystems/failure-excerpt.ts';
import type { SetupFailure } from '../../goal/proof/evidence.ts';
import type { Recipe } from '../../goal/recipe.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { describeEnding } from '../../sandbox/shell.ts';
import { toolLabel } from '../../sandbox/toolchains/provide.ts';
import type { Workspace } from '../../sandbox/workspace.ts';
import type { CheckLimits } from './run.ts';

/** The parts of a recipe that make a checkout ready. */
export type SetupRecipe = Pick<Recipe, 'tools' | 'env' | 'setup' | 'services'>;

export interface SetupResult {
  failure?: SetupFailure;
  /** Sentences on what differs from the recipe, such as a tool's version. */
  notes: string[];
}

const ready = new WeakSet<SandboxedCheckout>();

/** Whether `runSetup` has ever succeeded there. */
export function isSetUp(checkout: SandboxedCheckout): boolean {
  return ready.has(checkout);
}

/** All that decides how a checkout is made ready, in a form that compares equal after a save. */
export function setupOf({ tools, env, setup, services }: SetupRecipe): unknown[] {
  return [
    tools.map(({ name, version, components }) => [name, version, components]),
    env.map(({ name, value }) => [name, value]),
    ...[setup, services].map((steps) => steps.map(({ command }) => command)),
  ];
}

export function setupText({ setup }: SetupRecipe): string {
  return setup.map(({ command }) => command).join('\n');
}

/** Gives a checkout its tools and variables, runs `setup`, which has the network even where that is off, and starts the services. */
export async function runSetup(
  checkout: SandboxedCheckout,
  { workspace, recipe, limits }: { workspace: Workspace; recipe: SetupRecipe; limits: CheckLimits },
): Promise<SetupResult> {
  await checkout.services.define([]);
  const tools = await workspace.provideTools(recipe.tools, limits);
  const notes = [...tools.notes];
  if (tools.missing) {
    const { tool, output } = tools.missing;
    return { notes, failure: { stage: 'tool', command: toolLabel(tool), output } };
  }
  await checkout.useTools(
    tools,
    recipe.tools.map(({ name }) => name),
  );
  for (const { name, value } of recipe.env) {
    const isSet = checkout.variables.set(name, checkout.variables.expand(value));
    if (!isSet) notes.push(`The recipe's \`${name}\` is ignored, because that variable cannot be set for commands.`);
  }

  const failure = await runCommands(checkout, recipe, limits);
  // After a failure too: the worker may repair the checkout, and its commands then need the services.
  await checkout.services.define(recipe.services.map(({ command }) => command));
  const result = { notes, failure: failure ?? (await startServices(checkout, limits)) };
  if (!result.failure) ready.add(checkout);
  return result;
}

async function runCommands(
  checkout: SandboxedCheckout,
  { setup }: SetupRecipe,
  limits: CheckLimits,
): Promise<SetupFailure | undefined> {
  for (const { command } of setup) {
    const result = await checkout.run(command, { ...limits, strict: true, network: true, isSetup: true });
    await checkout.applyRunnerFiles();
    if (result.exitCode !== 0)
      return { stage: 'setup', command, output: `${excerptOf(result.output)}\n${describeEnding(result)}`.trim() };
  }
  return undefined;
}

async function startServices(checkout: SandboxedCheckout, limits: CheckLimits): Promise<SetupFailure | undefined> {
  if (!checkout.services.areDefined) return undefined;
  const [dead] = (await checkout.run('true', limits)).deadServices;
  if (!dead) return undefined;
  const output = `${excerptOf(dead.output)}\n[Exit code ${dead.exitCode}]`.trim();
  return { stage: 'service', command: dead.command, output };
}
