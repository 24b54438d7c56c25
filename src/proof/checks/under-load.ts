import { projectAt } from '../../git/project.ts';
import type { Check } from '../../goal/contract/check.ts';
import { type CheckResult, failedNames, isPassing } from '../../goal/state/checks.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { filesHolding } from '../trials/partial-runs.ts';
import type { CheckRunner } from './check-runner.ts';
import { missingFrom } from './compare-tests.ts';
import { missingProgram, runChecks, tryChecks } from './run.ts';
import { selectTests } from './select.ts';

/** Other work that may use the machine while a commit's checks run. */
export interface Load {
  /** Does `work` while nothing else runs. If nothing else has run so far, there is no need, and it is not done. */
  alone<T>(work: () => Promise<T>): Promise<T | undefined>;
  /** The recipe may be of no use, so nothing more is to be spent until that is known. */
  hold(): void;
}

/** Like `tryChecks`, but a check that did not simply pass is tried again alone. */
export async function tryChecksUnder(
  load: Load | undefined,
  checkRunner: CheckRunner,
  checkout: SandboxedCheckout,
  checks: readonly Check[],
): Promise<CheckResult[]> {
  const attempt = async (check: Check): Promise<CheckResult> =>
    (await tryChecks(checkout, [check], checkRunner.limits))[0] as CheckResult;
  const results: CheckResult[] = [];
  for (const check of checks) {
    const first = await attempt(check);
    const lacksProgram = missingProgram(first) !== undefined;
    if (lacksProgram) load?.hold();
    const stands = lacksProgram || (isPassing(first) && first.without === check.without);
    const again = async (): Promise<CheckResult> =>
      (await failsAgain(checkRunner, checkout, first)) ? first : betterOf(first, await attempt(check));
    results.push((stands ? undefined : await load?.alone(again)) ?? first);
  }
  return results;
}

/** A second run may trip over what the first one left, and those failures must not become known ones. */
function betterOf(first: CheckResult, second: CheckResult): CheckResult {
  const hasLostTests = (second.tests?.passed ?? 0) < (first.tests?.passed ?? 0);
  return first.outcome !== 'timed_out' && !isPassing(second) && (isPassing(first) || hasLostTests) ? first : second;
}

/** Many suites have a few red tests, so their files run by themselves before the whole suite is repeated for them. */
async function failsAgain(checkRunner: CheckRunner, checkout: SandboxedCheckout, first: CheckResult): Promise<boolean> {
  const { repository, limits } = checkRunner;
  const commit = checkout.head?.commit;
  const names = failedNames(first);
  if (!commit || first.outcome !== 'failed' || first.without || names.length === 0) return false;
  if (names.length < (first.tests?.failed ?? 0)) return false;
  const project = projectAt(repository, commit, await repository.files(commit));
  const selection = await selectTests(project, first.command, await filesHolding(checkRunner, commit, names));
  if (!selection?.command) return false;
  const again = await runChecks(checkout, [{ command: selection.command }], [], limits);
  return missingFrom(names, again.flatMap(failedNames)).length === 0;
}
