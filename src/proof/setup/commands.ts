import { excerptOf } from '../../ecosystems/failure-excerpt.ts';
import type { SetupFailure } from '../../goal/state/checks.ts';
import { FROM_REPAIR, type Recipe } from '../../goal/state/recipe.ts';
import type { RunOptions, SandboxedCheckout } from '../../sandbox/checkout.ts';
import { describeEnding } from '../../sandbox/shell.ts';

export interface FailedSetup extends SetupFailure {
  /** If it was refused a host, the line of `goal.yml` that would allow it. It is not stored with the goal. */
  allowingLine?: string;
}

export function isRepaired({ tools, env, setup, services }: Recipe): boolean {
  return [...tools, ...env, ...setup, ...services].some(({ from }) => from === FROM_REPAIR);
}

/** Returns a sentence for each variable that cannot be set. */
export function setVariables({ variables }: SandboxedCheckout, env: Recipe['env']): string[] {
  return env.flatMap(({ name, value }) =>
    variables.set(name, variables.expand(value))
      ? []
      : `The recipe's \`${name}\` is ignored, because that variable cannot be set for commands.`,
  );
}

/** Runs commands of `setup` until one fails. */
export async function runCommands(
  checkout: SandboxedCheckout,
  setup: Recipe['setup'],
  options: RunOptions,
): Promise<FailedSetup | undefined> {
  for (const { command } of setup) {
    const result = await checkout.run(command, { ...options, strict: true, network: true });
    await checkout.applyRunnerFiles();
    if (result.exitCode === 0) continue;
    const output = `${excerptOf(result.output)}\n${describeEnding(result)}`.trim();
    return { stage: 'setup', command, output, allowingLine: result.allowingLine };
  }
  return undefined;
}
