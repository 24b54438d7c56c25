import { namesItsTests } from '../../../ecosystems/read-tests.ts';
import { type CheckResult, type CheckRun, failedNames, resultFor } from '../../../goal/state/checks.ts';
import { namesOf, type Witness } from '../../../goal/state/proof/witness.ts';
import type { Candidate } from '../../candidate.ts';
import { alsoIn, missingFrom, namesWith } from '../../checks/compare-tests.ts';
import { filesHolding } from '../../trials/partial-runs.ts';
import type { Trials } from '../../trials/trials.ts';
import { changedTestFiles } from '../witness/old-runs.ts';
import { chooseMutants, type PlacedMutant } from './choose.ts';
import { type Mutation, type MutationRun, tally } from './evidence.ts';
import { inLanes, mostLanesFor, roomBeside } from './lanes.ts';
import { withNewTests, withTestsThatReach } from './likely-tests.ts';
import { editOf, isNeverLoaded } from './reach.ts';
import { type Attempt, type Suite, suitesFor, tryMutant } from './suites.ts';
import { changesOnlyTests, mutateTestedCode } from './tests-only.ts';
import { secondsLeft } from './time.ts';

/** Runs the tests that hold a witness, or that the work changed, on small wrong versions of the code. */
export function mutate(
  candidate: Candidate,
  witnesses: readonly Witness[],
): Promise<(MutationRun & Mutation) | { whyNone: string }> {
  return candidate.once('mutation', async () => {
    if (!candidate.options.mutationSeconds)
      return { whyNone: 'No deliberate faults were tried, since `mutation-minutes` is 0.' };
    const before = secondsLeft(candidate);
    const isOfTests = witnesses.length === 0 && (await changesOnlyTests(candidate));
    const run = await (isOfTests ? mutateTestedCode(candidate) : mutateChange(candidate, witnesses));
    return 'whyNone' in run ? run : { ...run, seconds: Math.round(10 * (before - secondsLeft(candidate))) / 10 };
  });
}

async function mutateChange(
  candidate: Candidate,
  witnesses: readonly Witness[],
): Promise<MutationRun | { whyNone: string }> {
  const { commit } = candidate;
  const names = namesOf(witnesses.filter(({ kind }) => kind === 'test' || kind === 'load'));
  const paths = [...(await changedTestFiles(candidate)), ...(await filesHolding(candidate, commit, names))];
  if (paths.length === 0)
    return { whyNone: 'No test was changed or fails without the change, so there is none to try faults on.' };
  const mutants = await chooseMutants(candidate);
  if (mutants.length === 0) return { whyNone: 'No changed line is of a kind that a deliberate fault can be put in.' };
  const suites = await suitesFor(candidate, paths);
  if (suites.length === 0) return { whyNone: 'No check is seen to run the test files concerned.' };
  return tryMutants(candidate, mutants, suites, names);
}

/** Each mutant meets the tests that are likeliest to catch it first. Only one that all the suites pass survives. */
async function tryMutants(
  candidate: Candidate,
  mutants: readonly PlacedMutant[],
  suites: readonly Suite[],
  witnesses: string[],
): Promise<MutationRun> {
  const suite = await withNewTests(candidate, suites[0] as Suite, witnesses);
  const reaching = await withTestsThatReach(candidate, suite, mutants);
  // A witness runs the change, so the only file with mutants needs no run to show that it is loaded.
  const isOneFile = mutants.every(({ path }) => path === mutants[0]?.path);
  const isLoaded = new Map(isOneFile && witnesses.length > 0 ? mutants.map(({ path }) => [path, true]) : []);
  const attempts = new Map<PlacedMutant, Attempt>();
  const isByNewTest = ({ fate, failure, isDoubtful }: Attempt): boolean =>
    fate === 'caught' && !isDoubtful && (!failure || failsNewTest(candidate, failure.whole, failure.run, witnesses));

  const tryOne = async (mutant: PlacedMutant, lane?: Trials): Promise<Partial<Attempt>> => {
    const { path } = mutant;
    if (isLoaded.get(path) === false) return {};
    const tree = async (): Promise<string> =>
      candidate.repository.edit(candidate.commit, [await editOf(candidate, path, mutant.source())]);
    // An old test that fails first would hide that a new one fails too.
    const bails = [...attempts.values()].some(isByNewTest);
    const stages = [...new Set([reaching.get(mutant) ?? suite, ...suites])];
    const attempt = await tryMutant(
      candidate,
      stages,
      { path, tree },
      {
        lane,
        bails,
        // With no control before it, the first run would meet what another gate's left.
        restores: attempts.size === 0 && suite === suites[0],
      },
    );
    attempts.set(mutant, attempt);
    if (!isLoaded.has(path) && !attempt.isDoubtful && attempt.fate !== 'untried')
      isLoaded.set(path, attempt.fate !== 'survived' || !(await isNeverLoaded(candidate, suites, path, lane)));
    return attempt;
  };
  const [first, second, ...others] = mutants as [PlacedMutant, ...PlacedMutant[]];
  await tryOne(first);
  // The first run may have had to build everything.
  const room = second ? await roomBeside(() => tryOne(second)) : 1;
  const lanes = Math.min(room, await mostLanesFor(candidate, [suite, ...suites], others.length));
  await inLanes(candidate, { suite, lanes }, others, tryOne);

  const unloaded = [...isLoaded.keys()].filter((path) => !isLoaded.get(path));
  const counted = [...attempts].filter(([{ path }]) => !unloaded.includes(path));
  return {
    ...tally(counted.map(([mutant, { fate }]) => ({ ...mutant, fate }))),
    unloaded: unloaded.length > 0 ? unloaded : undefined,
    isCaughtByNewTest: [...attempts.values()].some(isByNewTest),
  };
}

function failsNewTest({ baseline }: Candidate, whole: CheckResult, run: CheckRun, witnesses: string[]): boolean {
  const old = resultFor(baseline.checks, whole)?.tests;
  const names = run.checks.flatMap(failedNames);
  if (!old || !namesItsTests(old) || names.length === 0 || alsoIn(witnesses, names).length > 0) return true;
  return missingFrom(names, namesWith(old, 'passed')).length > 0;
}
