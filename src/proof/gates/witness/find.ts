import type { Edit } from '../../../git/repository.ts';
import { type CheckResult, resultFor } from '../../../goal/state/checks.ts';
import { namesOf } from '../../../goal/state/proof/witness.ts';
import type { Candidate } from '../../candidate.ts';
import { missingFrom } from '../../checks/compare-tests.ts';
import { isCode } from '../../file-kinds.ts';
import { originalsOf } from '../../originals/originals.ts';
import { editsToOldCode, newScriptsOf, withNewDependencies } from './old-code.ts';
import { changedTestFiles, type OldRun, runOld } from './old-runs.ts';

export type Witnessed = Pick<OldRun, 'witnesses' | 'output'>;

/** Runs the old code, to find what the change is seen to fix. `originalsPass` means that no test was weakened. */
export async function findWitnesses(
  candidate: Candidate,
  originalsPass: boolean,
): Promise<Witnessed | { whyNone: string }> {
  const changes = await candidate.changes();
  const { checks: passing } = await candidate.cleanRoom();
  if (changes.length === 0) return { whyNone: 'No file changed.' };
  const { setupFailure, hasNewDependencies } = candidate.baseline;
  // Where the dependencies alone make `setup` work, it says nothing of a change to the code.
  const isAboutSetup = !hasNewDependencies || !changes.some(({ path }) => isCode(path));
  if (setupFailure && isAboutSetup && originalsPass && (await setupStillFails(candidate)))
    return { witnesses: [{ kind: 'check', name: setupFailure.command }], output: setupFailure.output };
  if (passing.length === 0) return { whyNone: 'There is no passing check to run on the old code.' };

  const { restore, testing, added } = await originalsOf(candidate);
  const wasRed = (now: CheckResult): boolean => resultFor(candidate.baseline.checks, now)?.outcome !== 'passed';
  const scripts = new Map<CheckResult, string[]>();
  for (const now of passing.filter(wasRed)) scripts.set(now, await newScriptsOf(candidate, now));
  const isWritten = (now: CheckResult): boolean => added.includes(now) || Boolean(scripts.get(now)?.length);
  const hasNewTests = passing.some(isWritten) || (await changedTestFiles(candidate)).length + restore.tests.length > 0;
  const runsTests = (now: CheckResult): boolean => !now.metric && testing.some(({ check }) => check === now);

  let tried: OldRun | undefined;
  if (hasNewTests || restore.granted.length > 0) {
    tried = await withNewTests(
      candidate,
      passing.filter((now) => wasRed(now) || runsTests(now)),
      [...scripts.values()].flat(),
    );
    if (tried?.witnesses.length) return tried;
  }
  // A check that turned green because its tests or its configuration were changed says nothing of the code.
  const turnedGreen = passing.filter((now) => wasRed(now) && !isWritten(now));
  if (turnedGreen.length > 0 && originalsPass && restore.granted.length === 0) {
    const old = await runOld(candidate, await oldTree(candidate), turnedGreen);
    if (old.witnesses.length > 0) return old;
    return {
      whyNone: `What failed before the change is not seen to fail reliably there and to pass now. Run again, the old code gives: ${old.outcome}.`,
    };
  }
  if (tried)
    return {
      whyNone: `No new or changed test fails on the old code and passes on the new. The old code gives: ${tried.outcome}.`,
    };
  if (hasNewTests) return { whyNone: 'No check runs the changed tests on changed code.' };
  return {
    whyNone: `No test was added or changed, and ${turnedGreen.length > 0 ? 'the configuration of what failed before has changed' : 'whatever passes now passed before too'}.`,
  };
}

/** What the baseline's checks ran on. */
async function oldTree({ repository, baseline, commit }: Candidate): Promise<string> {
  return baseline.hasNewDependencies ? withNewDependencies(repository, baseline.commit, commit) : baseline.commit;
}

/** A download may have failed by chance, so the old code's `setup` is run once more. */
async function setupStillFails({ trials, baseline }: Candidate): Promise<boolean> {
  const { setupFailure } = await trials.run({ tree: baseline.commit, checks: [], cleanliness: 'fresh' });
  return setupFailure !== undefined;
}

/** The new tests on the old code. Nothing is run if that is the same code. */
async function withNewTests(
  candidate: Candidate,
  checks: readonly CheckResult[],
  scripts: readonly string[],
): Promise<OldRun | undefined> {
  const { code, dependencies } = await editsToOldCode(candidate, scripts);
  const run = async (edits: readonly Edit[]): Promise<OldRun> =>
    runOld(candidate, await candidate.repository.edit(candidate.commit, edits), checks);
  if (checks.length === 0 || code.length + dependencies.length === 0) return undefined;
  // A new test may need a new dependency, and the old code may need the old ones. Neither failure is a witness.
  if (code.length === 0) {
    const old = await run(dependencies);
    return { ...old, witnesses: old.witnesses.filter(({ kind }) => kind === 'test') };
  }
  const first = await run(code);
  if (dependencies.length === 0 || candidate.baseline.hasNewDependencies || first.witnesses.length === 0) return first;
  const { witnesses, outcome } = await run([...code, ...dependencies]);
  const failsToLoad = witnesses.some(({ kind }) => kind === 'load');
  const passThere = new Set(failsToLoad ? [] : missingFrom(namesOf(first.witnesses), namesOf(witnesses)));
  return { outcome, output: first.output, witnesses: first.witnesses.filter(({ name }) => !passThere.has(name)) };
}
