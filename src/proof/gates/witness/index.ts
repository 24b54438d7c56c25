import { changesTests, type Proof } from '../../../goal/state/proof/evidence.ts';
import { describeWitnesses } from '../../../goal/state/proof/witness.ts';
import type { Candidate } from '../../candidate.ts';
import { isAboutFlakyTest } from '../flaky/suspects.ts';
import type { Finding, Gate } from '../gate.ts';
import { countTried } from '../mutation/evidence.ts';
import { mutate } from '../mutation/mutate.ts';
import { changesOnlyTests } from '../mutation/tests-only.ts';
import { withoutFollowers } from './compare.ts';
import { findWitnesses } from './find.ts';
import { onlyMissNewCode } from './new-code.ts';
import { keepThoseThatRun } from './runs-change.ts';
import { describeUnrunLines } from './unrun-lines.ts';
import { briefOnWitness, renderWitness } from './words.ts';

const MOST_KEPT = 100;

/**
 * Something fails on the old code, passes on the new and runs the change. Without that, the other gates show only that
 * no check got worse.
 */
export const witnessGate: Gate = {
  id: 'witness',
  title: 'A test that fails without the change',
  async run(candidate, proof) {
    const { gates, witnesses: gains = [] } = proof;
    const none = (note: string): Finding => withoutWitness(candidate, note);
    const originalsPass = !gates.some(changesTests);
    const failedBefore = await findWitnesses(candidate, originalsPass);
    const tried =
      'whyNone' in failedBefore
        ? failedBefore
        : { ...failedBefore, ...(await keepThoseThatRun(candidate, failedBefore.witnesses)) };
    const own = 'whyNone' in tried ? { witnesses: [], output: '' } : tried;
    const found = gains.length > 0 ? { ...own, witnesses: [...gains, ...own.witnesses] } : tried;
    if ('whyNone' in found) return otherEvidence(candidate, proof, found.whyNone);
    const { witnesses, output } = found;
    const shown = withoutFollowers(witnesses, candidate.baseline.checks, (await candidate.cleanRoom()).checks);
    const witnessed = (remark = ''): Finding => ({
      outcome: 'passed',
      note: describeWitnesses(shown) + remark,
      detail: output || undefined,
      witnesses: shown.slice(0, MOST_KEPT),
    });
    if (!(await onlyMissNewCode(candidate, found))) return witnessed();

    // Any test that names new code fails without it, so the test must show that it notices wrong code too.
    const mutation = await mutate(candidate, witnesses);
    if ('whyNone' in mutation || countTried(mutation) === 0)
      return witnessed(' No deliberate fault could be tried in it, so this shows only that the code is new.');
    return mutation.isCaughtByNewTest
      ? witnessed(' The new tests also catch a deliberate small fault in the new code.')
      : none(
          'The new tests fail on the old code only because it lacks what they call, and they catch none of the deliberate small faults that were put in the new code.',
        );
  },
  render: renderWitness,
  brief: briefOnWitness,
};

/** New tests for old code are shown to work by the faults that they catch. Of other work, it is said what the tests run. */
async function otherEvidence(candidate: Candidate, proof: Proof, whyNone: string): Promise<Finding> {
  if (!candidate.options.mutationSeconds) return withoutWitness(candidate, whyNone);
  if (!(await changesOnlyTests(candidate)))
    return withoutWitness(candidate, [whyNone, ...(await describeUnrunLines(candidate))].join(' '));
  // Faults in the product say nothing of a flaky test's cure, which the next gate measures.
  if (await isAboutFlakyTest(candidate, proof)) return withoutWitness(candidate, whyNone);
  const mutation = await mutate(candidate, []);
  if ('whyNone' in mutation) return withoutWitness(candidate, `Only tests changed. ${mutation.whyNone}`);
  const { witnesses = [] } = mutation;
  if (witnesses.length > 0) return { outcome: 'passed', note: describeWitnesses(witnesses), witnesses };
  return withoutWitness(
    candidate,
    'Only tests changed, and deliberate small faults showed no function whose result they check better than the old tests did.',
  );
}

export function withoutWitness({ options }: Candidate, note: string): Finding {
  return { outcome: options.requiresWitness ? 'held' : 'skipped', code: 'none', note, witnesses: [] };
}

/** What a report leads with: the witness, or plainly that there is none, and why. */
export function witnessSentence({ gates, witnesses, checks }: Proof): string | undefined {
  const finding = gates.find(({ gate }) => gate === witnessGate.id);
  if (!finding || witnesses?.length) return finding?.note;
  const othersPass = gates.every((gate) => gate === finding || gate.outcome === 'passed' || gate.outcome === 'skipped');
  return othersPass && checks.length > 0
    ? `No check got worse, and nothing shows that the change works. ${finding.note}`
    : `Nothing shows that the change works. ${finding.note}`;
}
