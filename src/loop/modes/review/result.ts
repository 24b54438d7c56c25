import { type Baseline, type CheckPlan, type CheckResult, failedNames } from '../../../goal/state/checks.ts';
import type { Goal } from '../../../goal/state/goal.ts';
import { branchVerdict, type GateResult, isKnownFailures, type Proof } from '../../../goal/state/proof/evidence.ts';
import {
  concernsIn,
  failingIn,
  MOST_CONCERNS,
  placeOf,
  type VerifierFinding,
} from '../../../goal/state/proof/findings.ts';
import type { Report, ReviewState } from '../../../goal/state/review.ts';
import { count, listSome } from '../../../lib/text/clip.ts';
import { missingFrom } from '../../../proof/checks/compare-tests.ts';
import { failsAsBefore } from '../../../proof/checks/known-failures.ts';
import { blockingOf, listChecks } from '../../../proof/checks/results.ts';
import { checksGate, whyNoCheckRan } from '../../../proof/gates/checks/index.ts';
import { cleanRoomGate } from '../../../proof/gates/clean-room/index.ts';
import { configurationGate } from '../../../proof/gates/configuration/index.ts';
import { flakyGate } from '../../../proof/gates/flaky/index.ts';
import { gainGate } from '../../../proof/gates/gain/index.ts';
import type { Gate } from '../../../proof/gates/gate.ts';
import { leftToCiGate } from '../../../proof/gates/left-to-ci/index.ts';
import { describeSurvivor } from '../../../proof/gates/mutation/evidence.ts';
import { mutationGate } from '../../../proof/gates/mutation/index.ts';
import { protectedGate } from '../../../proof/gates/protected/index.ts';
import { testsGate } from '../../../proof/gates/tests/index.ts';
import { describeCut } from '../../../proof/gates/verifier/evidence.ts';
import { findingsGate } from '../../../proof/gates/verifier/findings.ts';
import { verifierGate } from '../../../proof/gates/verifier/index.ts';
import { witnessGate } from '../../../proof/gates/witness/index.ts';
import { digestOf, type Hunk, isInDiff } from './hunks.ts';

const MOST_UNGUARDED = 3;
const MOST_REMEMBERED = 500;

interface Observations {
  /** The review's goal as it was at the start, with the earlier findings. */
  goal: Pick<Goal, 'findings'>;
  review: ReviewState;
  proof: Proof;
  baseline: Baseline;
  /** The checks on the commit, with the name of every test. */
  results: readonly CheckResult[];
  plan: CheckPlan;
  hunks: readonly Hunk[];
  /** The labels of the findings whose suggestion was seen to work. */
  tested: readonly string[];
}

/** What a proof, finished or not, has to tell that no earlier review has told. */
export function resultOf(seen: Observations): NonNullable<ReviewState['result']> {
  const { goal, review, proof, baseline, hunks, tested } = seen;
  const { commit, history } = review;
  const told = [...(history?.told ?? [])];
  const isNews = (text: string): boolean => {
    // Lines move with every push.
    const digest = digestOf(text.replace(/:\d+`/, '`'));
    return !told.includes(digest) && told.push(digest) > 0;
  };
  const { findings, concerns } = withoutRepeats(goal.findings ?? [], proof.findings ?? goal.findings ?? []);
  const failing = failingIn(findings);
  const before = failingIn(goal.findings).map(({ label }) => label);
  const rerun = resultFrom(proof, findingsGate) ? before : [];
  const unfixed = rerun.filter((label) => failing.some((finding) => finding.label === label));
  const fresh = failing.filter(({ label }) => !before.includes(label));
  const setup = baseline.setupFailure ? undefined : resultFrom(proof, cleanRoomGate, 'failed');
  const broken = setup ?? resultFrom(proof, checksGate, 'failed');
  const note = setup ? '`setup` fails on this commit, so nothing else could run.' : broken && describeBroken(seen);
  const isFailed = broken !== undefined || fresh.length + unfixed.length > 0;
  const { verdict } = proof;
  const doubt = verdict?.decision === 'reject' && !isFailed && concerns.length === 0 && verdict.reason;
  const sections = Object.entries({ ...notesOn(seen), Concerns: [...concerns.map(describeConcern), doubt] })
    .map(([title, notes]) => ({ title, notes: notes.filter((text) => typeof text === 'string').filter(isNews) }))
    .filter(({ notes }) => notes.length > 0);
  const { differences = [] } = evidenceFrom(proof, verifierGate) ?? {};
  const isPassed = branchVerdict(proof) === 'passed' && countComparisons(proof) > 0;

  const report: Report = {
    commit,
    base: baseline.commit,
    since: history?.commit,
    outcome: isFailed ? 'failed' : isPassed ? 'passed' : 'open',
    summary: summaryOf(proof),
    findings: fresh.map((finding) => placed(finding, hunks, tested.includes(finding.label))),
    fixed: rerun.filter((label) => !unfixed.includes(label)),
    unfixed,
    failure: note ? { note, detail: isNews(note) ? broken?.detail : undefined } : undefined,
    differences: differences.filter(
      (row) => row.isAsked !== undefined && isNews([row.input, row.before, row.after].join('\n')),
    ),
    sections,
  };
  // A review that ended early has not cleared a commit of what an earlier one found.
  const others = history?.refuted.filter((other) => other !== commit || !verdict) ?? [];
  return {
    report,
    findings: findings.map((finding) => ({ ...finding, suggestion: undefined })),
    history: {
      commit,
      hunks: verdict ? hunks.map(({ digest }) => digest) : history?.hunks,
      told: told.slice(-MOST_REMEMBERED),
      refuted: (isFailed ? [...others, commit] : others).slice(-MOST_REMEMBERED),
    },
  };
}

/** The findings, with each new one closed that repeats an earlier one or is a concern too many. */
function withoutRepeats(
  earlier: readonly VerifierFinding[],
  all: readonly VerifierFinding[],
): { findings: VerifierFinding[]; concerns: VerifierFinding[] } {
  const added = all.filter(({ label }) => earlier.every((old) => old.label !== label));
  const open = [...failingIn(all), ...concernsIn(all)].filter((finding) => !added.includes(finding));
  const isRepeat = ({ text, path, line, reproduction }: VerifierFinding): boolean =>
    reproduction
      ? [...open, ...closedIn(earlier)].some((old) => old.reproduction && old.text === text)
      : open.some((old) => old.text === text || (line !== undefined && old.path === path && old.line === line));
  const news = added.filter((finding) => !isRepeat(finding));
  const concerns = concernsIn(news).slice(0, MOST_CONCERNS);
  const kept: VerifierFinding[] = [...failingIn(news), ...concerns];
  const findings = all.map((one) => (added.includes(one) && !kept.includes(one) ? { ...one, isClosed: true } : one));
  return { findings, concerns };
}

/** The reproduced findings that a writer has dismissed, or that repeated another. */
export function closedIn(findings: readonly VerifierFinding[] = []): VerifierFinding[] {
  return findings.filter(({ reproduction, isClosed }) => reproduction && isClosed);
}

/** Nothing refers to a concern later, so it needs no label. */
function describeConcern(concern: VerifierFinding): string {
  const place = placeOf(concern)?.replaceAll('`', "'");
  return place ? `\`${place}\`: ${concern.text}` : concern.text;
}

/** A suggestion replaces exactly the lines of its comment. Without one, the first line is enough. */
function placed(finding: VerifierFinding, hunks: readonly Hunk[], isTested: boolean): Report['findings'][number] {
  const shown = isTested ? finding : { ...finding, suggestion: undefined, endLine: undefined };
  return { ...shown, isInDiff: isInDiff(hunks, shown) };
}

function notesOn({ proof, baseline, plan }: Observations): Record<string, (string | false | undefined)[]> {
  const held = (gate: Gate): GateResult | undefined => resultFrom(proof, gate, 'held');
  const { survivors = [], unloaded = [] } = evidenceFrom(proof, mutationGate)?.mutation ?? {};
  const [tests, configuration, guarded] = [testsGate, configurationGate, protectedGate].map(held);
  // Nothing was measured, so the author is not told of a weakened test.
  const isUncovered = tests?.code === 'uncovered';
  const suites = plan.recipe.leftToCi.filter(({ kind }) => kind === 'test').map(({ step }) => `\`${step}\``);
  const cutFiles = evidenceFrom(proof, verifierGate)?.cutFiles;
  const lines = Map.groupBy(survivors, ({ path, line }) => `${path}:${line}`);
  return {
    'Tests that were weakened or changed': [
      tests?.paths?.length && !isUncovered ? `${listSome(tests.paths)}: ${tests.note}` : undefined,
      configuration?.paths && `The checks do not pass with ${listSome(configuration.paths)} as before the change.`,
    ],
    // Faults are tried only on the test files that the change touches or puts right.
    "Changed lines that the change's tests do not guard": [
      ...unloaded.map((path) => `The tests for this change do not load \`${path}\`.`),
      ...[...lines.values()]
        .slice(0, MOST_UNGUARDED)
        .map(([survivor]) => survivor && `${describeSurvivor(survivor)} goes unnoticed.`),
    ],
    'Also seen': [
      held(flakyGate)?.note,
      held(gainGate)?.note,
      guarded?.paths && `Protected paths have changed: ${listSome(guarded.paths)}.`,
    ],
    'Not read': [cutFiles && describeCut(cutFiles)],
    'Not run': [
      baseline.setupFailure && `\`${baseline.setupFailure.command}\` fails on the merge base, so nothing was compared.`,
      isUncovered && tests.note,
      held(leftToCiGate)?.note,
      suites.length > 0 && `These tests of CI cannot run here: ${listSome(suites)}.`,
    ],
  };
}

/** It says only what was tried, since most reviews have nothing else to say. */
function summaryOf(proof: Proof): string {
  const checks = resultFrom(proof, checksGate);
  const witness = resultFrom(proof, witnessGate);
  const hasTestWitness = proof.witnesses?.some(({ kind }) => kind !== 'comparison');
  const tried = countComparisons(proof);
  return [
    checks?.outcome === 'passed' && 'The checks pass.',
    checks?.outcome === 'skipped' && `${whyNoCheckRan(proof)}.`,
    checks && isKnownFailures(checks) && 'The checks fail only as they do on the merge base.',
    witness && (hasTestWitness ? witness.note : 'No test was seen to fail without the change.'),
    tried > 0 && `Goalkeeper ran ${count(tried, 'script')} of its own on the old code and on the new.`,
    tried === 0 &&
      (proof.verdict ? 'The model only read the change, and ran nothing.' : 'No model has read the change.'),
  ]
    .filter(Boolean)
    .join(' ');
}

function countComparisons(proof: Proof): number {
  return evidenceFrom(proof, verifierGate)?.comparisons.filter(({ failsAlike }) => !failsAlike).length ?? 0;
}

/** What failed on the merge base too is not the author's doing, so it is not named. */
function describeBroken({ baseline, results }: Observations): string {
  const broken = blockingOf(results).filter((result) => !failsAsBefore(baseline, result));
  const names = missingFrom(broken.flatMap(failedNames), baseline.checks.flatMap(failedNames));
  const verb = broken.length > 1 ? 'fail' : 'fails';
  return `${listChecks(broken)} ${verb}${names.length > 0 ? `, with these new failures: ${listSome(names)}` : ''}.`;
}

function resultFrom({ gates }: Proof, { id }: Gate, wanted?: GateResult['outcome']): GateResult | undefined {
  return gates.find(({ gate, outcome }) => gate === id && outcome === (wanted ?? outcome));
}

function evidenceFrom<Evidence>(proof: Proof, gate: Gate<Evidence>): Evidence | undefined {
  return gate.schema?.safeParse(resultFrom(proof, gate)?.evidence).data;
}
