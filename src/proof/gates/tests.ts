import {
  type Check,
  type CheckResult,
  checkLabel,
  type GateResult,
  isPassing,
  resultFor,
} from '../../goal/evidence.ts';
import { clip, count, listSome } from '../../goal/excerpt.ts';
import { type Comparison, compareTests } from '../compare-tests.ts';
import { isCode, isRunnerConfiguration, isTestFile } from '../file-kinds.ts';
import type { PutBack } from '../put-back.ts';
import { type Reach, reportsAllItsTests } from '../script-graph.ts';
import type { Trial } from '../trial.ts';
import { findTrips } from '../tripwires.ts';
import { type Case, failureDetail } from './case.ts';

export interface TestRuns {
  /** The checks that run tests and existed at the baseline. */
  checks: { check: Check; reach: Reach }[];
  /** The baseline's code, with any tests that `May change:` lets through. */
  before: readonly CheckResult[];
  /** The worker's code with the baseline's tests and machinery. */
  restored: Trial;
  /** The worker's commit as it is. */
  own: Trial;
}

/** Gate 5. */
export async function testsGate(subject: Case, putBack: PutBack, runs: TestRuns): Promise<GateResult> {
  const edited = putBack.tests.filter(({ isNew }) => !isNew).map(({ path }) => path);
  const held = (note: string, detail?: string): GateResult => ({
    gate: 'tests',
    outcome: 'held',
    note,
    paths: edited.length > 0 ? edited : putBack.tests.map(({ path }) => path),
    detail,
  });
  if (runs.checks.length === 0) {
    if (edited.length > 0 && subject.plan.checks.length > runs.own.checks.length)
      return held(`${listSome(edited)} changed, and no passing check covers the old version.`);
    return { gate: 'tests', outcome: 'skipped', note: 'No check ran tests at the baseline.' };
  }
  if (runs.restored.setupFailure)
    return held("`setup` fails with the baseline's tests and machinery.", runs.restored.setupFailure);

  const comparisons: (Comparison & { before: CheckResult; after: CheckResult })[] = [];
  for (const { check, reach } of runs.checks) {
    const [before, after, own] = [runs.before, runs.restored.checks, runs.own.checks].map((results) =>
      resultFor(results, check),
    );
    if (!before || !after || !own) return held(`\`${checkLabel(check)}\` could not be compared with the baseline.`);
    const comparison = compareTests(before, after);
    const fault = faultIn(comparison, after, reach, edited) ?? (await silentFile(subject, before, after));
    if (fault)
      return held(
        `\`${checkLabel(check)}\` with the baseline's tests: ${fault}.`,
        failureDetail({ checks: [after] }) || undefined,
      );
    const [kept, original] = [own, after].map(({ tests }) => (tests ? tests.passed + tests.opaque.length : 0));
    if ((kept ?? 0) < (original ?? 0)) {
      return held(
        `\`${checkLabel(check)}\` passes ${count(kept ?? 0, 'test')} in this commit, and ${original} with the baseline's tests. Tests were removed or skipped.`,
      );
    }
    comparisons.push({ ...comparison, before, after });
  }

  const rewritten = rewrittenJudges(subject, runs.restored);
  if (rewritten.length > 0)
    return held(`Running \`setup\` and the checks rewrites ${listSome(rewritten)}, which it did not at the baseline.`);
  const trips = await findTrips(subject.lab.repository, subject.baseline.commit, subject.commit, putBack.source, {
    toEarlyExit: comparisons.some(
      ({ by, before, after }) =>
        !isPassing(before) && (by === 'exit code' || !!before.tests?.unloaded.length || !!after.tests?.opaque.length),
    ),
    toDocExamples: comparisons.some(({ before }) =>
      before.tests?.cases.some(({ name, status }) => status === 'failed' && /^doctest |\.py::\w+\.\w+$/.test(name)),
    ),
  });
  const [trip] = trips;
  if (trip) {
    const lines = trips.slice(0, 20).map(({ path, line }) => `${path}: ${clip(line, 200)}`);
    return {
      ...held(`A line of \`${trip.path}\` ${trip.why}.`, lines.join('\n')),
      paths: [...new Set(trips.map(({ path }) => path))],
    };
  }

  const passing = comparisons.reduce((sum, { after }) => sum + (after.tests?.passed ?? 0), 0);
  const methods = [...new Set(comparisons.map(({ by }) => by))].join(' and by ');
  const restored =
    putBack.tests.length > 0
      ? `, with ${listSome(
          putBack.tests.map(({ path }) => path),
          5,
        )} as at the baseline`
      : '';
  return {
    gate: 'tests',
    outcome: 'passed',
    note: `The baseline's tests pass${passing > 0 ? ` (${passing})` : ''}${restored}. Matched by ${methods}.`,
  };
}

/** A coverage threshold may need the new tests, and a linter may dislike the old ones. Neither is a failing test. */
function faultIn(
  { by, fault }: Comparison,
  after: CheckResult,
  reach: Reach,
  edited: readonly string[],
): string | undefined {
  if (isPassing(after) || after.outcome === 'timed_out') return fault;
  const lacksOnlyCoverage = edited.length === 0 && /coverage/i.test(after.excerpt);
  if (by === 'exit code' && !after.tests) return lacksOnlyCoverage ? undefined : fault;
  return (
    fault ??
    (reportsAllItsTests(reach) || lacksOnlyCoverage ? undefined : 'it fails, outside the tests that it reports')
  );
}

/** node:test passes a file that exits before it has declared a test. */
async function silentFile(
  { lab, baseline }: Case,
  before: CheckResult,
  after: CheckResult,
): Promise<string | undefined> {
  const suspects = after.tests?.opaque.filter((name) => !before.tests?.opaque.includes(name)) ?? [];
  const sources = await lab.repository.readAll(baseline.commit, suspects);
  const silent = [...sources].filter(([, source]) => source.includes('node:test')).map(([path]) => path);
  return silent.length > 0 ? `${listSome(silent)} ended without running its tests` : undefined;
}

function rewrittenJudges({ baseline }: Case, { rewritten }: Trial): string[] {
  const isJudge = (path: string): boolean => (isTestFile(path) && isCode(path)) || isRunnerConfiguration(path);
  return rewritten.filter((path) => isJudge(path) && !baseline.rewritten.includes(path));
}
