import { posix } from 'node:path';
import { checkLabel } from '../../../goal/contract/check.ts';
import { countTests, resultFor } from '../../../goal/state/checks.ts';
import { changesTests, type Proof } from '../../../goal/state/proof/evidence.ts';
import type { Candidate } from '../../candidate.ts';
import { alsoIn, namesWith, turnedGreen } from '../../checks/compare-tests.ts';
import { filesHolding, filesSeenIn, selectIn } from '../../trials/partial-runs.ts';
import { changesOnlyTests } from '../mutation/tests-only.ts';
import { isPlainlyFlaky, repeatOn, type Suspect } from './repeat.ts';

/** A shorter name, or a single word, could be in the goal's text by chance. */
const TELLING_NAME = /^(?=.{8}).*(?:[\s_.]|[a-z][A-Z])/;
/** A test that fails this often in a row on the old code was broken there, and not flaky. */
const STEADY_FAILURES = 5;

/** The tests that flaked in this round, and those that the goal names. With no witness, also those that the change may be for. */
export function suspectsOf(candidate: Candidate, proof: Proof): Promise<Suspect[]> {
  return candidate.once(`flaky suspects beside ${proof.witnesses?.length ?? 0} witnesses`, async () => {
    const { commit, baseline, change, options } = candidate;
    const isNamed = (name: string): boolean =>
      [name, name.split(/ [>›] |::|\//).at(-1) ?? ''].some(
        (own) => TELLING_NAME.test(own) && change.intent.includes(own),
      );
    const keepsTests = !proof.gates.some(changesTests);
    const isUnexplained = keepsTests && !proof.witnesses?.length;
    const mayGuess = isUnexplained && Boolean(options.mutationSeconds);
    const oldFiles = isUnexplained ? await candidate.repository.files(baseline.commit) : [];
    const edited = mayGuess && (await changesOnlyTests(candidate)) ? await candidate.changes() : [];
    const pointedAt = oldFiles.filter((path) => isNamed(path) || edited.some((other) => other.path === path));
    const { flakedBefore = [] } = options;

    const suspects: Suspect[] = [];
    for (const whole of (await candidate.cleanRoom()).checks.filter(({ metric }) => !metric)) {
      const hasFlaked = Boolean(whole.flaky);
      const passing = namesWith(whole.tests, 'passed');
      const before = resultFor(baseline.checks, whole);
      const names = hasFlaked ? await candidate.flakedIn(whole) : alsoIn(flakedBefore, passing);
      const isSeen = hasFlaked || names.length > 0 || flakedBefore.includes(checkLabel(whole));
      if (keepsTests && !isSeen) {
        const green = turnedGreen(before, whole);
        const named = [...green, ...(isUnexplained ? namesWith(before?.tests, 'passed') : [])].filter(isNamed);
        names.push(...(named.length > 0 ? named : green));
      }
      const paths = isSeen || names.length > 0 ? await filesHolding(candidate, commit, names) : pointedAt;
      const selected = (paths.length > 0 && (await selectIn(candidate, commit, whole, paths))?.files) || [];
      const files = await filesSeenIn(candidate, commit, whole, selected);
      const labels = [...names, ...files.map((path) => posix.basename(path))];
      const suspect = { whole, names, files, hasFlaked, isNamed: labels.some(isNamed) };
      const isWanted = isUnexplained
        ? suspect.isNamed || (mayGuess && labels.length > 0)
        : suspect.isNamed && !isSeen && (await passedAtTimes(candidate, suspect));
      if (isSeen || isWanted) suspects.push(suspect);
    }
    return suspects;
  });
}

/** Whether the work adds no test, and a test that it may be for is seen to be flaky on the old code. */
export async function isAboutFlakyTest(candidate: Candidate, proof: Proof): Promise<boolean> {
  const { commit, checks } = candidate.baseline;
  for (const suspect of await suspectsOf(candidate, proof)) {
    const before = resultFor(checks, suspect.whole);
    if (!before || countTests(suspect.whole) > countTests(before)) return false;
    // Work that makes a steady test stricter pays for only a few runs.
    const { failed } = await repeatOn(candidate, suspect, commit, STEADY_FAILURES);
    if (failed > 0 && isPlainlyFlaky(await repeatOn(candidate, suspect, commit))) return true;
  }
  return false;
}

/** A flaky test can fail on the old code and pass on the new by luck, and so be its own witness. */
async function passedAtTimes(candidate: Candidate, suspect: Suspect): Promise<boolean> {
  const { failed, runs } = await repeatOn(candidate, suspect, candidate.baseline.commit, STEADY_FAILURES);
  return failed < runs;
}
