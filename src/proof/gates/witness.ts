import { describeWitnesses } from '../../goal/witness.ts';
import { findWitnesses } from '../witness/find.ts';
import type { Gate } from './gate.ts';

const MOST_KEPT = 100;

/** Something fails on the old code and passes on the new. Without that, the other gates show only that nothing broke. */
export const witnessGate: Gate = {
  id: 'witness',
  title: 'Witness',
  needsModel: false,
  async run(candidate, { gates }) {
    const originalsPass = gates.every(({ outcome, paths }) => outcome !== 'held' || !paths);
    const found = await findWitnesses(candidate, originalsPass);
    if ('whyNone' in found)
      return {
        outcome: candidate.options.requiresWitness ? 'held' : 'skipped',
        note: found.whyNone,
        evidence: { witnesses: [] },
      };
    const { witnesses, output } = found;
    return {
      outcome: 'passed',
      note: describeWitnesses(witnesses),
      detail: output,
      evidence: { witnesses: witnesses.slice(0, MOST_KEPT) },
    };
  },
};
