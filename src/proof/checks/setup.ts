import type { Recipe } from '../../goal/state/recipe.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { type SetupResult, setUpOnce } from '../setup/attempt.ts';
import { withTrustedHosts } from '../setup/hosts.ts';
import type { CheckRunner } from './check-runner.ts';

export { isSetUp } from '../setup/attempt.ts';

/** The parts of a recipe that make a checkout ready. */
export type SetupRecipe = Pick<Recipe, 'tools' | 'env' | 'setup' | 'services'>;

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

/**
 * Gives a checkout its tools and variables, runs `setup`, which has the network even where that is off, and starts the
 * services. The result tells which of the `watched` paths that read.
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
