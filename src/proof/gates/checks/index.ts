import * as z from 'zod';
import { checkLabel } from '../../../goal/contract/check.ts';
import { type CheckResult, failedNames, readNoTest } from '../../../goal/state/checks.ts';
import {
  failuresOf,
  fingerprintOf,
  KNOWN_FAILURES,
  needsApproval,
  type Proof,
} from '../../../goal/state/proof/evidence.ts';
import { inline } from '../../../lib/markdown/escape.ts';
import { listSome } from '../../../lib/text/clip.ts';
import type { Candidate } from '../../candidate.ts';
import { blockingOf, failureDetail, listChecks } from '../../checks/results.ts';
import { approversOf, failsOnlyAsApproved, hasStepAfterTests } from '../../remembered.ts';
import type { Finding, Gate } from '../gate.ts';
import { describeSkipped } from './path-filters.ts';

const OUTSIDE_THE_GOAL = `What still fails also failed before the work began. Decide whether it lies outside the goal. If the goal covers it, reject. If it does not, it is no reason to reject`;
const SKIPPED = 'A skipped check shows nothing. If the goal is to make it or one of its tests pass, reject.';

/** The code of the finding that only tests fail which a writer has approved for the repository. */
const APPROVED_FAILURES = 'approved failures';
/** The code of the finding that no check ran, since CI would skip them all. */
const ALL_SKIPPED = 'all skipped';

const schema = z.object({
  /** Each test that fails as it did at the baseline, with the label of its check. */
  knownFailures: z.array(z.object({ name: z.string(), check: z.string() })).optional(),
  /** The commands that CI would skip for this change. */
  skippedChecks: z.array(z.string()).optional(),
});
type Evidence = z.infer<typeof schema>;

/** Every check exits 0. */
export const checksGate: Gate<Evidence> = {
  id: 'checks',
  title: 'Checks',
  schema,
  async run(candidate) {
    const finding = await judgeChecks(candidate);
    const skippedChecks = candidate.options.plan.skipped?.map(checkLabel) ?? [];
    if (skippedChecks.length === 0) return finding;
    const note = `${finding.note} ${describeSkipped(skippedChecks)}`;
    return { ...finding, note, evidence: { ...finding.evidence, skippedChecks } };
  },
  render({ code, evidence: { knownFailures = [], skippedChecks } = {} }) {
    const names = [...new Set(knownFailures.map(({ name }) => name))];
    const caution =
      code === APPROVED_FAILURES
        ? `Known failures, which a writer approved earlier: ${listSome(names, 20)}.`
        : undefined;
    const gaps = [caution, skippedChecks && describeSkipped(skippedChecks)].map((gap) => gap && inline(gap, 2500));
    return { repeatsChecks: true, caution, gaps };
  },
  brief: (finding) => ({
    guidance: [
      needsApproval(finding) && `${OUTSIDE_THE_GOAL}: a person will be asked to accept it.`,
      finding.code === APPROVED_FAILURES && `${OUTSIDE_THE_GOAL}. A person accepted it for other work only.`,
      finding.evidence?.skippedChecks && SKIPPED,
    ],
  }),
};

export function areAllSkipped(proof: Proof | undefined): boolean {
  return proof?.gates.some(({ code }) => code === ALL_SKIPPED) ?? false;
}

/** For a proof in which no check ran. */
export function whyNoCheckRan(proof: Proof): string {
  return areAllSkipped(proof)
    ? 'No check ran, since CI would skip them all for this change'
    : 'No check is set or detected';
}

async function judgeChecks(candidate: Candidate): Promise<Finding<Evidence>> {
  const { measured, plan } = candidate.options;
  if (!measured && (await candidate.cleanRoom()).setupFailure)
    return { outcome: 'skipped', note: 'They did not run, since `setup` fails.' };
  const results = candidate.latestResults();
  if (results.length === 0)
    return plan.skipped?.length
      ? { outcome: 'skipped', code: ALL_SKIPPED, note: 'None ran.' }
      : { outcome: 'skipped', note: 'There are no checks, so the verifier judges alone.' };

  const failed = blockingOf(results);
  if (failed.length === 0) {
    const flaky = results.filter((result) => result.flaky);
    const retried = flaky.length > 0 ? ` Flaky, passing on a second try: ${listChecks(flaky)}.` : '';
    const red = results.filter((result) => result.advisory);
    const aside =
      red.length > 0 ? `, except ${listChecks(red)}, which failed before the change too and is not required` : '';
    const unread = results.some(({ tests }) => tests?.passed) ? [] : results.filter(readNoTest);
    const doubt =
      unread.length > 0 ? ` No test was read from ${listChecks(unread)}, so only the exit code speaks.` : '';
    const which = plan.skipped?.length ? 'All that ran' : 'All';
    return { outcome: 'passed', note: `${which} pass${aside}.${retried}${doubt}` };
  }
  if (candidate.toleratesFailures) return knownFailuresIn(candidate, failed);
  const detail = failureDetail({ checks: failed });
  return { outcome: 'failed', code: 'failing', note: `${listChecks(failed)} did not pass.`, detail };
}

async function knownFailuresIn(
  { known, change, options, repository }: Candidate,
  failed: CheckResult[],
): Promise<Finding<Evidence>> {
  const knownFailures = known.flatMap((result) =>
    failedNames(result).map((name) => ({ name, check: checkLabel(result) })),
  );
  const evidence = { knownFailures };
  const names = [...new Set(known.flatMap(failedNames))];
  const named =
    names.length > 0
      ? ` Known failures: ${listSome(names, 20)}. Any step that follows only when they pass has not run.`
      : '';
  const note = `${listChecks(failed)} still fails, as it did before the change.${named}`;
  const about = failuresOf(failed);
  const { remembered = {}, baseline } = options;
  // The goal on which the approval was given goes on showing it as its own exception.
  const isOwn = change.approval?.findings.some(
    ({ fingerprint }) => fingerprint === fingerprintOf(KNOWN_FAILURES, about),
  );
  // A step that never ran may have been broken by this work, so a person has to look each time.
  const read = async (path: string): Promise<string> => (await repository.read(change.head, path)) ?? '';
  const hidden = await Promise.all(failed.map(({ command }) => hasStepAfterTests(command, read)));
  if (isOwn || hidden.includes(true) || !failsOnlyAsApproved(remembered, baseline, failed))
    return { outcome: 'held', code: KNOWN_FAILURES, about, note, detail: failureDetail({ checks: failed }), evidence };
  const by = approversOf(remembered.knownFailures ?? [], names);
  return { outcome: 'passed', code: APPROVED_FAILURES, note: `${note} Approved earlier by ${by}.`, evidence };
}
