import { withoutPushes } from '../../branch/revert.ts';
import { branchWith } from '../../branch/work.ts';
import type { RelativeCheck } from '../../contract/check.ts';
import type { Attempt } from '../../goal/metric/attempt.ts';
import { hasProgressStopped, ratchetCheck, ratchetOf, spentLimit } from '../../goal/metric/ratchet.ts';
import type { Stop } from '../../goal/notice.ts';
import { turnAtCheckpoint } from '../../goal/turn.ts';
import { isCommitted, startedWork } from '../../goal/work.ts';
import { tryChange } from '../../proof/metric/attempt.ts';
import { clip } from '../../text/clip.ts';
import type { WorkSession } from '../run.ts';
import { sync } from './sync.ts';
import { openTrials } from './trials.ts';

const MIXED: Omit<Attempt, 'summary'> = {
  outcome: 'kept',
  note: "It cannot be taken out without other people's changes, so it was not measured.",
};

/**
 * Keeps or drops the turn's change, if the goal has a ratchet. When no turn will follow, the best tree becomes a claim
 * of complete. Returns the stop if there is none to claim.
 */
export async function ratchet(session: WorkSession, halt: Stop | undefined): Promise<Stop | undefined> {
  const { state } = session;
  const check = ratchetCheck(state.goal);
  if (!check || !isCommitted(state.goal)) return undefined;
  if (!turnAtCheckpoint(state.goal).isTried) await keepOrDrop(session, check);
  if (!isCommitted(state.goal)) await sync(session);

  const turn = turnAtCheckpoint(state.goal);
  const limit = spentLimit(state.goal, halt);
  if (turn.proposal === 'blocked' || !(limit || hasProgressStopped(state.goal, turn))) return undefined;
  if (ratchetOf(state.goal).kept.length === 0)
    return { reason: limit ?? 'no_gain', detail: `No change improved ${check.metric.label} and passed the checks.` };
  state.apply({ type: 'ratchet_ended', why: limit ? 'The budget is spent' : 'Progress has stopped' });
  return undefined;
}

async function keepOrDrop(session: WorkSession, check: RelativeCheck): Promise<void> {
  const { state, repository, checkRunner, host } = session;
  const { head, plan, baseline } = startedWork(state.goal);
  const { untried, tree: keptTree = await repository.treeOf(baseline.commit), isAsked = false } = ratchetOf(state.goal);
  const best = await withoutPushes(repository, head, untried);
  const [tree, bestTree] = await Promise.all([repository.treeOf(head), repository.treeOf(best ?? head)]);

  let found = best ? undefined : MIXED;
  if (best && bestTree !== tree) {
    host.emit({ type: 'step', text: `Measuring ${check.metric.label} with and without the change` });
    await session.checkout.services.stop();
    await using trials = openTrials(session);
    const options = {
      checkRunner,
      trials,
      plan,
      baseline,
      commit: head,
      trustsPeople: true,
      approval: state.goal.approval,
    };
    found = await tryChange(options, check, { commit: best, isSound: bestTree === keptTree, isAsked });
  }
  const { subject, summary } = turnAtCheckpoint(state.goal);
  const attempt = found && { ...found, summary: clip((subject ?? summary).replace(/\s+/g, ' '), 200) };
  const branch = await branchWith(session, attempt?.outcome === 'dropped' ? bestTree : tree);
  state.apply({ type: 'turn_tried', attempt, tree, isSound: found !== MIXED, branch });
}
