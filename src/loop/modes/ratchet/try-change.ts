import type { RelativeCheck } from '../../../goal/contract/check.ts';
import type { Baseline } from '../../../goal/state/checks.ts';
import type { Attempt } from '../../../goal/state/metric/attempt.ts';
import { describeGain, isGain } from '../../../goal/state/metric/gain.ts';
import { isKnownFailures, needsApproval } from '../../../goal/state/proof/evidence.ts';
import { Candidate, type Change, cleanRoomTrial, type ProofOptions } from '../../../proof/candidate.ts';
import { failsOnlyAsBefore } from '../../../proof/checks/known-failures.ts';
import { allPass } from '../../../proof/checks/results.ts';
import { measureGain } from '../../../proof/gates/gain/measure.ts';
import { soundnessGates } from '../../../proof/gates/index.ts';
import { prove } from '../../../proof/prove.ts';
import type { Trials } from '../../../proof/trials/trials.ts';

interface Best {
  /** The branch without the change. */
  commit: string;
  /** The checks were seen to pass on this tree. People's pushes may have broken them since. */
  isSound: boolean;
  /** A review asked for the change. */
  isAsked: boolean;
}

/** Whether a change is kept: it would pass the gates that need no model, and it beats the best so far. */
export async function tryChange(
  change: Change,
  options: ProofOptions & { trials: Trials; baseline: Baseline },
  check: RelativeCheck,
  best: Best,
): Promise<Omit<Attempt, 'summary'>> {
  const { trials, plan, baseline } = options;
  const { gates } = await prove(change, soundnessGates, { ...options, tolerates: failsOnlyAsBefore });
  // A change that waits for approval would make every later one wait too.
  const fault = gates.find((found) => found.outcome === 'failed' || (needsApproval(found) && !isKnownFailures(found)));
  if (fault) return { outcome: 'dropped', note: fault.note, output: fault.detail };

  const candidate = new Candidate(change, options);
  const gain = await measureGain(candidate, check, best.commit);
  if ('side' in gain) {
    const note = `\`${check.command}\` gives no ${check.metric.label}`;
    return gain.side === 'before'
      ? { outcome: 'kept', note: `${note} without this change.` }
      : { outcome: 'dropped', note: `${note} with the original benchmark.`, output: gain.output };
  }
  const note = describeGain(gain, check.metric.label);
  if (isGain(gain, check.metric)) return { outcome: 'kept', note, gain };
  if (best.isAsked) return { outcome: 'kept', note: `A review asked for it. ${note}`, gain };
  const without = best.isSound ? undefined : await trials.run(cleanRoomTrial(best.commit, plan));
  // What a person pushed is part of the baseline, so a check that their push broke fails there too.
  const isRepair =
    without &&
    !allPass(without) &&
    (!failsOnlyAsBefore(baseline, without.checks) || allPass(await candidate.cleanRoom()));
  return isRepair
    ? { outcome: 'kept', note: `The checks fail without it. ${note}`, gain }
    : { outcome: 'dropped', note, gain };
}
