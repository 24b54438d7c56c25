import type { Review } from '../../../agents/verifier/verdict.ts';
import type { Edit } from '../../../git/repository.ts';
import {
  CONTESTED,
  describeFinding,
  describeReproduction,
  failingIn,
  isContested,
  type ReproducedFinding,
  type Reproduction,
  reproducedIn,
  type VerifierFinding,
  withAdded,
} from '../../../goal/state/proof/findings.ts';
import { clipMiddle } from '../../../lib/text/clip.ts';
import type { Candidate } from '../../candidate.ts';
import type { Gate } from '../gate.ts';
import { changesOnlyTests } from '../mutation/tests-only.ts';
import { changedTestFiles } from '../witness/old-runs.ts';
import { type Comparison, compare, outputsOf, runOn, type Side } from './comparison.ts';

const EARLIER_TESTS =
  '[Run with the tests as they were when this was found. If a test was wrong, contest the finding.]';

/** Each fault that the verifier has reproduced in an earlier proof is gone, whatever it would say now. */
export const findingsGate: Gate = {
  id: 'findings',
  title: 'Check of earlier findings',
  appliesTo: ({ change }) => reproducedIn(change.findings).length > 0,
  async run(candidate) {
    const findings = [...(candidate.change.findings ?? [])];
    for (const finding of reproducedIn(findings))
      findings[findings.indexOf(finding)] = await runAgain(candidate, finding);
    const failing = failingIn(findings);
    if (failing.length === 0) {
      const fixed = reproducedIn(findings).map(describeFinding).join(' ');
      return { outcome: 'passed', note: `What the verifier reproduced is fixed. ${fixed}`, findings };
    }
    const uncontested = failing.filter((finding) => !isContested(finding));
    if (uncontested.length > 0) {
      const note = `What the verifier reproduced still fails. ${uncontested.map(describeFinding).join(' ')}`;
      return { outcome: 'failed', code: 'reproduced', note, detail: detailOf(uncontested), findings };
    }
    const reasons = failing.map(({ label, contest }) => `${label}: ${contest?.why}`).join(' ');
    const note = `The worker holds that the verifier is wrong. ${reasons}`;
    const about = failing.map(({ label }) => label);
    return { outcome: 'held', code: CONTESTED, about, note, detail: detailOf(failing), findings };
  },
  render: ({ approvedBy }, proof) => ({
    headline: 'Needs approval: a finding is contested',
    cause:
      approvedBy || proof.approvedBy ? undefined : 'Approving drops the finding. Resuming makes the worker fix it.',
    repeatsChecks: true,
  }),
  brief: ({ outcome }) => ({
    guidance: [outcome === 'held' && 'A person decides a contested finding. Do not reject for it, or report it again.'],
  }),
};

async function runAgain(candidate: Candidate, finding: ReproducedFinding): Promise<ReproducedFinding> {
  const { reproduction } = finding;
  const edits = await editsToEarlierTests(candidate, reproduction);
  const run = (): Promise<Side> => runOn(candidate, candidate.commit, reproduction.command, edits);
  const first = await run();
  // A fault that shows only at times may pass once by chance.
  const { outcome, output } = first.outcome === 'passed' && !reproduction.isFixed ? await run() : first;
  if (outcome === 'passed')
    return { ...finding, contest: undefined, reproduction: { ...reproduction, isFixed: true, tests: undefined } };
  const after = (edits.length > 0 ? `${EARLIER_TESTS}\n` : '') + clipMiddle(output, 2000);
  return { ...finding, reproduction: { ...reproduction, output: { ...reproduction.output, after }, isFixed: false } };
}

/** The command may run a test of the worker's, and deleting the case is no fix. A force-push may have lost the commit. */
async function editsToEarlierTests({ repository, commit }: Candidate, { tests }: Reproduction): Promise<Edit[]> {
  if (!tests || !(await repository.has(tests.commit))) return [];
  const changes = (await repository.changes(tests.commit, commit)).filter(({ path }) => tests.paths.includes(path));
  return changes.map(({ rawPath, before }) => ({ rawPath, entry: before }));
}

export function detailOf(findings: readonly ReproducedFinding[]): string {
  return findings.map((finding) => describeReproduction(finding, 8000 / findings.length)).join('\n\n');
}

/** `earlier` with the concerns that the review settles closed, and its own findings added. */
export async function findingsAfter(
  candidate: Candidate,
  earlier: readonly VerifierFinding[],
  { findings, settled }: Review,
  comparisons: readonly Comparison[],
): Promise<VerifierFinding[]> {
  const kept = earlier.map((finding) =>
    !finding.reproduction && settled.includes(finding.label) ? { ...finding, isClosed: true } : finding,
  );
  const added: Omit<VerifierFinding, 'label'>[] = [];
  for (const { comparison: number = 0, ...finding } of findings) {
    const comparison = comparisons[number - 1];
    // A stored command that has not passed is before a person, or was dropped by one.
    const isKnown = ({ reproduction }: VerifierFinding): boolean =>
      reproduction?.command === comparison?.command && !reproduction?.isFixed;
    if (comparison && kept.some(isKnown)) continue;
    const reproduction = comparison && (await reproduce(candidate, comparison));
    if (reproduction || !kept.some(({ text, isClosed }) => text === finding.text && !isClosed))
      added.push({ ...finding, reproduction });
  }
  return withAdded(kept, added);
}

async function reproduce(candidate: Candidate, first: Comparison): Promise<Reproduction | undefined> {
  // A missing program is the script's own fault, unless the old code had it.
  const fails = ({ old, now }: Comparison): boolean =>
    now.outcome === 'failed' || (now.outcome === 'not_run' && old.outcome === 'passed');
  const second = fails(first) && (await candidate.once(first, () => compare(candidate, first.command)));
  if (!second || !fails(second)) return undefined;
  const isRegression = [first, second].every(({ old }) => old.outcome === 'passed');
  // Where only tests change, the fault is in them.
  const paths = (await changesOnlyTests(candidate)) ? [] : await changedTestFiles(candidate);
  return { command: first.command, output: outputsOf(first), isRegression, tests: { commit: candidate.commit, paths } };
}
