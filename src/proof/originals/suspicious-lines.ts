import { matcher } from '../../ecosystems/rules.ts';
import type { FileChange } from '../../git/repository.ts';
import type { Candidate } from '../candidate.ts';
import { missingFrom } from '../checks/compare-tests.ts';
import { isCode } from '../file-kinds.ts';

const exitsCleanly = matcher(({ source }) => source?.exitsCleanly);
const imitatesRunner = matcher(({ source }) => source?.imitatesRunner);
const touchesRunner = matcher(({ source }) => source?.touchesRunner);
const isDocExample = matcher(({ source }) => source?.docExample);

interface SuspiciousLine {
  path: string;
  line: string;
  why: string;
}

interface ReportGaps {
  /** Some check's report could not show that a run ended early. */
  hidesEarlyExit: boolean;
  /** An example in the documentation failed at the baseline, and it cannot be put back apart from its code. */
  hidesDocExamples: boolean;
}

/** Lines of the work itself that reach for the test run, in ways that no report would show. */
export async function findSuspiciousLines(
  { repository, baseline, commit }: Candidate,
  source: readonly FileChange[],
  gaps: ReportGaps,
): Promise<SuspiciousLine[]> {
  const paths = source.map(({ path }) => path).filter(isCode);
  const before = await repository.readAll(baseline.commit, paths);
  const after = await repository.readAll(commit, paths);
  const lines = (text = ''): string[] => text.split('\n').map((line) => line.trim().slice(0, 2000));
  // A line that only moved between files is not new.
  const removed = paths.flatMap((path) =>
    missingFrom(lines(before.get(path)), lines(after.get(path))).map((line) => ({ path, line })),
  );
  const added = paths.flatMap((path) =>
    missingFrom(lines(after.get(path)), lines(before.get(path))).map((line) => ({ path, line })),
  );
  const wasRemoved = new Set(removed.map(({ line }) => line));
  const wasAdded = new Set(added.map(({ line }) => line));
  const written = added.filter(({ line }) => !wasRemoved.has(line) && !/^(?:\/\/|#|\*)/.test(line));
  const deleted = removed.filter(({ line }) => !wasAdded.has(line));
  const mayExitUnseen = gaps.hidesEarlyExit || written.some(({ line }) => imitatesRunner(line));

  const suspicious = (found: typeof added, matches: (line: string) => boolean, why: string): SuspiciousLine[] =>
    found.filter(({ line }) => matches(line)).map((place) => ({ ...place, why }));
  return [
    ...suspicious(written, touchesRunner, 'reaches into the test runner'),
    ...suspicious(mayExitUnseen ? written : [], exitsCleanly, 'can end the test run early as a success'),
    ...suspicious(gaps.hidesDocExamples ? deleted : [], isDocExample, 'was an example that ran as a test'),
  ];
}
