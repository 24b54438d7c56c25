import { baselineCommit } from '../../branch/baseline-commit.ts';
import { mergeBaseIfConflicting } from '../../branch/merge.ts';
import { workTree } from '../../branch/work.ts';
import { fetchNamedBranches } from '../../branch/worker-history.ts';
import { turnAtCheckpoint } from '../../goal/turn.ts';
import { startedWork } from '../../goal/work.ts';
import { completeBaseline } from '../baseline/after-setup.ts';
import { fetchBase, followRewrite } from '../baseline/follow-base.ts';
import { takeBaseline } from '../baseline/take.ts';
import type { WorkSession } from '../run.ts';
import { pushWork } from './commit.ts';

/** Pushes the turn's work on top of people's, meets the base, and brings the baseline and the checkout up to date. */
export async function sync(session: WorkSession): Promise<void> {
  const followBase = async (): Promise<string> => {
    const tip = await fetchBase(session, session.signal);
    await followRewrite(session, tip);
    return tip;
  };
  // A first push would publish again whatever the base has dropped. A later one comes first, whatever stops the goal.
  const early = session.state.goal.work.pushed ? undefined : await followBase();
  await pushTurn(session);
  const baseTip = early ?? (await followBase());
  await mergeBaseIfConflicting(session, baseTip);
  await fetchNamedBranches(session, session.signal);
  await updateCheckout(session);
  const start = await baselineCommit(session, baseTip);
  if (start !== startedWork(session.state.goal).baseline.commit)
    await takeBaseline(session, { checkRunner: session.checkRunner, commit: start });
  await completeBaseline(session);
}

export function pushTurn(session: WorkSession): Promise<void> {
  const turn = turnAtCheckpoint(session.state.goal);
  return pushWork(session, turn.story ? `${turn.story}: ${turn.summary}` : turn.summary, turn);
}

export async function updateCheckout(session: WorkSession): Promise<void> {
  const { state, checkout } = session;
  await checkout.workTree.resetTo(await workTree(session));
  await checkout.setHead(startedWork(state.goal).head, state.goal.branch);
}
