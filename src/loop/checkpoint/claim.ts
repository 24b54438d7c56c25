import type { FinalClaim } from '../../agents/verifier/brief.ts';
import type { Goal } from '../../goal/state/goal.ts';
import { ratchetCheck } from '../../goal/state/metric/ratchet.ts';
import { hasStepsLeft } from '../../goal/state/steps/progress.ts';
import { currentStory } from '../../goal/state/stories.ts';
import { turnAtCheckpoint } from '../../goal/state/turn.ts';
import { isCommitted } from '../../goal/state/work.ts';

/** The claim of the turn at the checkpoint, if it is one that could end the goal and can be tested. */
export function claimToTest(goal: Goal): FinalClaim | undefined {
  const turn = turnAtCheckpoint(goal);
  const story = currentStory(goal);
  // A run that died after recording a story leaves a claim that was not made for the next one.
  const isStale = story !== undefined && story.id !== turn.story;
  // A ratchet decides for itself when the work is complete, and steps have to be merged first.
  const isEarly = turn.proposal === 'complete' && (ratchetCheck(goal) !== undefined || hasStepsLeft(goal));
  // A proof is of a commit, so it could not speak for work that is not in one.
  return turn.proposal === 'continue' || !isCommitted(goal) || isStale || isEarly
    ? undefined
    : { ...turn, proposal: turn.proposal };
}
