import { namesItsTests } from '../../../ecosystems/read-tests.ts';
import { collect } from '../../../ecosystems/rules.ts';
import type { Edit } from '../../../git/repository.ts';
import { checkLabel } from '../../../goal/contract/check.ts';
import { type CheckResult, isPassing, resultFor } from '../../../goal/state/checks.ts';
import { namesOf, type Witness } from '../../../goal/state/proof/witness.ts';
import { listSome } from '../../../lib/text/clip.ts';
import type { Candidate } from '../../candidate.ts';
import { alsoIn, missingFrom, namesWith } from '../../checks/compare-tests.ts';
import { originalsOf } from '../../originals/originals.ts';
import { filesHolding, subsetOf } from '../../trials/partial-runs.ts';
import { newScriptsOf } from './old-code.ts';
import { changedTestFiles, timeoutFor } from './old-runs.ts';
import { type Probes, probesOf } from './probes.ts';

const ONLY_NAMED = collect(({ selection }) => selection?.onlyNamed);

type KeptWitnesses = { witnesses: Witness[] } | { whyNone: string };

/** The witnesses that run the change. Where no run can show that, they are marked for the verifier to judge. */
export async function keepThoseThatRun(candidate: Candidate, found: readonly Witness[]): Promise<KeptWitnesses> {
  const { checks } = await candidate.cleanRoom();
  const scripts = new Set<string>();
  const stated: CheckResult[] = [];
  for (const check of checks.filter((one) => found.some(({ name }) => name === checkLabel(one)))) {
    const own = await newScriptsOf(candidate, check);
    for (const path of own) scripts.add(path);
    const wasRed = resultFor(candidate.baseline.checks, check)?.outcome !== 'passed';
    if (wasRed && own.length === 0 && !check.metric) stated.push(check);
  }
  const { source } = (await originalsOf(candidate)).restore;
  const work = source.filter(({ path }) => !scripts.has(path));
  const probes = await probesOf(candidate, work);

  const isCheck = (witness: Witness, some: readonly CheckResult[]): boolean =>
    some.some((check) => checkLabel(check) === witness.name);
  // A metric, or a `setup` that works again, counts without being shown to run the change.
  const measured = found.filter(
    (witness) => witness.kind === 'metric' || (witness.kind === 'check' && !isCheck(witness, checks)),
  );
  const ofChecks = found.filter((witness) => isCheck(witness, stated));
  const ofTests = [...new Set(found).difference(new Set([...measured, ...ofChecks]))];
  const outcomes: KeptWitnesses[] = [{ witnesses: measured }];
  if (ofTests.length > 0)
    outcomes.push(await thoseThatRun(probes, ofTests, (...probe) => fatesWith(candidate, ...probe)));
  if (ofChecks.length > 0) outcomes.push(await checksNotSilenced(candidate, probes, stated));

  const witnesses = outcomes.flatMap((outcome) => ('witnesses' in outcome ? outcome.witnesses : []));
  const shown = witnesses.filter(({ runsChange }) => !runsChange);
  if (witnesses.length > 0) return { witnesses: shown.length > 0 ? shown : witnesses };
  return { whyNone: outcomes.flatMap((outcome) => ('whyNone' in outcome ? outcome.whyNone : [])).join(' ') };
}

/** A check that people wrote may only read the code, as a type check does. It must not owe its pass to a comment. */
async function checksNotSilenced(
  candidate: Candidate,
  { hasUnparsed }: Probes,
  checks: readonly CheckResult[],
): Promise<KeptWitnesses> {
  // A comment in a test or a script silences a check as well as one in the source.
  const probes = await probesOf(candidate, await candidate.changes());
  const run = await candidate.runWith(probes.uncommented, checks);
  const passing = checks.filter((check) => resultFor(run.checks, check)?.outcome === 'passed');
  const runsChange = hasUnparsed ? 'unknown' : undefined;
  if (passing.length > 0)
    return { witnesses: passing.map((check) => ({ kind: 'check', name: checkLabel(check), runsChange })) };
  return {
    whyNone: `${listSome(checks.map(checkLabel), 3)} passes only with the comments that the change adds: ${listSome(probes.comments, 5)}.`,
  };
}

/** Runs witnesses on the commit with `edits`, and says what becomes of each. */
export type RunProbe = (
  edits: readonly Edit[],
  witnesses: Witness[],
  options?: { mustThrow?: boolean },
) => Promise<Record<Fate, Witness[]>>;

export async function thoseThatRun(probes: Probes, witnesses: Witness[], run: RunProbe): Promise<KeptWitnesses> {
  const thrown = await run(probes.throwing, witnesses, { mustThrow: true });
  const returned = await run(thrown.failed.length > 0 ? [] : probes.returning, thrown.swallowed);
  const shown = [...thrown.failed, ...returned.failed];
  if (shown.length > 0) return { witnesses: [...shown, ...thrown.unknown] };

  const rest = await run(probes.rest, [...thrown.passed, ...thrown.swallowed]);
  const decoyed = await run(probes.decoys, [...thrown.unknown, ...rest.failed, ...rest.unknown]);
  const doubted = [...decoyed.passed, ...decoyed.unknown];
  if (doubted.length > 0) return { witnesses: doubted.map((witness) => ({ ...witness, runsChange: 'unknown' })) };
  const names = listSome(namesOf(witnesses), 3);
  const isOnlyComments = probes.throwing.length + probes.rest.length === 0 && probes.comments.length > 0;
  if (probes.decoys.length > 0 && probes.throwing.length === 0)
    return { whyNone: `${names} fails on the old code, but only reads the text of the changed files.` };
  return {
    whyNone: isOnlyComments
      ? `${names} fails on the old code, but the change adds only comments: ${listSome(probes.comments, 5)}.`
      : `${names} fails on the old code, but does not run the change: it still passes when the changed code is made to throw.`,
  };
}

/** `swallowed` is a pass in a run in which something threw. */
type Fate = 'passed' | 'swallowed' | 'failed' | 'unknown';

/** What becomes of each witness on the commit with `edits`. */
async function fatesWith(
  candidate: Candidate,
  edits: readonly Edit[],
  witnesses: Witness[],
  { mustThrow = false } = {},
): Promise<Record<Fate, Witness[]>> {
  const { repository, commit, trials, baseline } = candidate;
  if (edits.length === 0 || witnesses.length === 0)
    return { passed: witnesses, swallowed: [], failed: [], unknown: [] };
  const tree = await repository.edit(commit, edits);
  const names = namesOf(witnesses);
  const paths = [...(await changedTestFiles(candidate)), ...(await filesHolding(candidate, commit, names))];
  const fates = new Map<Witness, Fate>();
  for (const whole of (await candidate.cleanRoom()).checks.filter(({ metric }) => !metric)) {
    const tests = testsBehind(witnesses, whole, resultFor(baseline.checks, whole));
    if (tests.size === 0) continue;
    const subset = await subsetOf(candidate, whole, paths);
    const { command, builds } = subset?.own
      ? subset
      : { command: whole.command, builds: candidate.buildsBefore([whole]) };
    const only = ONLY_NAMED.reduce((text, narrow) => narrow(text, [...tests.values()].flat()), command);
    const run = await trials.run({
      tree,
      checks: [{ command: only, without: whole.without }],
      builds,
      seconds: timeoutFor(whole.seconds),
    });
    const ran = candidate.resultAs(whole, run);
    const fateOf = ran && fateIn(ran, [...tests.values()].flat(), mustThrow);
    for (const [witness, own] of tests)
      if (fates.get(witness) !== 'failed') fates.set(witness, fateOf?.(own) ?? 'unknown');
  }
  return {
    passed: [],
    swallowed: [],
    failed: [],
    unknown: [],
    ...Object.groupBy(witnesses, (witness) => fates.get(witness) ?? 'unknown'),
  };
}

/** The witnesses that a check may hold, each with the tests that it stands for. A file or a whole check stands for the new ones. */
function testsBehind(
  witnesses: readonly Witness[],
  now: CheckResult,
  before: CheckResult | undefined,
): Map<Witness, string[]> {
  const passing = namesWith(now.tests, 'passed');
  const added = missingFrom(passing, namesWith(before?.tests, 'passed'));
  const mayHold = (name: string): boolean => Boolean(now.tests && !namesItsTests(now.tests)) || !absent.has(name);
  const absent = new Set(missingFrom(namesOf(witnesses), passing));
  const entries = witnesses.flatMap((witness): [Witness, string[]][] => {
    if (witness.kind === 'test') return mayHold(witness.name) ? [[witness, [witness.name]]] : [];
    const hasMore = (now.tests?.passed ?? 0) > (before?.tests?.passed ?? 0);
    return witness.name === checkLabel(now) || (witness.kind === 'load' && hasMore) ? [[witness, added]] : [];
  });
  return new Map(entries);
}

/** With `mustThrow`, a failure counts only in a run that reached the changed code. Any other may be a linter's or a build's. */
export function fateIn(
  ran: CheckResult,
  sought: readonly string[],
  mustThrow: boolean,
): (tests: readonly string[]) => Fate {
  const failed = new Set(alsoIn(sought, namesWith(ran.tests, 'failed')));
  const passed = new Set(alsoIn(sought, namesWith(ran.tests, 'passed')));
  const namesOnlyFailures = ran.tests !== undefined && ran.tests.passed > 0 && !namesItsTests(ran.tests);
  const failure = ran.hasThrown || !mustThrow ? 'failed' : 'unknown';
  const pass = ran.hasThrown ? 'swallowed' : 'passed';
  return (tests) => {
    if (isPassing(ran)) return pass;
    // A file that no longer loads says nothing of any one test in it.
    if (tests.length === 0) return ran.tests?.unloaded.length ? 'unknown' : failure;
    if (tests.some((name) => failed.has(name))) return failure;
    const haveRun = namesOnlyFailures ? ran.tests?.unloaded.length === 0 : tests.every((name) => passed.has(name));
    return haveRun ? pass : 'unknown';
  };
}
