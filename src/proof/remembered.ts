import type { Project } from '../ecosystems/project.ts';
import { namesItsTests } from '../ecosystems/read-tests.ts';
import { isTestRunner } from '../ecosystems/rules.ts';
import { checkLabel } from '../goal/contract/check.ts';
import { type Baseline, type CheckPlan, type CheckResult, failedNames, isPassing } from '../goal/state/checks.ts';
import type { Memory, RepositoryMemory } from '../goal/store/shared/memory.ts';
import { expandScript, type ScriptCommand } from './checks/calls.ts';
import type { CheckRunner } from './checks/check-runner.ts';
import { alsoIn, missingFrom, namesWith } from './checks/compare-tests.ts';
import { failsOnlyAsBefore } from './checks/known-failures.ts';
import { blockingOf } from './checks/results.ts';

/** What writers have approved for the whole repository. */
export type Remembered = Pick<Memory, 'knownFailures' | 'testsLeftToCi'>;

type KnownFailure = NonNullable<Memory['knownFailures']>[number];

function failingTests(results: readonly CheckResult[]): string[] {
  return blockingOf(results).flatMap(failedNames);
}

/** The memory costs a fetch, so it is read only where it could excuse something. */
export async function recall(memory: RepositoryMemory, { recipe }: CheckPlan, baseline: Baseline): Promise<Remembered> {
  return failingTests(baseline.checks).length > 0 || recipe.testsLeftToCi?.length ? memory.read() : {};
}

/** Something fails, as it did at the baseline, and all of it is a test whose failure a writer has approved. */
export function failsOnlyAsApproved(
  { knownFailures = [] }: Remembered,
  baseline: Baseline,
  results: readonly CheckResult[],
): boolean {
  const isApproved = (result: CheckResult): boolean => {
    const approved = knownFailures.filter(({ check }) => check === checkLabel(result)).map(({ name }) => name);
    const names = failedNames(result);
    // A metric is a goal's own target, which no earlier approval can waive.
    return (
      !result.metric &&
      names.length >= Math.max(1, result.tests?.failed ?? 0) &&
      missingFrom(names, approved).length === 0
    );
  };
  return failsOnlyAsBefore(baseline, results) && blockingOf(results).every(isApproved);
}

/** Whether the command has a step that runs only once its tests pass, as in `vitest run && tsc`. */
export async function hasStepAfterTests(command: string, read: Project['read']): Promise<boolean> {
  const programsIn = (commands: readonly ScriptCommand[] = []): string[] =>
    commands.flatMap(({ call, called }) => (called ? called.bodies.flatMap((body) => programsIn(body)) : call.name));
  const programs = programsIn(await expandScript(command, read)).filter((name) => !/^(?:cd|export)$/.test(name));
  return Math.max(0, programs.findIndex(isTestRunner)) < programs.length - 1;
}

/** The tests that have one of these names. */
export function namedIn<Test extends { name: string }>(tests: readonly Test[], names: readonly string[]): Test[] {
  const own = tests.map(({ name }) => name);
  const found = new Set(alsoIn(own, names));
  return tests.filter(({ name }) => found.has(name));
}

/** Who approved the tests of these names. */
export function approversOf(approved: readonly { name: string; by: string }[], names: readonly string[]): string {
  const logins = namedIn(approved, names).map(({ by }) => by);
  return new Intl.ListFormat('en-GB').format(new Set(logins));
}

/** Forgets the known failures that pass on the base's own code. No fetch is made for a baseline with no failing test. */
export async function forgetPassingTests(
  memory: RepositoryMemory,
  { trusted }: CheckRunner,
  { commit, checks }: Baseline,
): Promise<void> {
  if (commit !== trusted.commit || (!memory.isRead && failingTests(checks).length === 0)) return;
  await memory.update((before) => {
    const { knownFailures } = before;
    return knownFailures ? { ...before, knownFailures: withoutPassing(knownFailures, checks) } : before;
  });
}

function withoutPassing(known: KnownFailure[], results: readonly CheckResult[]): KnownFailure[] {
  const named = (names: string[]): Set<KnownFailure> => new Set(namedIn(known, names));
  const listedAs = (status: 'passed' | 'skipped'): Set<KnownFailure> =>
    named(results.flatMap(({ tests }) => namesWith(tests, status)));
  const [passed, skipped] = [listedAs('passed'), listedAs('skipped')];
  const failed = named(results.flatMap(failedNames));
  // A file that loads again is not listed, and some runners name only their failures.
  const wouldNameIt = (result: CheckResult): boolean =>
    Boolean(result.tests?.passed && (isPassing(result) || !namesItsTests(result.tests)));
  const labels = results.filter(wouldNameIt).map(checkLabel);
  const passes = (test: KnownFailure): boolean =>
    passed.has(test) || (labels.includes(test.check) && !skipped.has(test));
  return known.filter((test) => failed.has(test) || !passes(test));
}
