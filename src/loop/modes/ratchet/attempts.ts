import type { RelativeCheck } from '../../../goal/contract/check.ts';
import type { Attempt } from '../../../goal/state/metric/attempt.ts';
import type { Stop } from '../../../goal/state/notice.ts';
import { presentTakeover, withTakeover } from '../../../goal/state/takeover.ts';
import { turnAtCheckpoint } from '../../../goal/state/turn.ts';
import { isCommitted, startedWork, withBranchAt } from '../../../goal/state/work.ts';
import { messageOf } from '../../../lib/errors/errors.ts';
import { clip } from '../../../lib/text/clip.ts';
import { revertPushes } from '../../branch/revert.ts';
import { branchWith } from '../../branch/work.ts';
import { pushRevert, pushWork } from '../../checkpoint/commit.ts';
import { openTrials, planFor } from '../../checkpoint/measure.ts';
import { sync } from '../../checkpoint/sync.ts';
import type { GoalRun } from '../../run.ts';
import type { WorkSession } from '../../session.ts';
import {
  hasProgressStopped,
  ratchetCheck,
  ratchetOf,
  spentLimit,
  withRatchetEnded,
  withTurnTried,
  withUntriedDropped,
} from './rules.ts';
import { tryChange } from './try-change.ts';

const MIXED: Omit<Attempt, 'summary'> = {
  outcome: 'kept',
  note: "It cannot be taken out without other people's changes, so it was not measured.",
};

/**
 * Keeps or drops the turn's change. When no turn will follow, the best tree becomes a claim of complete. Returns a stop
 * if nothing was kept.
 */
export async function judgeAttempt(session: WorkSession, halt: Stop | undefined): Promise<Stop | undefined> {
  const { state } = session;
  const check = ratchetCheck(state.goal);
  if (!check || !isCommitted(state.goal)) return undefined;
  if (!turnAtCheckpoint(state.goal).isTried) await keepOrDrop(session, check);
  if (!isCommitted(state.goal)) await sync(session);

  const turn = turnAtCheckpoint(state.goal);
  const limit = spentLimit(state.goal, halt);
  if (turn.proposal === 'blocked' || !(limit || hasProgressStopped(state.goal, turn))) return undefined;
  if (!limit) state.update((goal) => withTakeover(goal, 'no_gain'));
  if (!limit && (presentTakeover(state.goal)?.turn ?? 0) > turn.number) return undefined;
  if (ratchetOf(state.goal).kept.length === 0)
    return { reason: limit ?? 'no_gain', detail: `No change improved ${check.metric.label} and passed the checks.` };
  state.update((goal) => withRatchetEnded(goal, limit ? 'The budget is spent' : 'Progress has stopped'));
  return undefined;
}

async function keepOrDrop(session: WorkSession, check: RelativeCheck): Promise<void> {
  const { state, repository, checkRunner, host } = session;
  const { head, baseline } = startedWork(state.goal);
  const { untried, tree: keptTree = await repository.treeOf(baseline.commit), isAsked = false } = ratchetOf(state.goal);
  const best = await revertPushes(repository, head, untried);
  const [tree, bestTree] = await Promise.all([repository.treeOf(head), repository.treeOf(best ?? head)]);

  let found = best ? undefined : MIXED;
  if (best && bestTree !== tree) {
    host.emit({ type: 'step', text: `Measuring ${check.metric.label} with and without the change` });
    await session.checkout.services.stop();
    await using trials = openTrials(session);
    const { approval, contract } = state.goal;
    const change = { base: baseline.commit, head, intent: contract.text, trust: 'worker', approval } as const;
    const soFar = { commit: best, isSound: bestTree === keptTree, isAsked };
    const plan = await planFor(session, tree);
    found = await tryChange(change, { checkRunner, trials, plan, baseline }, check, soFar);
  }
  const { subject, summary } = turnAtCheckpoint(state.goal);
  const attempt = found && { ...found, summary: clip((subject ?? summary).replace(/\s+/g, ' '), 200) };
  const branch = await branchWith(session, attempt?.outcome === 'dropped' ? bestTree : tree);
  state.update((goal) => withTurnTried(withBranchAt(goal, branch), attempt, found === MIXED ? undefined : tree));
}

/** When the work ends early, the branch goes back to the best result. The unmeasured change stays in its history. */
export async function dropUntriedWork(run: GoalRun): Promise<void> {
  const { state, repository } = run;
  try {
    const { head: parent, baseline } = startedWork(state.goal);
    await pushWork(run, 'A change that was cut short.');
    const { head } = startedWork(state.goal);
    const { untried: ofTurns, tree: bestTree = await repository.treeOf(baseline.commit) } = ratchetOf(state.goal);
    // Work that a dead run saved belongs to no turn, so its push is not on the list.
    const isListed = head === parent || ofTurns.at(-1)?.commit === head;
    const untried = isListed ? ofTurns : [...ofTurns, { parent, commit: head }];
    if (untried.length === 0 || (!isListed && (await repository.treeOf(head)) === bestTree)) return;
    const best = isCommitted(state.goal) ? await revertPushes(repository, head, untried) : undefined;
    if (!best) throw new Error("It cannot be taken out without other people's changes.");
    const note = `The change in ${head.slice(0, 7)} was cut short before it was measured, so it is reverted.`;
    const branch = await branchWith(run, await repository.treeOf(best));
    state.update((goal) => withUntriedDropped(withBranchAt(goal, branch), note));
    await pushRevert(run, head, note);
  } catch (error) {
    run.lease.lost.throwIfAborted();
    const text = `The branch ends in a change that was not measured, and may be worse than the best result. ${messageOf(error)}`;
    state.apply({ type: 'caution_noted', text });
  }
}
