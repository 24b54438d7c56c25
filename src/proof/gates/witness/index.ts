import { changesTests, type Proof } from '../../../goal/state/proof/evidence.ts';
import { describeWitnesses } from '../../../goal/state/proof/witness.ts';
import type { Candidate } from '../../candidate.ts';
import type { Finding, Gate } from '../gate.ts';
import { countTried } from '../mutation/evidence.ts';
import { mutate } from '../mutation/mutate.ts';
import { findWitnesses } from './find.ts';
import { onlyMissNewCode } from './new-code.ts';
import { keepThoseThatRun } from './runs-change.ts';
import { briefOnWitness, renderWitness } from './words.ts';

const MOST_KEPT = 100;

/**
 * Something fails on the old code, passes on the new and runs the change. Without that, the other gates show only that
 * nothing broke.
 */
export const witnessGate: Gate = {
  id: 'witness',
  title: 'Witness',
  async run(candidate, { gates, witnesses: gains = [] }) {
    const none = (note: string): Finding => withoutWitness(candidate, note);
    const originalsPass = !gates.some(changesTests);
    const failedBefore = await findWitnesses(candidate, originalsPass);
    const tried =
      'whyNone' in failedBefore
        ? failedBefore
        : { ...failedBefore, ...(await keepThoseThatRun(candidate, failedBefore.witnesses)) };
    const own = 'whyNone' in tried ? { witnesses: [], output: '' } : tried;
    const found = gains.length > 0 ? { ...own, witnesses: [...gains, ...own.witnesses] } : tried;
    if ('whyNone' in found) return none(found.whyNone);
    const { witnesses, output } = found;
    const witnessed = (remark = ''): Finding => ({
      outcome: 'passed',
      note: describeWitnesses(witnesses) + remark,
      detail: output || undefined,
      witnesses: witnesses.slice(0, MOST_KEPT),
    });
    if (!(await onlyMissNewCode(candidate, found))) return witnessed();

    // Any test that names new code fails without it, so the test must show that it notices wrong code too.
    const mutation = await mutate(candidate, witnesses);
    if ('whyNone' in mutation || countTried(mutation) === 0)
      return witnessed(' No mutant could be tried, so this shows only that the code is new.');
    return mutation.isCaughtByNewTest
      ? witnessed(' The new tests also catch a wrong version of the new code.')
      : none(
          'The new tests fail on the old code only because it lacks what they call, and they catch no wrong version of the new code.',
        );
  },
  render: renderWitness,
  brief: briefOnWitness,
};

export function withoutWitness({ options }: Candidate, note: string): Finding {
  return { outcome: options.requiresWitness ? 'held' : 'skipped', code: 'none', note, witnesses: [] };
}

/** What a report leads with: the witness, or plainly that there is none, and why. */
export function witnessSentence({ gates, witnesses, checks }: Proof): string | undefined {
  const finding = gates.find(({ gate }) => gate === witnessGate.id);
  if (!finding || witnesses?.length) return finding?.note;
  const othersPass = gates.every((gate) => gate === finding || gate.outcome === 'passed' || gate.outcome === 'skipped');
  return othersPass && checks.length > 0
    ? `Nothing broke, and nothing shows that the change works. ${finding.note}`
    : `Nothing shows that the change works. ${finding.note}`;
}
