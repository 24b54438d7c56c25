import type { Check } from '../../../goal/contract/check.ts';
import { type CheckResult, describeResult, failedNames, resultFor } from '../../../goal/state/checks.ts';
import { inOrderOfStrength, namesOf, type Witness } from '../../../goal/state/proof/witness.ts';
import type { Candidate } from '../../candidate.ts';
import { alsoIn, missingFrom } from '../../checks/compare-tests.ts';
import { failureDetail } from '../../checks/results.ts';
import { originalsOf } from '../../originals/originals.ts';
import { filesHolding, selectIn, subsetOf, withSubset } from '../../trials/partial-runs.ts';
import { needsSecondRun, witnessesIn } from './compare.ts';

/** Old or throwing code may hang. The margin over the real code's time allows for a slow machine. */
export const timeoutFor = (seconds: number): number => 60 + 10 * seconds;

export interface OldRun {
  witnesses: Witness[];
  /** How the witnesses fail on the old code, which shows whether they fail for the right reason. */
  output: string;
  /** How the checks did on the old code. */
  outcome: string;
}

/** A check, or a narrower form of it, to run on the old code. */
interface CheckVariant {
  check: Check;
  builds: readonly Check[];
  /** The check's result, from what ran. */
  read: (ran: CheckResult) => CheckResult;
  /** A result with no witness is final, so the whole check need not run. */
  isConclusive: boolean;
}

/** Runs checks on a tree with the old code. Only the test files concerned run, unless they may miss a witness. */
export async function runOld(candidate: Candidate, tree: string, checks: readonly CheckResult[]): Promise<OldRun> {
  const runs: OldRun[] = [];
  for (const now of checks) {
    const whole = {
      check: now,
      builds: candidate.buildsBefore([now]),
      read: (ran: CheckResult) => ran,
      isConclusive: true,
    };
    const narrow = await (tree === candidate.baseline.commit
      ? variantForFormerFailures(candidate, now)
      : variantForChangedFiles(candidate, now));
    const first = narrow && (await compareWithOldCode(candidate, tree, now, narrow));
    runs.push(
      first && (first.witnesses.length > 0 || narrow.isConclusive)
        ? first
        : await compareWithOldCode(candidate, tree, now, whole),
    );
  }
  return {
    witnesses: inOrderOfStrength(runs.flatMap(({ witnesses }) => witnesses)),
    output: runs.flatMap(({ output }) => output || []).join('\n\n'),
    outcome: runs.map(({ outcome }) => outcome).join('; '),
  };
}

/** The test files that the work changed, or whose tests it changed. */
export async function changedTestFiles(candidate: Candidate): Promise<string[]> {
  const { restore } = await originalsOf(candidate);
  const present = (await candidate.changes()).filter(({ after }) => after).map(({ path }) => path);
  const judging = new Set([...restore.tests, ...restore.granted].map(({ path }) => path));
  const others = new Set([...restore.source, ...restore.configuration].map(({ path }) => path));
  return present.filter((path) => judging.has(path) || !others.has(path));
}

async function variantForChangedFiles(candidate: Candidate, now: CheckResult): Promise<CheckVariant | undefined> {
  const paths = await changedTestFiles(candidate);
  const subset = await subsetOf(candidate, now, paths);
  if (!subset?.own) return undefined;
  return {
    check: { command: subset.command },
    builds: subset.builds,
    read: (ran) => withSubset(now, subset, ran),
    isConclusive:
      subset.files.length === paths.length && resultFor(candidate.baseline.checks, now)?.outcome === 'passed',
  };
}

async function variantForFormerFailures(candidate: Candidate, now: CheckResult): Promise<CheckVariant | undefined> {
  const { commit, checks } = candidate.baseline;
  const before = resultFor(checks, now);
  const names = before && !now.metric ? failedNames(before) : [];
  const selection =
    names.length > 0 && (await selectIn(candidate, commit, now, await filesHolding(candidate, commit, names)));
  if (!before?.tests || !selection || selection.files.length === 0) return undefined;
  const { tests } = before;
  // The baseline's result stands, with only those failures that were seen again.
  const read = (ran: CheckResult): CheckResult => {
    const again = new Set(alsoIn(names, failedNames(ran)));
    const cases = tests.cases.filter(({ name, status }) => status !== 'failed' || again.has(name));
    const unloaded = tests.unloaded.filter((name) => again.has(name));
    return again.size > 0 ? { ...before, excerpt: ran.excerpt, tests: { ...tests, cases, unloaded } } : now;
  };
  return { check: { command: selection.command }, builds: candidate.buildsBefore([now]), read, isConclusive: false };
}

async function compareWithOldCode(
  candidate: Candidate,
  tree: string,
  now: CheckResult,
  { check, builds, read }: CheckVariant,
): Promise<OldRun> {
  const baseline = resultFor(candidate.baseline.checks, now) ?? now;
  const seconds = timeoutFor(Math.max(now.seconds, baseline.seconds));
  const onOldCode = async (attempt: number): Promise<CheckResult | undefined> => {
    const run = await candidate.trials.run({ tree, checks: [check], builds, seconds, attempt });
    return candidate.resultAs(now, run);
  };
  const ran = await onOldCode(1);
  if (!ran) return { witnesses: [], output: '', outcome: '`setup` fails' };
  // Where the runner names what flaked, the check's other tests can still be witnesses.
  const flaked = now.flaky ? await candidate.flakedIn(now) : [];
  const isSteady = ({ kind, name }: Witness): boolean =>
    flaked.length === 0 || (kind === 'test' && alsoIn([name], flaked).length === 0);
  const sides = { baseline, old: read(ran), now: flaked.length > 0 ? { ...now, flaky: undefined } : now };
  const found = witnessesIn(sides).filter(isSteady);
  const doubted = found.filter((witness) => needsSecondRun(witness, sides));
  const again = doubted.length > 0 && (await onOldCode(2));
  const repeated = again ? namesOf(witnessesIn({ ...sides, old: read(again) })) : [];
  const unconfirmed = new Set(missingFrom(namesOf(doubted), repeated));
  const witnesses = found.filter(({ name }) => !unconfirmed.has(name));
  // Reports show what ran, and not what was worked out from it.
  const output = witnesses.length > 0 ? failureDetail({ checks: [{ ...ran, command: check.command }] }) : '';
  return { witnesses, output, outcome: describeResult(ran) };
}
