import { checkLabel, isRelative } from '../../../goal/contract/check.ts';
import { describeGain, isLoss, meetsTarget } from '../../../goal/state/metric/gain.ts';
import type { Witness } from '../../../goal/state/proof/witness.ts';
import type { Gate } from '../gate.ts';
import { measureGain } from './measure.ts';

const KEEP_GAIN = 'That gain was accepted earlier. Keep it, unless what is asked for now cannot be had with it.';

/** Each relative metric beats the baseline by its target and by more than the spread. One that is met already must not fall back. */
export const gainGate: Gate = {
  id: 'gain',
  title: 'Measured gain',
  appliesTo: ({ plan, options }) => plan.checks.some(isRelative) && !options.isPartial,
  async run(candidate) {
    const witnesses: Witness[] = [];
    const notes: string[] = [];
    let hasLoss = false;
    for (const check of candidate.plan.checks.filter(isRelative)) {
      const { label, better, percent } = check.metric;
      const gain = await measureGain(candidate, check, candidate.baseline.commit);
      if ('side' in gain) {
        const where = gain.side === 'before' ? 'the old code' : 'the new code, with the original benchmark';
        return {
          outcome: 'failed',
          code: 'no_value',
          note: `\`${check.command}\` gave no ${label} on ${where}.`,
          detail: gain.output,
        };
      }
      notes.push(describeGain(gain, label));
      if (candidate.options.metMetrics?.includes(checkLabel(check))) {
        hasLoss ||= isLoss(gain, check.metric);
      } else if (meetsTarget(gain, check.metric)) {
        witnesses.push({ kind: 'metric', name: checkLabel(check), gain });
      } else {
        const target = percent ? `The target is ${percent}% ${better}, beyond the spread.` : 'That is no gain.';
        return { outcome: 'failed', code: 'no_gain', note: `${describeGain(gain, label)} ${target}` };
      }
    }
    const finding = { note: notes.join(' '), witnesses };
    return hasLoss
      ? { ...finding, outcome: 'held', code: 'loss', advice: KEEP_GAIN }
      : { ...finding, outcome: 'passed' };
  },
  render: ({ outcome }) => ({ isInLead: outcome === 'passed' }),
};
