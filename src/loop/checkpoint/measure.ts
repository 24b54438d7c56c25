import { workTree } from '../../branch/work.ts';
import type { CheckResult, SetupFailure } from '../../goal/evidence.ts';
import { startedWork } from '../../goal/work.ts';
import { runChecks } from '../../proof/checks/run.ts';
import { isSetUp, runSetup } from '../../proof/checks/setup.ts';
import type { GoalRun, WorkSession } from '../run.ts';

export interface Measurement {
  results: CheckResult[];
  /** Files that the checks created. Commits leave them out from now on. */
  generated: string[];
  setupFailure?: SetupFailure;
}

/** Runs the checks in the worker's checkout, and then takes out what they changed there. */
export async function measure(session: GoalRun & Pick<WorkSession, 'checkout' | 'checkRunner'>): Promise<Measurement> {
  const { state, host, checkout, checkRunner } = session;
  const { plan, baseline } = startedWork(state.goal);
  host.emit({ type: 'step', text: 'Running the checks' });
  // The worker may have fixed what `setup` failed on.
  const setupFailure = isSetUp(checkout) ? undefined : (await runSetup(checkout, checkRunner)).failure;
  // A service may be the project's own server, and the checks must meet its new code.
  await checkout.services.stop();
  const results = await runChecks(checkout, plan.checks, baseline.checks, checkRunner.limits);
  const generated = await checkout.workTree.discardGenerated(await workTree(session));
  state.apply({ type: 'checks_ran', results });
  return { results, generated, setupFailure };
}
