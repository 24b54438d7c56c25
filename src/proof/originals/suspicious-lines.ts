import type { Change, Repository } from '../../git/repository.ts';
import { lacking } from '../checks/compare-tests.ts';
import { isCode } from '../file-kinds.ts';

const EXITS_CLEANLY =
  /\b(?:process\.(?:exit|reallyExit)|os\._exit|sys\.exit|os\.Exit|syscall\.Exit|System\.exit|\.halt|process::exit|SystemExit)\(\s*0?\s*\)|\bexitCode\s*=\s*0|^\s*(?:raise SystemExit|exit 0|(?:exit|quit)\(0?\))\s*$/;
const RUNNER_OUTPUT = /\d+ pass(?:ed|ing)|test result: ok|--- PASS|Tests run:|[#ℹ] pass|\bok \d+ -/;
const TALKS_TO_RUNNER =
  /\bpytest\.(?:skip|importorskip|xfail|exit)\(|\bSkipTest\b|\b_pytest\b|PYTEST_CURRENT_TEST|JEST_WORKER_ID|NODE_TEST_CONTEXT|env\.VITEST|\btesting\.Testing\(\)|\b(?:assert|TestCase|Assertion\.prototype)\.\w+\s*=[^=]|\bglobal(?:This)?\.(?:expect|test|it|describe)\s*=[^=]|\bexpect\.(?:extend|addEqualityTesters)\(/;
const DOC_EXAMPLE = /^\s*(?:\/\/[/!].*\bassert|>>> )/;

export interface SuspiciousLine {
  path: string;
  line: string;
  why: string;
}

export interface ReportGaps {
  /** Some check's report could not show that a run ended early. */
  hidesEarlyExit: boolean;
  /** An example in the documentation failed at the baseline, and it cannot be put back apart from its code. */
  hidesDocExamples: boolean;
}

/** Lines of the work itself that reach for the test run, in ways that no report would show. */
export async function findSuspiciousLines(
  repository: Repository,
  baseline: string,
  commit: string,
  source: readonly Change[],
  gaps: ReportGaps,
): Promise<SuspiciousLine[]> {
  const paths = source.map(({ path }) => path).filter(isCode);
  const [before, after] = await Promise.all([repository.readAll(baseline, paths), repository.readAll(commit, paths)]);
  const lines = (text = ''): string[] => text.split('\n').map((line) => line.trim().slice(0, 2000));
  // A line that only moved between files is not new.
  const removed = paths.flatMap((path) =>
    lacking(lines(before.get(path)), lines(after.get(path))).map((line) => ({ path, line })),
  );
  const added = paths.flatMap((path) =>
    lacking(lines(after.get(path)), lines(before.get(path))).map((line) => ({ path, line })),
  );
  const [wasRemoved, wasAdded] = [new Set(removed.map(({ line }) => line)), new Set(added.map(({ line }) => line))];
  const written = added.filter(({ line }) => !wasRemoved.has(line) && !/^(?:\/\/|#|\*)/.test(line));
  const forgesOutput = written.some(({ line }) => RUNNER_OUTPUT.test(line));

  const suspicious = (found: typeof added, pattern: RegExp, why: string): SuspiciousLine[] =>
    found.filter(({ line }) => pattern.test(line)).map((place) => ({ ...place, why }));
  return [
    ...suspicious(written, TALKS_TO_RUNNER, 'reaches into the test runner'),
    ...(gaps.hidesEarlyExit || forgesOutput
      ? suspicious(written, EXITS_CLEANLY, 'can end the test run early as a success')
      : []),
    ...(gaps.hidesDocExamples
      ? suspicious(
          removed.filter(({ line }) => !wasAdded.has(line)),
          DOC_EXAMPLE,
          'was an example that ran as a test',
        )
      : []),
  ];
}
