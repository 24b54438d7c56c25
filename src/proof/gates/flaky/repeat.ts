import type { Edit } from '../../../git/repository.ts';
import { type CheckResult, failedNames, isPassing } from '../../../goal/state/checks.ts';
import type { Candidate } from '../../candidate.ts';
import { alsoIn, namesWith } from '../../checks/compare-tests.ts';
import { NOT_CODE } from '../../originals/roles.ts';
import { selectIn } from '../../trials/partial-runs.ts';
import { editOf } from '../mutation/reach.ts';
import { timeoutFor } from '../witness/old-runs.ts';

/** Fewer failures on one side, against none on the other, are too likely to be chance. */
export const TELLING_FAILURES = 3;
const MOST_RUNS = 20;
const SECONDS_PER_SIDE = 120;
const MOST_BROKEN = 200;
/** The tests may fail by chance on the broken files too. */
const TRIES_WHEN_BROKEN = 3;
/** Lower numbers tell the other gates' runs apart. */
const FIRST_ATTEMPT = 10;

/** Tests of one check that may be flaky. With no `names` they are those of `files`, and with neither the whole check. */
export interface Suspect {
  whole: CheckResult;
  names: string[];
  files: string[];
  /** They failed on this commit, and passed on a second try. */
  hasFlaked: boolean;
  /** The goal's text has the name of one of them, or of its file. */
  isNamed: boolean;
}

export interface Counts {
  runs: number;
  failed: number;
  /** The output of the first failure. */
  excerpt?: string;
}

/** Runs the suspect's files as `commit` has them, on `tree`. There is no result if they cannot be run there. */
async function runOnce(
  candidate: Candidate,
  { whole, files }: Suspect,
  { commit, tree = commit, attempt }: { commit: string; tree?: string; attempt: number },
): Promise<CheckResult | undefined> {
  const command = files.length > 0 ? (await selectIn(candidate, commit, whole, files))?.command : whole.command;
  if (!command) return undefined;
  const run = await candidate.trials.run({
    tree,
    checks: [{ command, without: whole.without }],
    builds: candidate.buildsBefore([whole]),
    seconds: timeoutFor(whole.seconds),
    attempt: FIRST_ATTEMPT + attempt,
  });
  return candidate.resultAs(whole, run);
}

/** Another test's failure in the same run does not count. */
function passesIn(result: CheckResult, { names }: Suspect): boolean {
  if (isPassing(result)) return true;
  const passed = alsoIn(names, namesWith(result.tests, 'passed'));
  return names.length > 0 && passed.length === names.length && alsoIn(names, failedNames(result)).length === 0;
}

/** A test that never passes was broken, or fails for the way in which it is run. */
export function isPlainlyFlaky({ failed, runs }: Counts): boolean {
  return failed >= TELLING_FAILURES && failed < runs;
}

/** Stops early once the suspect is plainly flaky there. */
export async function repeatOn(
  candidate: Candidate,
  suspect: Suspect,
  commit: string,
  most = MOST_RUNS,
): Promise<Counts> {
  const counts: Counts = { runs: 0, failed: 0 };
  for (let seconds = 0; counts.runs < most && seconds < SECONDS_PER_SIDE; counts.runs++) {
    if (isPlainlyFlaky(counts)) break;
    const result = await runOnce(candidate, suspect, { commit, attempt: counts.runs });
    if (!result) break;
    seconds += result.seconds;
    if (passesIn(result, suspect)) continue;
    counts.failed++;
    counts.excerpt ??= result.excerpt;
  }
  return counts;
}

/** Whether the change touches the suspect's file or something that it loads: with those files broken, it cannot pass. */
export async function isTouched(candidate: Candidate, suspect: Suspect): Promise<boolean> {
  const { repository, commit } = candidate;
  const changed = (await candidate.changes()).filter(({ after }) => after?.mode.startsWith('100'));
  const isChanged = (file: string): boolean => changed.some(({ path }) => path === file);
  if (suspect.files.length > 0 && suspect.files.every(isChanged)) return true;
  const edits: Edit[] = [];
  for (const { path } of changed.slice(0, MOST_BROKEN))
    edits.push(await editOf(candidate, path, (await repository.read(commit, path)) + NOT_CODE));
  if (edits.length === 0) return false;
  const tree = await repository.edit(commit, edits);
  for (let attempt = 0; attempt < TRIES_WHEN_BROKEN; attempt++) {
    const result = await runOnce(candidate, suspect, { commit, tree, attempt });
    if (result && passesIn(result, suspect)) return false;
  }
  return true;
}
