import { checkLabel } from '../../goal/contract/check.ts';
import { type CheckResult, describeResult, isPassing, resultFor } from '../../goal/state/checks.ts';
import { FROM_REPAIR, FROM_SETTINGS, type Recipe } from '../../goal/state/recipe.ts';
import { listSome } from '../../lib/text/clip.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { isCode, isRunnerConfiguration, isTestFile, shadowsRunner } from '../file-kinds.ts';
import { isStaleLock } from '../setup/failure.ts';
import type { BaselineAttempt } from './baseline.ts';
import type { CheckRunner } from './check-runner.ts';
import { blockingOf, failureDetail, listChecks } from './results.ts';
import { missingDependency, missingProgram, runChecks } from './run.ts';

const NO_SERVICE =
  /ECONNREFUSED|Connection refused|Docker daemon|valid Docker environment|container runtime strategy|docker\.sock/i;
/** With this many failures, and fewer passes, the cause is more likely the set-up than the code. */
const MANY_FAILURES = 5;
/** Ways of giving a runner options from outside the repository's files. */
const CONFIGURES =
  /GITHUB_ENV|\b(?:p?npm|yarn|bundle|cargo) (?:config|set|c)\b|\bgo env -w|\.\w+rc\b|(?:site|user)customize|\.pth\b|init\.gradle/;
/** Variables through which a runner takes options. */
const PASSES_OPTIONS = /(?:OPTS|OPTIONS|FLAGS|ARGS|OVERRIDE)$|^npm_config_|SKIP|^(?:CI|BASH_ENV|ENV)$/i;

/** A check that fails for want of a program, a package or a server, as opposed to one whose tests are red. */
export function lacksPrerequisite(result: CheckResult): boolean {
  return Boolean(missingProgram(result) ?? missingDependency(result.excerpt)) || NO_SERVICE.test(result.excerpt);
}

/** The results of the recipe's checks, with their kinds even where the goal names the same command. */
export function recipeResults({ plan, baseline }: BaselineAttempt): CheckResult[] {
  return baseline.checks.flatMap((result) => {
    const own = plan.recipe.checks.find(({ command }) => command === result.command && !result.metric);
    return own ? [{ ...result, kind: own.from === FROM_SETTINGS ? result.kind : own.kind }] : [];
  });
}

/** A package that passes as a whole counts as one test. */
export function passedIn(attempt: BaselineAttempt): number {
  return recipeResults(attempt).reduce((sum, { tests }) => sum + (tests?.passed || tests?.opaque.length || 0), 0);
}

/** What is wrong with a baseline, if another way of installing and starting things might put it right. */
export function recipeFault(attempt: BaselineAttempt): string | undefined {
  const { setupFailure } = attempt.baseline;
  if (setupFailure) {
    // To install around a stale lock file would hide what the repository's CI fails on.
    return isStaleLock(setupFailure.output) ? undefined : `$ ${setupFailure.command}\n${setupFailure.output}`;
  }
  // A check that a person wrote may be red on purpose.
  const broken = blockingOf(recipeResults(attempt)).filter(
    (result) => result.kind && (lacksPrerequisite(result) || hardlyRuns(result)),
  );
  return broken.length > 0 ? failureDetail({ checks: broken }) : undefined;
}

function hardlyRuns({ kind, tests }: CheckResult): boolean {
  const { passed = 0, failed = 0, unloaded = [] } = tests ?? {};
  const mostlyFails = failed >= MANY_FAILURES && failed > passed;
  return kind === 'test' && (mostlyFails || (passed === 0 && (failed === 0 || unloaded.length > 0)));
}

/** Why the baseline that `checkout` has just given under a changed recipe is not believed. */
export async function objectionToRepair(
  checkRunner: CheckRunner,
  checkout: SandboxedCheckout,
  first: BaselineAttempt,
  attempt: BaselineAttempt,
): Promise<string | undefined> {
  return (
    passedOptions(attempt.plan.recipe) ??
    (await changedFiles(checkRunner, first, attempt)) ??
    weakenedCheck(first, attempt) ??
    withoutGain(first, attempt) ??
    (await checksThatCannotFail(checkRunner, checkout, attempt))
  );
}

function passedOptions({ env, setup, services }: Recipe): string | undefined {
  const names = env
    .filter(({ name, from }) => from === FROM_REPAIR && PASSES_OPTIONS.test(name))
    .map(({ name }) => name);
  const writes = [...setup, ...services].flatMap(
    ({ command, from }) => (from === FROM_REPAIR && CONFIGURES.exec(command)?.[0]) || [],
  );
  const found = [...names, ...writes];
  return found.length > 0 ? `${listSome(found)} could change which tests run, so it is refused.` : undefined;
}

async function changedFiles(
  { repository }: CheckRunner,
  first: BaselineAttempt,
  { baseline }: BaselineAttempt,
): Promise<string | undefined> {
  const tracked = new Set(await repository.files(baseline.commit));
  const decidesResults = (path: string): boolean =>
    (isTestFile(path) && isCode(path)) || isRunnerConfiguration(path) || shadowsRunner(path);
  const usual = new Set(first.baseline.rewritten);
  const changed = baseline.rewritten.filter((path) => !usual.has(path) && (tracked.has(path) || decidesResults(path)));
  return changed.length > 0 ? `That changes ${listSome(changed)}, which a setup must leave alone.` : undefined;
}

function weakenedCheck(
  { baseline: before }: BaselineAttempt,
  { baseline: after }: BaselineAttempt,
): string | undefined {
  for (const old of before.checks) {
    const now = resultFor(after.checks, old);
    // A check that ran is never dropped, so one that is gone had nothing to lose.
    if (!now) continue;
    if ((isPassing(old) && !isPassing(now)) || (now.tests?.passed ?? 0) < (old.tests?.passed ?? 0))
      return `\`${checkLabel(old)}\` does worse with that: ${describeResult(now)}.\n${now.excerpt}`;
  }
  return undefined;
}

/** Tests that need Docker or a secret may go on failing, so a repair only has to make more tests pass. */
function withoutGain(first: BaselineAttempt, attempt: BaselineAttempt): string | undefined {
  if (passedIn(attempt) > passedIn(first)) return undefined;
  const fault = recipeFault(attempt);
  // The settings may name checks whose output cannot be read.
  const isStated = attempt.plan.recipe.checks.some(({ from }) => from === FROM_SETTINGS);
  const ranRed = attempt.baseline.checks.some(({ tests }) => tests?.failed);
  const hadNoRun = Boolean(first.baseline.setupFailure) || !first.baseline.checks.some(({ tests }) => tests?.failed);
  return (
    fault ?? (hadNoRun && (isStated || ranRed) ? undefined : 'With that, no more tests are seen to pass than before.')
  );
}

/** A runner that was replaced or silenced also passes on code that makes no sense. */
async function checksThatCannotFail(
  { repository, limits }: CheckRunner,
  checkout: SandboxedCheckout,
  { baseline: { commit, checks } }: BaselineAttempt,
): Promise<string | undefined> {
  const passing = checks.filter((result) => result.kind === 'test' && isPassing(result));
  const empty = await repository.git(['mktree']);
  const code = (await repository.changes(empty, commit)).filter(
    ({ path, after }) => isCode(path) && after?.mode.startsWith('100'),
  );
  if (passing.length === 0 || code.length === 0) return undefined;
  const id = await repository.writeBlob('<?php )( not code\n');
  const edits = code.map(({ rawPath, after }) => ({ rawPath, entry: after && { ...after, id } }));
  await checkout.workTree.resetTo(await repository.edit(commit, edits));
  const blind = (await runChecks(checkout, passing, [], limits)).filter(isPassing);
  return blind.length > 0 ? `With that, ${listChecks(blind)} passes even when all of the code is broken.` : undefined;
}
