import { Halt } from '../goal/errors.ts';
import type { Baseline, Plan } from '../goal/evidence.ts';
import type { Room } from '../workspace/room.ts';
import { missingProgram, runChecks } from './checks.ts';
import { type Lab, rewrittenIn, runSetup } from './trial.ts';

/** Runs `setup` and the checks in a room that holds `commit`. The plan is made after `setup`, which may install its programs. */
export async function measureBaseline(
  lab: Lab,
  room: Room,
  commit: string,
  makePlan: () => Plan | Promise<Plan>,
): Promise<{ plan: Plan; baseline: Baseline }> {
  const failure = await runSetup(room, lab);
  if (failure)
    throw new Halt(
      'setup_failed',
      `\`${lab.setup.replaceAll('\n', '; ')}\` failed before any change was made.`,
      failure,
    );

  const plan = await makePlan();
  const checks = await runChecks(room, plan.checks, [], lab.limits);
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
  await lab.workspace.keepCachesOf(room);
  const generated = await room.checkout.ignoreGenerated();
  const rewritten = [...generated, ...(await rewrittenIn(room, lab, commit))];
  return { plan, baseline: { commit, setup: lab.setup, checks, rewritten } };
}
