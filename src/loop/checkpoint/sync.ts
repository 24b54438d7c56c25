import { turnAtCheckpoint } from '../../goal/state/turn.ts';
import { startedWork } from '../../goal/state/work.ts';
import { reuseAsBaseline, roundStart } from '../baseline/accepted.ts';
import { fetchBase, followRewrite } from '../baseline/follow-base.ts';
import { completeBaseline, takeBaseline } from '../baseline/take.ts';
import { trustedCodeOf } from '../baseline/trusted.ts';
import { findForkPoint } from '../branch/fork-point.ts';
import { mergeBaseIfConflicting } from '../branch/merge.ts';
import { treeWithPatch } from '../branch/work.ts';
import { fetchNamedBranches } from '../branch/worker-history.ts';
import type { WorkSession } from '../session.ts';
import { pushRevert, pushWork } from './commit.ts';

/** Pushes the turn's work on top of people's, merges a conflicting base, and updates the baseline and the checkout. */
export async function sync(session: WorkSession): Promise<void> {
  if (session.state.task.onlyReads) return;
  const { adopted } = session.state.goal;
  const baseTip = (await pushTurn(session)) ?? (await followBase(session, session.signal));
  // A first turn that ended before its baseline did has no results to be judged by.
  session.signal.throwIfAborted();
  await mergeBaseIfConflicting(session, baseTip);
  await fetchNamedBranches(session, session.signal);
  await updateCheckout(session);
  const { forkPoint: before } = session.state.goal;
  const fork = await findForkPoint(session, baseTip);
  if (fork !== before || adopted !== session.state.goal.adopted)
    Object.assign(session.checkRunner.trusted, await trustedCodeOf(session, baseTip));
  await session.overlap?.finishInstalls();
  await moveBaseline(session, fork);
  await completeBaseline(session);
}

/** Takes the baseline again if more has been accepted since. */
export async function moveBaseline(session: WorkSession, fork: string): Promise<void> {
  const { state, checkRunner } = session;
  const commit = await roundStart(session, state, fork);
  if (commit === startedWork(state.goal).baseline.commit || (await reuseAsBaseline(session, commit))) return;
  await takeBaseline(session, { checkRunner, commit });
}

/**
 * Pushes the turn's work, and takes no signal. A first push could publish again what the base has dropped, so the base
 * is read before it, and its tip is returned.
 */
export async function pushTurn(session: WorkSession): Promise<string | undefined> {
  const turn = turnAtCheckpoint(session.state.goal);
  // What a worker leaves behind when it answers must not open a pull request.
  if (session.state.task.onlyReads || (turn.proposal === 'answered' && session.state.goal.work.patch)) return undefined;
  const baseTip = session.state.goal.work.pushed ? undefined : await followBase(session);
  if (turn.attempt?.outcome === 'dropped') {
    const { goal } = session.state;
    const commit = goal.journal.findLast((earlier) => earlier.commit)?.commit ?? startedWork(goal).head;
    await pushRevert(session, commit, turn.attempt.note);
  } else {
    await pushWork(session, turn.part ? `${turn.part}: ${turn.summary}` : turn.summary, turn);
  }
  return baseTip;
}

async function followBase(session: WorkSession, signal?: AbortSignal): Promise<string> {
  const tip = await fetchBase(session, signal);
  await followRewrite(session, tip);
  return tip;
}

export async function updateCheckout(session: WorkSession): Promise<void> {
  const { state, checkout } = session;
  await checkout.workTree.resetTo(await treeWithPatch(session));
  await checkout.setHead(startedWork(state.goal).head, state.goal.branch);
}
