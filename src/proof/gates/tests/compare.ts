import { matcher } from '../../../ecosystems/rules.ts';
import { checkLabel } from '../../../goal/contract/check.ts';
import { type CheckResult, type CheckRun, failedNames, isPassing, resultFor } from '../../../goal/state/checks.ts';
import { clip, count, listSome } from '../../../lib/text/clip.ts';
import type { Candidate } from '../../candidate.ts';
import { compareTests, missingFrom, namesWith, type TestComparison } from '../../checks/compare-tests.ts';
import { failureDetail } from '../../checks/results.ts';
import { isCode, isRunnerConfiguration, isTestFile } from '../../file-kinds.ts';
import { type CommandClosure, reportsAllItsTests } from '../../originals/command-closure.ts';
import { KEEP_OR_EXPLAIN, originalsOf } from '../../originals/originals.ts';
import { withOriginalFiles, withOriginalTests, withUnsureAsSource } from '../../originals/runs.ts';
import { findSuspiciousLines } from '../../originals/suspicious-lines.ts';
import type { Finding } from '../gate.ts';

const isDocTest = matcher(({ output }) => output?.docTestName);

/** Granted and approved tests are no longer the baseline's, so what must pass is what runs on the baseline's code with them. */
async function resultsBefore(candidate: Candidate): Promise<readonly CheckResult[]> {
  const { baseline } = candidate;
  const { restore, testing } = await originalsOf(candidate);
  const granted = [...restore.granted, ...restore.approved].map(({ rawPath, after }) => ({ rawPath, entry: after }));
  if (granted.length === 0) return baseline.checks;
  const checks = testing.map(({ check }) => check);
  const run = await candidate.runWith(granted, checks, baseline.commit);
  return run.setupFailure ? baseline.checks : run.checks;
}

export async function compareWithBaseline(candidate: Candidate): Promise<Finding> {
  const { restore, testing } = await originalsOf(candidate);
  const clean = await candidate.cleanRoom();
  const restoredPaths = restore.tests.map(({ path }) => path);
  const edited = restore.tests.filter(({ isNew }) => !isNew).map(({ path }) => path);
  const held = (code: string, about: readonly string[], note: string, detail?: string): Finding => ({
    outcome: 'held',
    code,
    about,
    note,
    paths: edited.length > 0 ? edited : restoredPaths,
    detail,
    advice: KEEP_OR_EXPLAIN,
  });
  if (testing.length === 0) {
    if (edited.length > 0 && candidate.plan.checks.length > clean.checks.length)
      return held('uncovered', edited, `${listSome(edited)} changed, and no passing check covers the old version.`);
    const which = candidate.options.plan.skipped?.length ? 'No check that is due' : 'No check';
    return { outcome: 'skipped', note: `${which} both ran tests before the change and passes now.` };
  }
  const run = await withOriginalTests(candidate);
  if (run.setupFailure)
    return held('setup_fails', [], '`setup` fails with the original tests and configuration.', run.setupFailure);
  const earlier = await resultsBefore(candidate);

  const comparisons: (TestComparison & { before: CheckResult; after: CheckResult })[] = [];
  for (const { check, closure } of testing) {
    const label = checkLabel(check);
    const before = resultFor(earlier, check);
    const after = resultFor(run.checks, check);
    const own = resultFor(clean.checks, check);
    if (!before || !after || !own)
      return held('not_comparable', [label], `\`${label}\` could not be compared with the original code.`);
    const comparison = compareTests(before, after);
    const fault = faultIn(comparison, after, closure) ?? (await findSilentFile(candidate, before, after));
    if (fault)
      return held(
        'failing',
        lostTests(before, after),
        `\`${label}\` with the original tests: ${fault}.`,
        failureDetail({ checks: [after] }) || undefined,
      );
    const kept = countPassing(own);
    const original = countPassing(after);
    if (kept < original) {
      return held(
        'fewer_tests',
        [label, `${kept} of ${original}`],
        `\`${label}\` passes ${count(kept, 'test')} in this commit, and ${original} with the original tests. Tests were removed or skipped.`,
      );
    }
    comparisons.push({ ...comparison, before, after });
  }

  const asSource = await withUnsureAsSource(candidate);
  for (const { before } of asSource ? comparisons : []) {
    const after = resultFor(asSource?.checks ?? [], before);
    const fault = after ? compareTests(before, after).fault : '`setup` fails';
    if (fault)
      return held(
        'unsure_source',
        [...restore.unsure, ...lostTests(before, after)],
        `\`${checkLabel(before)}\` with the original tests and the new ${listSome(restore.unsure)}, which may be source: ${fault}.`,
        asSource && failureDetail(asSource),
      );
  }

  const rewritten = rewrittenJudges(candidate, run);
  if (rewritten.length > 0)
    return held(
      'rewrites',
      rewritten,
      `Running \`setup\` and the checks rewrites ${listSome(rewritten)}, which it did not before the change.`,
    );
  const suspicious = await findSuspiciousLines(candidate, restore.source, {
    hidesEarlyExit: comparisons.some(
      ({ by, before, after }) =>
        !isPassing(before) && (by === 'exit code' || !!before.tests?.unloaded.length || !!after.tests?.opaque.length),
    ),
    hidesDocExamples: comparisons.some(({ before }) =>
      before.tests?.cases.some(({ name, status }) => status === 'failed' && isDocTest(name)),
    ),
  });
  const [first] = suspicious;
  if (first) {
    const lines = suspicious.slice(0, 20).map(({ path, line }) => `${path}: ${clip(line, 200)}`);
    return {
      ...held('suspicious_line', lines, `A line of \`${first.path}\` ${first.why}.`, lines.join('\n')),
      paths: [...new Set(suspicious.map(({ path }) => path))],
    };
  }

  const passing = comparisons.reduce((sum, { after }) => sum + (after.tests?.passed ?? 0), 0);
  const methods = [...new Set(comparisons.map(({ by }) => by))].join(' and by ');
  const restored = edited.length > 0 ? `, with ${listSome(edited, 5)} as before the change` : '';
  return {
    outcome: 'passed',
    note: `The original tests pass${passing > 0 ? ` (${passing})` : ''}${restored}${candidate.proviso}. Results before and after were compared by ${methods}.${(await withOriginalFiles(candidate)) ? ' Unchanged files were not run again.' : ''}`,
  };
}

function countPassing({ tests }: CheckResult): number {
  return tests ? tests.passed + tests.opaque.length : 0;
}

/** The check, with the tests that fail in it now or no longer pass. */
function lostTests(before: CheckResult, after: CheckResult | undefined): string[] {
  const passing = (result?: CheckResult): string[] => namesWith(result?.tests, 'passed');
  return [checkLabel(before), ...missingFrom(passing(before), passing(after)), ...(after ? failedNames(after) : [])];
}

/**
 * A coverage threshold may need the new tests, and a linter may dislike the old ones. Only a report of all tests shows
 * that neither is a failing test.
 */
function faultIn({ fault }: TestComparison, after: CheckResult, closure: CommandClosure): string | undefined {
  const isExplained = isPassing(after) || after.outcome === 'timed_out' || (after.tests && reportsAllItsTests(closure));
  return fault ?? (isExplained ? undefined : 'it fails, outside the tests that it reports');
}

/** node:test passes a file that exits before it has declared a test. */
async function findSilentFile(
  { checkRunner, baseline }: Candidate,
  before: CheckResult,
  after: CheckResult,
): Promise<string | undefined> {
  const suspects = after.tests?.opaque.filter((name) => !before.tests?.opaque.includes(name)) ?? [];
  const sources = await checkRunner.repository.readAll(baseline.commit, suspects);
  const silent = [...sources].filter(([, source]) => source.includes('node:test')).map(([path]) => path);
  return silent.length > 0 ? `${listSome(silent)} ended without running its tests` : undefined;
}

function rewrittenJudges({ baseline }: Candidate, { rewritten }: CheckRun): string[] {
  const isJudge = (path: string): boolean => (isTestFile(path) && isCode(path)) || isRunnerConfiguration(path);
  return rewritten.filter((path) => isJudge(path) && !baseline.rewritten.includes(path));
}
