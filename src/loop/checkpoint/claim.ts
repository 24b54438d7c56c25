import type { FinalClaim } from '../../agents/verifier/brief.ts';
import type { GoalAndTask } from '../../goal/state/task.ts';
import { turnAtCheckpoint } from '../../goal/state/turn.ts';
import { isCommitted } from '../../goal/state/work.ts';

/** The claim of the turn at the checkpoint, if it is one that could end the goal and can be tested. */
export function claimToTest({ goal, task }: GoalAndTask): FinalClaim | undefined {
  const turn = turnAtCheckpoint(goal);
  // A run that died after recording a part leaves a claim that was not made for the next one.
  const isStale = task.part !== undefined && task.part.id !== turn.part;
  const isEarly = turn.proposal === 'complete' && task.defersCompletion;
  // A proof is of a commit, so it could not speak for work that is not in one.
  return turn.proposal === 'continue' || !isCommitted(goal) || isStale || isEarly
    ? undefined
    : { ...turn, proposal: turn.proposal };
}
