import { droppedFromBase } from '../../branch/rewritten-base.ts';
import { fetchBranch } from '../../branch/work.ts';
import { startedWork } from '../../goal/work.ts';
import { fetchBase } from '../baseline/follow-base.ts';
import type { WorkSession } from '../run.ts';
import type { Facts } from './decide.ts';

type Findings = Omit<Facts, 'goal' | 'now' | 'hasMoved' | 'changedSinceReview'>;

/** A proof takes long, so the branch, the pull request, the base and the thread are read again before anything is decided. */
export async function freshFacts(session: WorkSession, findings: Findings): Promise<Facts> {
  const { state, repository, clock } = session;
  const { head, pushed } = startedWork(state.goal);
  const isAccepted = findings.proof?.verdict?.decision === 'accept';
  const changedSinceReview: string[] = [];
  for (const { label, place } of isAccepted ? state.goal.requests.filter((open) => open.state === 'delivered') : []) {
    if (!place) continue;
    const [then, now] = await Promise.all([place.commit, head].map((at) => repository.resolve(`${at}:${place.path}`)));
    if (then !== now) changedSinceReview.push(label);
  }
  const hasMoved = isAccepted && pushed && ((await fetchBranch(session)) !== head || (await hasBaseChanged(session)));
  await session.pollInbox();
  return { ...findings, hasMoved, changedSinceReview, goal: state.goal, now: clock.now() };
}

/** New commits on the base are no such change: the proof is of the head, and a conflict reopens the goal. */
async function hasBaseChanged(session: WorkSession): Promise<boolean> {
  const { state, repository, signal } = session;
  const { base } = state.goal;
  const baseTip = await fetchBase(session, signal);
  const dropped = await droppedFromBase(repository, state.goal, startedWork(state.goal).head, baseTip);
  return state.goal.base !== base || dropped !== undefined;
}
