import { projectAt } from '../../git/project.ts';
import type { Check } from '../../goal/contract/check.ts';
import { type CheckResult, failedNames, isPassing } from '../../goal/state/checks.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { filesHolding } from '../trials/partial-runs.ts';
import type { CheckRunner } from './check-runner.ts';
import { missingFrom } from './compare-tests.ts';
import { missingProgram, runChecks, tryCheck } from './run.ts';
import { selectTests } from './select.ts';

/** Other work that may use the machine while a commit's checks run. */
export interface Load {
  /** Does `work` while nothing else runs. If nothing else has run so far, there is no need, and it is not done. */
  alone<T>(work: () => Promise<T>): Promise<T | undefined>;
  /** The recipe may be of no use, so nothing more is to be spent until that is known. */
  hold(): void;
}

/** Runs each check for the first time. One that did not simply pass is tried again alone. */
export async function tryChecksUnder(
  load: Load | undefined,
  checkRunner: CheckRunner,
  checkout: SandboxedCheckout,
  checks: readonly Check[],
): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  for (const check of checks) {
    const { result: first, replaced } = await tryCheck(checkout, check, checkRunner.limits);
    const lacksProgram = missingProgram(first) !== undefined;
    if (lacksProgram) load?.hold();
    const red = [replaced ?? [], first].flat().filter((run) => !isPassing(run));
    const stands = lacksProgram || red.length === 0;
    const again = async (): Promise<CheckResult> => {
      for (const run of red)
        if (!(await failsAgain(checkRunner, checkout, run)))
          return betterOf(first, (await tryCheck(checkout, check, checkRunner.limits)).result);
      return first;
    };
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
  if (!commit || first.outcome !== 'failed' || names.length === 0) return false;
  if (names.length < (first.tests?.failed ?? 0)) return false;
  const project = projectAt(repository, commit, await repository.files(commit));
  const selection = await selectTests(project, first.command, await filesHolding(checkRunner, commit, names));
  if (!selection?.command) return false;
  const again = await runChecks(checkout, [{ command: selection.command, without: first.without }], [], limits);
  return missingFrom(names, again.flatMap(failedNames)).length === 0;
}
