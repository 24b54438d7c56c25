import { checkLabel, isRelative } from '../../contract/check.ts';
import { describeGain, meetsTarget } from '../../goal/metric/gain.ts';
import type { Witness } from '../../goal/proof/witness.ts';
import { measureGain } from '../metric/measure.ts';
import type { Gate } from './gate.ts';

/** Each relative metric beats the baseline by more than their spread, and by as much as its target asks. */
export const gainGate: Gate = {
  id: 'gain',
  title: 'Measured gain',
  needsModel: false,
  appliesTo: ({ plan, options }) => plan.checks.some(isRelative) && !options.isPartial,
  async run(candidate) {
    const witnesses: Witness[] = [];
    const notes: string[] = [];
    for (const check of candidate.plan.checks.filter(isRelative)) {
      const { label, better, percent } = check.metric;
      const gain = await measureGain(candidate, check, candidate.baseline.commit);
      if ('side' in gain) {
        const where = gain.side === 'before' ? 'the old code' : "the new code, with the baseline's benchmark";
        return { outcome: 'failed', note: `\`${check.command}\` gave no ${label} on ${where}.`, detail: gain.output };
      }
      if (!meetsTarget(gain, check.metric)) {
        const target = percent ? `The target is ${percent}% ${better}, beyond the spread.` : 'That is no gain.';
        return { outcome: 'failed', note: `${describeGain(gain, label)} ${target}` };
      }
      notes.push(describeGain(gain, label));
      witnesses.push({ kind: 'metric', name: checkLabel(check), gain });
    }
    return { outcome: 'passed', note: notes.join(' '), evidence: { witnesses } };
  },
};
