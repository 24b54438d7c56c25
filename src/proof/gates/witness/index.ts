import { describeWitnesses } from '../../../goal/state/proof/witness.ts';
import type { Candidate } from '../../candidate.ts';
import type { Finding, Gate } from '../gate.ts';
import { mutate } from '../mutation/mutate.ts';
import { findWitnesses } from './find.ts';
import { onlyMissNewCode } from './new-code.ts';
import { keepThoseThatRun } from './runs-change.ts';

const MOST_KEPT = 100;

/** Something fails on the old code, passes on the new and runs the change. Without that, the other gates show only that nothing broke. */
export const witnessGate: Gate = {
  id: 'witness',
  title: 'Witness',
  needsModel: false,
  async run(candidate, { gates, witnesses: gains = [] }) {
    const none = (note: string): Finding => withoutWitness(candidate, note);
    const originalsPass = gates.every(({ outcome, paths }) => outcome !== 'held' || !paths);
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
      evidence: { witnesses: witnesses.slice(0, MOST_KEPT) },
    });
    if (!(await onlyMissNewCode(candidate, found))) return witnessed();

    // Any test that names new code fails without it, so it has to show that it would notice wrong code too.
    const mutation = await mutate(candidate, witnesses);
    if ('whyNone' in mutation || mutation.caught + mutation.survivors.length === 0)
      return witnessed(' No mutant could be tried, so this shows only that the code is new.');
    return mutation.isCaughtByNewTest
      ? witnessed(' The new tests also catch a wrong version of the new code.')
      : none(
          'The new tests fail on the old code only because it lacks what they call, and they catch no wrong version of the new code.',
        );
  },
};

export function withoutWitness({ options }: Candidate, note: string): Finding {
  return { outcome: options.requiresWitness ? 'held' : 'skipped', note, evidence: { witnesses: [] } };
}
