import type { Edit } from '../../git/repository.ts';
import { type CheckResult, describeResult, resultFor } from '../../goal/evidence.ts';
import { inOrderOfStrength, type Witness } from '../../goal/witness.ts';
import type { Candidate } from '../candidate.ts';
import { inFreshCheckout } from '../checks/check-runner.ts';
import { failureDetail } from '../checks/results.ts';
import { runChecks } from '../checks/run.ts';
import { runSetup } from '../checks/setup.ts';
import { isCode, isTestFile } from '../file-kinds.ts';
import { needsSecondRun, type Sides, witnessesIn } from './compare.ts';
import { editsToOldCode, newScriptsOf, withNewDependencies } from './old-code.ts';

/** The bug may be that the old code hangs. This much longer than the new code takes is no slow machine. */
const patience = (seconds: number): number => 60 + 10 * seconds;

export interface Witnessed {
  witnesses: Witness[];
  /** How they fail on the old code, which shows whether they fail for the right reason. */
  output: string;
}

interface OldRun extends Witnessed {
  /** How the checks did there. */
  outcome: string;
}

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

  const { restore, testing, added } = await candidate.originals();
  const wasRed = (now: CheckResult): boolean => resultFor(candidate.baseline.checks, now)?.outcome !== 'passed';
  const scripts = new Map<CheckResult, string[]>();
  for (const now of passing.filter(wasRed)) scripts.set(now, await newScriptsOf(candidate, now));
  const isWritten = (now: CheckResult): boolean => added.includes(now) || Boolean(scripts.get(now)?.length);
  const hasNewTests =
    restore.tests.length > 0 || passing.some(isWritten) || changes.some(({ path }) => isTestFile(path));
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
    const old = await runOld(candidate, await oldCommit(candidate), [], turnedGreen);
    if (old.witnesses.length > 0) return old;
    return {
      whyNone: `What failed at the baseline is not seen to fail reliably there and to pass now. Run again, the old code gives: ${old.outcome}.`,
    };
  }
  if (tried)
    return {
      whyNone: `No new or changed test fails on the old code and passes on the new. The old code gives: ${tried.outcome}.`,
    };
  if (hasNewTests) return { whyNone: 'No check runs the changed tests on code that differs from the baseline.' };
  return {
    whyNone: `No test was added or changed, and ${turnedGreen.length > 0 ? 'the configuration of what failed before has changed' : 'whatever passes now passed before too'}.`,
  };
}

/** What the baseline's checks ran on. */
async function oldCommit({ repository, baseline, commit }: Candidate): Promise<string> {
  if (!baseline.hasNewDependencies) return baseline.commit;
  return repository.commit(
    await withNewDependencies(repository, baseline.commit, commit),
    [baseline.commit],
    'Proof\n',
  );
}

/** A download may have failed by chance, so the old code's `setup` is run once more. */
async function setupStillFails({ checkRunner, baseline }: Candidate): Promise<boolean> {
  const { failure } = await inFreshCheckout(checkRunner, baseline.commit, (checkout) =>
    runSetup(checkout, checkRunner),
  );
  return failure?.command === baseline.setupFailure?.command;
}

/** The new tests on the old code. Nothing is run if that is the same code. */
async function withNewTests(
  candidate: Candidate,
  checks: readonly CheckResult[],
  scripts: readonly string[],
): Promise<OldRun | undefined> {
  const { code, dependencies } = await editsToOldCode(candidate, scripts);
  const run = (edits: readonly Edit[]): Promise<OldRun> => runOld(candidate, candidate.commit, edits, checks);
  if (checks.length === 0 || code.length + dependencies.length === 0) return undefined;
  // A new test may need a new dependency, and the old code may need the old ones. Neither failure is a witness.
  if (code.length === 0) {
    const old = await run(dependencies);
    return { ...old, witnesses: old.witnesses.filter(({ kind }) => kind === 'test') };
  }
  const first = await run(code);
  if (dependencies.length === 0 || candidate.baseline.hasNewDependencies || first.witnesses.length === 0) return first;
  const { witnesses, outcome } = await run([...code, ...dependencies]);
  const failsThereToo = ({ name }: Witness): boolean =>
    witnesses.some((other) => other.kind === 'load' || other.name === name);
  return { outcome, output: first.output, witnesses: first.witnesses.filter(failsThereToo) };
}

async function runOld(
  candidate: Candidate,
  base: string,
  edits: readonly Edit[],
  checks: readonly CheckResult[],
): Promise<OldRun> {
  const { checkRunner, repository, baseline } = candidate;
  const commit =
    edits.length > 0 ? await repository.commit(await repository.edit(base, edits), [base], 'Proof\n') : base;
  return inFreshCheckout(checkRunner, commit, async (checkout) => {
    if ((await runSetup(checkout, checkRunner)).failure) return { witnesses: [], output: '', outcome: '`setup` fails' };
    const outcomes: string[] = [];
    const witnesses: Witness[] = [];
    const failures: CheckResult[] = [];
    for (const now of checks) {
      const before = resultFor(baseline.checks, now) ?? now;
      const seconds = Math.min(checkRunner.limits.seconds, patience(Math.max(now.seconds, before.seconds)));
      const compare = async (): Promise<Sides> => {
        const ran = await runChecks(checkout, [now], [], { ...checkRunner.limits, seconds });
        outcomes[checks.indexOf(now)] = ran.map(describeResult).join();
        const [old = now] = candidate.withoutKnown(ran);
        return { baseline: before, old, now };
      };
      const sides = await compare();
      const found = witnessesIn(sides);
      const doubted = found.filter((witness) => needsSecondRun(witness, sides));
      const repeated = doubted.length > 0 ? witnessesIn(await compare()).map(({ name }) => name) : [];
      const confirmed = found.filter((witness) => !doubted.includes(witness) || repeated.includes(witness.name));
      witnesses.push(...confirmed);
      if (confirmed.length > 0) failures.push(sides.old);
    }
    return {
      witnesses: inOrderOfStrength(witnesses),
      output: failureDetail({ checks: failures }),
      outcome: outcomes.join('; '),
    };
  });
}
