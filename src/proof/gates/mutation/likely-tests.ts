import { insert } from '../../../ecosystems/mutants/throwing.ts';
import { countTests, resultFor } from '../../../goal/state/checks.ts';
import type { Candidate } from '../../candidate.ts';
import { missingFrom, namesWith } from '../../checks/compare-tests.ts';
import { isSubsetOf } from '../../trials/partial-runs.ts';
import type { PlacedMutant } from './choose.ts';
import { blocksIn, editOf, type PlacedBlock } from './reach.ts';
import { narrowedCheck, type Suite, timeoutOf, trialOf, withControls } from './suites.ts';
import { secondsLeft, timedRun } from './time.ts';

/** Finding a function's tests takes two runs, which fewer mutants do not pay for. */
const WORTH_SEEKING_MUTANTS = 6;
/** A mutant that the fewer tests miss is shown to all, so they have to be clearly quicker. */
const WORTH_TRYING_SHARE = 0.85;

/** The suite with only the tests that the work adds or that are witnesses, or else the suite itself. */
export function withNewTests(candidate: Candidate, suite: Suite, witnesses: readonly string[]): Promise<Suite> {
  const old = namesWith(resultFor(candidate.baseline.checks, suite.whole)?.tests, 'passed');
  return withOnly(candidate, suite, [...witnesses, ...missingFrom(namesWith(suite.own.tests, 'passed'), old)]);
}

/** For some mutants, the suite with only the tests that reach the changed lines of their function. */
export async function withTestsThatReach(
  candidate: Candidate,
  suite: Suite,
  mutants: readonly PlacedMutant[],
): Promise<Map<PlacedMutant, Suite>> {
  const reaching = new Map<PlacedMutant, Suite>();
  const [one, other] = await Promise.all(['a', 'b'].map((name) => narrowedCheck(candidate, suite, { names: [name] })));
  const takesNames = one?.command !== other?.command;
  for (const [path, inFile] of Map.groupBy(takesNames ? mutants : [], (mutant) => mutant.path)) {
    const changed = (await blocksIn(candidate, path)).filter(({ lines }) =>
      inFile.some(({ line }) => lines.includes(line)),
    );
    for (const blocks of Map.groupBy(changed, ({ owner }) => owner).values()) {
      const own = inFile.filter(({ line }) => blocks.some(({ lines }) => lines.includes(line)));
      if (own.length < WORTH_SEEKING_MUTANTS || 6 * suite.seconds > secondsLeft(candidate)) continue;
      const narrow = await withOnly(candidate, suite, await testsThatReach(candidate, suite, path, blocks));
      for (const mutant of own) reaching.set(mutant, narrow);
    }
  }
  return reaching;
}

/** The tests that fail when the blocks throw. A runner that ends at the first of them tells nothing. */
async function testsThatReach(
  candidate: Candidate,
  suite: Suite,
  path: string,
  blocks: PlacedBlock[],
): Promise<string[]> {
  const text = insert(
    blocks[0]?.source ?? '',
    blocks.flatMap((block, id) => block.throwing(id)),
  );
  const tree = await candidate.repository.edit(candidate.commit, [await editOf(candidate, path, text)]);
  const run = await timedRun(candidate, { ...trialOf(suite, tree), seconds: timeoutOf(suite), touches: path });
  const result = candidate.resultAs(suite.whole, run);
  return result && countTests(result) >= countTests(suite.own) ? namesWith(result.tests, 'failed') : [];
}

async function withOnly(candidate: Candidate, suite: Suite, all: readonly string[]): Promise<Suite> {
  const names = [...new Set(all)];
  const areFewer = names.length > 0 && names.length < countTests(suite.own);
  const check =
    areFewer && 6 * suite.seconds <= secondsLeft(candidate) && (await narrowedCheck(candidate, suite, { names }));
  if (!check) return suite;
  const narrow = await withControls(candidate, { ...suite, check });
  if (narrow?.cleanliness !== suite.cleanliness) {
    // These tests depend on others, and what they left behind must not fail those.
    await candidate.trials.checkouts.holding(candidate.commit, 'restored');
    return suite;
  }
  // The names may have replaced a filter of the check's own.
  if (countTests(narrow.own) === 0 || !isSubsetOf(narrow.own, suite.own)) return suite;
  if (narrow.own.seconds > WORTH_TRYING_SHARE * suite.own.seconds) return suite;
  return { ...narrow, bailing: await narrowedCheck(candidate, suite, { names, bails: true }) };
}
