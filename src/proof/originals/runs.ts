import type { CheckRun } from '../../goal/state/checks.ts';
import { Candidate } from '../candidate.ts';
import { allPass } from '../checks/results.ts';
import { originalsOf } from './originals.ts';
import { withOriginalFiles } from './partial.ts';

/** The worker's code and tests, with the baseline's configuration. */
export async function withOriginalConfiguration(candidate: Candidate): Promise<CheckRun> {
  const { restore, checks } = await originalsOf(candidate);
  return candidate.runWith(restore.configuration, checks);
}

/** The worker's code, with the baseline's configuration and tests. */
export async function withOriginalTests(candidate: Candidate): Promise<CheckRun> {
  const { restore, checks, testing } = await originalsOf(candidate);
  const partly = await withOriginalFiles(candidate);
  if (partly) return partly;
  const configured = await withOriginalConfiguration(candidate);
  const needed = allPass(configured) ? testing.map(({ check }) => check) : checks;
  if (restore.tests.length === 0 || needed.length === 0) return configured;
  return candidate.runWith([...restore.configuration, ...restore.tests], needed);
}

/** Like `withOriginalTests`, with the worker's version of the files that may be source. Absent if there are none. */
export async function withUnsureAsSource(candidate: Candidate): Promise<CheckRun | undefined> {
  const { restore, testing } = await originalsOf(candidate);
  if (restore.tests.every(({ path, isNew }) => isNew || !restore.unsure.includes(path))) return undefined;
  // The worker's version may need the new files beside it.
  const edits = [...restore.configuration, ...restore.tests.filter(({ path }) => !restore.unsure.includes(path))];
  return candidate.runWith(
    edits,
    testing.map(({ check }) => check),
  );
}
