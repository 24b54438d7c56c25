import { isWorkflowRefusal } from '../../../../git/failures.ts';
import type { CheckResult } from '../../../../goal/state/checks.ts';
import type { Goal } from '../../../../goal/state/goal.ts';
import { roundPart } from '../../../../goal/state/rounds.ts';
import type { Step } from '../../../../goal/state/steps.ts';
import { branchOf, startedWork, withBranch } from '../../../../goal/state/work.ts';
import { BranchRefused } from '../../../../goal/store/goal-store.ts';
import type { BranchMove } from '../../../../goal/store/lease.ts';
import { listSome } from '../../../../lib/text/clip.ts';
import { cleanRoomTrial } from '../../../../proof/candidate.ts';
import { worseThan } from '../../../../proof/checks/known-failures.ts';
import { failureDetail, listChecks } from '../../../../proof/checks/results.ts';
import { Trials } from '../../../../proof/trials/trials.ts';
import { fetchBase } from '../../../baseline/follow-base.ts';
import { mergeKeepingBoth } from '../../../branch/conflicts.ts';
import { mergeBase, mergePushes } from '../../../branch/merge.ts';
import { findFreeName } from '../../../branch/open.ts';
import { haltForRefusal } from '../../../branch/push.ts';
import { fetchBranch } from '../../../branch/work.ts';
import { committer, pushWork } from '../../../checkpoint/commit.ts';
import { conflictNote } from '../../../checkpoint/feedback.ts';
import type { WorkSession } from '../../../session.ts';
import { stepEvent } from '../events.ts';

/** Merges a proven step into the goal's branch, or sends it back. If people push meanwhile, it stays to be tried again. */
export async function mergeStep(
  session: WorkSession,
  step: Step,
  own: Goal,
  push: (merge: BranchMove) => Promise<unknown>,
): Promise<void> {
  const { state, repository, remote, host, signal } = session;
  const { id } = step;
  const { leftOut, findings } = own;
  const theirs = branchOf(own).head;
  await mergePushes(session, await fetchBranch(session, signal));
  const { head, pushed } = startedWork(state.goal);
  if (!(await remote.obtain(theirs, signal)))
    return state.apply(stepEvent({ type: 'step_sent_back', id, why: 'Its commits are no longer on the server.' }));
  if (!own.work.pushed || (await repository.contains(head, theirs)))
    return state.apply(stepEvent({ type: 'step_merged', id, leftOut, findings }));

  host.emit({ type: 'step', text: `Merging step ${id}` });
  const merged = (await repository.contains(theirs, head))
    ? { commit: theirs, checks: own.checks }
    : await mergeCommit(session, step, theirs);
  if (typeof merged === 'string') return state.apply(stepEvent({ type: 'step_sent_back', id, why: merged }));
  const from = pushed ? head : undefined;
  try {
    const part = own.proof && { ...roundPart(own.proof, `Step ${id}`, own.forkPoint), commit: merged.commit };
    const { commit, checks } = merged;
    const event = stepEvent({ type: 'step_merged', id, head: commit, checks, part, leftOut, findings });
    await push({ branch: { name: state.goal.branch, from, to: commit }, event });
  } catch (error) {
    if (!(error instanceof BranchRefused)) throw error;
    if ((await fetchBranch(session, signal)) !== from) return;
    if (isWorkflowRefusal(error.message) && (await catchUpWithBase(session))) return;
    const name = pushed ? state.goal.branch : await findFreeName(session);
    if (name === state.goal.branch)
      throw haltForRefusal(session, error.message, `Step ${id} is kept on its own branch.`);
    state.apply({ type: 'branch_renamed', name });
  }
}

/** GitHub may refuse branches that are behind the base's workflows. Steps take the base in through the goal's branch. */
export async function catchUpWithBase(session: WorkSession): Promise<boolean> {
  const baseTip = await fetchBase(session, session.signal);
  if (await session.repository.contains(branchOf(session.state.goal).head, baseTip)) return false;
  await mergeBase(session, baseTip);
  await pushWork(session, "The base's workflows have changed.");
  return true;
}

/** The merge, if it is clean and the checks do no worse on it. Otherwise what the step's worker is told. */
async function mergeCommit(
  session: WorkSession,
  { id }: Step,
  theirs: string,
): Promise<{ commit: string; checks: CheckResult[] } | string> {
  const { state, repository, checkRunner } = session;
  const { head, plan, baseline } = startedWork(state.goal);
  const { tree, conflicts } = await repository.merge(head, theirs);
  if (conflicts.length > 0) return `Other steps have changed ${listSome(conflicts)} too.`;
  const trial = await repository.commit(tree, [head, theirs], 'Merge\n');
  await using trials = new Trials(checkRunner, baseline.commit, trial);
  const run = await trials.run(cleanRoomTrial(trial, plan));
  const worse = worseThan(state.goal.checks, run.checks);
  if (worse.length > 0 || (run.setupFailure && !baseline.setupFailure))
    return `Together with the other steps' work, ${worse.length > 0 ? listChecks(worse) : '`setup`'} fails.\n${failureDetail({ ...run, checks: worse })}`;
  const commit = await committer(session)(tree, [head, theirs], `Merge step ${id} into ${state.goal.branch}`);
  return { commit, checks: run.checks };
}

/** The step's goal with `other`, the whole goal's head, merged into its work, for its worker to put right. */
export async function withGoalMerged(
  { repository, remote }: WorkSession,
  own: Goal,
  other: string,
  why: string,
): Promise<Goal> {
  const branch = branchOf(own);
  if (!(await remote.obtain(branch.head))) return own;
  const { tree, conflicts } = await mergeKeepingBoth(repository, branch.head, other);
  const patch =
    tree === (await repository.treeOf(branch.head)) ? undefined : await repository.writePatch(branch.head, tree);
  const feedback = [
    `Your step was accepted, and could not be merged. ${why}`,
    'Their work is now merged into your checkout. Keep it working, and claim complete again.',
  ];
  return {
    ...own,
    work: withBranch(own.work, { ...branch, patch, merging: other, conflicts }),
    feedback: [...feedback, ...conflictNote(conflicts)],
  };
}
