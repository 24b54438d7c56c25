import { fetchBranch } from '../../branch/work.ts';
import { startedWork } from '../../goal/work.ts';
import type { WorkSession } from '../run.ts';
import type { Facts } from './decide.ts';

type Findings = Omit<Facts, 'goal' | 'now' | 'hasMoved' | 'changedSinceReview'>;

/** A proof takes long, so the branch and the thread are read again before anything is decided. */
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
  const hasMoved = isAccepted && pushed && (await fetchBranch(session)) !== head;
  await session.pollInbox();
  return { ...findings, hasMoved, changedSinceReview, goal: state.goal, now: clock.now() };
}
