import { type Check, isRelative } from '../../goal/contract/check.ts';
import { isBlocking, resultFor } from '../../goal/state/checks.ts';
import { failingIn } from '../../goal/state/proof/findings.ts';
import { roundsOf } from '../../goal/state/rounds.ts';
import { type Claim, claimSchema } from '../../goal/state/turn.ts';
import { startedWork } from '../../goal/state/work.ts';
import type { GoalRun } from '../run.ts';

export const ANSWERED_WITH_CHANGES =
  'The claim "answered" is for a goal that needs no change, but files have changed, so they were not pushed. Undo the changes and claim it again, or claim complete.';

/** What the worker's claim amounts to for this goal. Workers mix up `complete` and `answered`. */
export async function claimFor(run: GoalRun, given: Claim): Promise<Claim> {
  const claim = claimSchema.parse(given);
  if (claim.proposal === 'continue' || claim.proposal === 'blocked') return claim;
  if (run.state.task.onlyReads) {
    const texts = new Set([claim.summary, ...(claim.replies ?? []).map(({ text }) => text)]);
    const summary = [...texts].filter(Boolean).join('\n\n');
    return { proposal: summary ? 'answered' : 'continue', summary };
  }
  return claim.proposal === 'answered' && !(await mayNeedNoChange(run)) ? { ...claim, proposal: 'complete' } : claim;
}

/** Work that is on the branch has to be proven, and so does a part, a step, a finding, or a check that the goal names. */
async function mayNeedNoChange({ state: { goal, task }, repository }: GoalRun): Promise<boolean> {
  const { head, pushed, baseline } = startedWork(goal);
  const isWhole = !task.part && !task.isPartial && !task.defersCompletion && !goal.parent;
  if (!isWhole || roundsOf(goal).length > 0 || (pushed && !goal.adopted)) return false;
  const isUnmet = (check: Check): boolean => {
    const result = resultFor(baseline.checks, check);
    return isRelative(check) || (result !== undefined && isBlocking(result));
  };
  if (goal.contract.checks.some(isUnmet) || failingIn(goal.findings).length > 0) return false;
  return (await repository.changes(baseline.commit, head)).length === 0;
}
