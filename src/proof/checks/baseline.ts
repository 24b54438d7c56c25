import { Halt } from '../../errors/errors.ts';
import type { Baseline, Plan } from '../../goal/evidence.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { type CheckRunner, rewrittenIn } from './check-runner.ts';
import { missingProgram, runChecks } from './run.ts';
import { runSetup, setupText } from './setup.ts';

/** Runs `setup` and the checks in a checkout that holds `commit`. The plan is made after `setup`, which may install its programs. */
export async function measureBaseline(
  checkRunner: CheckRunner,
  checkout: SandboxedCheckout,
  commit: string,
  makePlan: () => Plan | Promise<Plan>,
): Promise<{ plan: Plan; baseline: Baseline }> {
  const { failure } = await runSetup(checkout, checkRunner);
  if (failure)
    throw new Halt(
      'setup_failed',
      `\`${failure.command.replaceAll('\n', '; ')}\` failed before any change was made.`,
      failure.output,
    );

  const plan = await makePlan();
  const checks = await runChecks(checkout, plan.checks, [], checkRunner.limits);
  for (const result of checks) {
    const program = missingProgram(result);
    if (program)
      throw new Halt(
        'check_not_installed',
        `The check \`${result.command}\` needs \`${program}\`, which is not installed.`,
        result.excerpt,
      );
  }
  // Maven downloads, and Go compiles its library, only when a check runs.
  await checkRunner.workspace.keepCachesOf(checkout);
  const generated = await checkout.workTree.ignoreGenerated();
  const rewritten = [...generated, ...(await rewrittenIn(checkout, checkRunner, commit))];
  return { plan, baseline: { commit, setup: setupText(checkRunner.recipe), checks, rewritten } };
}
