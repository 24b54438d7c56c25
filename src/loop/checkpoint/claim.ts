import type { Goal } from '../../goal/goal.ts';
import { currentStory } from '../../goal/stories.ts';
import { turnAtCheckpoint } from '../../goal/turn.ts';
import { startedWork } from '../../goal/work.ts';
import type { FinalClaim } from '../../proof/verifier/brief.ts';

/** In `sentBack`, once the worker has been asked about failures that the baseline has too. */
export const KNOWN_FAILURES = 'known failures';

/** The claim of the turn at the checkpoint, if it is one that could end the goal and can be tested. */
export function claimToTest(goal: Goal): FinalClaim | undefined {
  const turn = turnAtCheckpoint(goal);
  const story = currentStory(goal);
  // A run that died after recording a story leaves a claim that was not made for the next one.
  const isStale = story !== undefined && story.id !== turn.story;
  const { conflicts, patch, merging } = startedWork(goal);
  // A proof is of a commit, so it could not speak for work that is not in one.
  const isUncommitted = conflicts.length > 0 || patch !== undefined || merging !== undefined;
  return turn.proposal === 'continue' || isUncommitted || isStale ? undefined : { ...turn, proposal: turn.proposal };
}
