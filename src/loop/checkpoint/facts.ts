import { startedWork } from '../../goal/state/work.ts';
import { cleanRoomKey } from '../baseline/accepted.ts';
import { fetchBase } from '../baseline/follow-base.ts';
import { findDroppedCommit } from '../branch/rewritten-base.ts';
import { fetchBranch } from '../branch/work.ts';
import type { WorkSession } from '../session.ts';
import type { Facts } from './decide.ts';

type Observations = Omit<Facts, 'goal' | 'task' | 'now' | 'hasMoved' | 'changedSinceReview'>;

/** A proof takes long, so the branch, the pull request, the base and the thread are read again before anything is decided. */
export async function freshFacts(session: WorkSession, observations: Observations): Promise<Facts> {
  const { state, repository, clock } = session;
  const { head, pushed } = startedWork(state.goal);
  const isAccepted = observations.proof?.verdict?.decision === 'accept';
  const changedSinceReview: string[] = [];
  for (const { label, place } of isAccepted ? state.goal.requests.filter((open) => open.state === 'delivered') : []) {
    if (!place) continue;
    const [then, now] = await Promise.all([place.commit, head].map((at) => repository.resolve(`${at}:${place.path}`)));
    if (then !== now) changedSinceReview.push(label);
  }
  const base = isAccepted && pushed ? await readBase(session) : undefined;
  const hasMoved = base !== undefined && (base.hasChanged || (await fetchBranch(session)) !== head);
  const proof = observations.proof && {
    ...observations.proof,
    forkPoint: base?.isAhead ? state.goal.forkPoint : undefined,
  };
  const key = isAccepted ? await cleanRoomKey(session, head) : undefined;
  await session.pollInbox();
  return {
    ...observations,
    proof,
    hasMoved,
    cleanRoomKey: key,
    changedSinceReview,
    goal: state.goal,
    task: state.task,
    now: clock.now(),
  };
}

/** New commits on the base need no new proof: the report names them, and a conflict reopens the goal. */
async function readBase(session: WorkSession): Promise<{ hasChanged: boolean; isAhead: boolean }> {
  const { state, repository, signal } = session;
  const { base } = state.goal;
  const baseTip = await fetchBase(session, signal);
  const { head } = startedWork(state.goal);
  const dropped = await findDroppedCommit(repository, state.goal, head, baseTip);
  return {
    hasChanged: state.goal.base !== base || dropped !== undefined,
    isAhead: !(await repository.contains(head, baseTip)),
  };
}
