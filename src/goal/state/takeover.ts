import type { Goal, Takeover } from './goal.ts';
import { hasFailed, KNOWN_FAILURES, type Proof } from './proof/evidence.ts';
import { roundsOf } from './rounds.ts';
import { remedyFor } from './stall.ts';
import type { Turn } from './turn.ts';

const MOST_REFUSALS = 2;

export const TAKEOVER_CAUSES: Record<Takeover['reason'], string> = {
  refused: 'two claims were refused',
  stalled: 'two turns made no progress',
  no_gain: 'the metric had stopped improving',
};

/** A takeover lasts until its round or story is accepted. A step's own is only kept to be shown. */
export function presentTakeover(goal: Goal): Takeover | undefined {
  return goal.takeovers?.find(({ round, step }) => round === roundsOf(goal).length && step === undefined);
}

export function presentRefusals(goal: Goal): NonNullable<Goal['refusals']> {
  return (goal.refusals ?? []).filter(({ round }) => round === roundsOf(goal).length);
}

/** Adds the turn's claim if the proof refused it. A question, or a finding that a person may approve, is no refusal. */
export function refusalsAfter(
  goal: Goal,
  turn: Turn,
  proof: Proof | undefined,
  sentBack: readonly string[],
): Goal['refusals'] {
  const isQuestion = sentBack.includes(KNOWN_FAILURES) && !goal.sentBack.includes(KNOWN_FAILURES);
  // Only the verifier judges a claim of blocked.
  const isRefused = proof && (turn.proposal === 'blocked' ? proof.verdict?.decision === 'reject' : hasFailed(proof));
  const failed = proof?.gates.findLast(({ outcome }) => outcome === 'failed');
  if (isQuestion || !isRefused || !failed) return goal.refusals;
  const refusal = { round: roundsOf(goal).length, turn: turn.number, note: `${failed.title}: ${failed.note}` };
  return [...presentRefusals(goal), refusal].slice(-MOST_REFUSALS);
}

/** Gives the next turn to the stronger model, if there is one and the turns are not its already. */
export function withTakeover(goal: Goal, reason: Takeover['reason']): Goal {
  const { conditions } = goal;
  if (conditions?.stronger === undefined || presentTakeover(goal)) return goal;
  const model = conditions.stronger;
  const takeover = { round: roundsOf(goal).length, turn: goal.spent.turns + 1, model, reason };
  return {
    ...goal,
    // If the run dies in that turn, its allowance is charged to this model.
    conditions: { ...conditions, model },
    takeovers: [...(goal.takeovers ?? []), takeover],
    stall: { ...goal.stall, turns: 0 },
  };
}

/** Where a stall would give the same model a fresh context, the stronger one gets it. */
export function withDueTakeover(goal: Goal): Goal {
  if (presentRefusals(goal).length >= MOST_REFUSALS) return withTakeover(goal, 'refused');
  return remedyFor(goal.stall) === 'fresh_context' ? withTakeover(goal, 'stalled') : goal;
}
