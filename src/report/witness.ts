import { awaitsApproval, type Goal } from '../goal/state/goal.ts';
import type { GateResult, Proof } from '../goal/state/proof/evidence.ts';
import { lastRound, roundsOf } from '../goal/state/rounds.ts';

/** What a report leads with: the witness, or plainly that there is none, and why. */
export function witnessSentence({ gates, witnesses, checks }: Proof): string | undefined {
  const finding = gates.find(({ gate }) => gate === 'witness');
  if (!finding || witnesses?.length) return finding?.note;
  const othersPass = gates.every((gate) => gate === finding || gate.outcome === 'passed' || gate.outcome === 'skipped');
  return othersPass && checks.length > 0
    ? `Nothing broke, and nothing shows that the change works. ${finding.note}`
    : `Nothing shows that the change works. ${finding.note}`;
}

/** The same, for a goal whose work is being offered to a maintainer. */
export function goalWitnessSentence(goal: Goal): string | undefined {
  const sentence = goal.proof && (goal.status === 'complete' || awaitsApproval(goal)) && witnessSentence(goal.proof);
  if (!sentence) return undefined;
  const earlier = roundsOf(goal).some(({ outcome }) => outcome === 'proven')
    ? ' What was proven before it stands.'
    : '';
  return lastRound(goal) ? `This is about the latest round only.${earlier} ${sentence}` : sentence;
}

/** A report leads with the witness, which includes a gain, so those gates are listed only where they hold the goal up. */
export function listedGates({ gates }: Proof): GateResult[] {
  return gates.filter(({ gate, outcome }) =>
    gate === 'witness' ? outcome === 'held' : gate !== 'gain' || outcome !== 'passed',
  );
}
