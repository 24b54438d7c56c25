import { type Caps, hasCaps, periodsAt, roomIn } from '../../../goal/budget/caps.ts';
import { hasLentBudget, remaining } from '../../../goal/budget/limits.ts';
import type { Goal } from '../../../goal/state/goal.ts';
import type { Order } from '../../../goal/state/message.ts';
import { UnreadableState } from '../../../goal/store/format.ts';
import { hasLapsed } from '../../../goal/store/lease.ts';
import { totalsOf } from '../../../goal/store/shared/account.ts';
import { messageOf } from '../../../lib/errors/errors.ts';
import { conflictsWithBase } from '../../../loop/branch/merge.ts';
import { findDroppedCommit } from '../../../loop/branch/rewritten-base.ts';
import type { Runtime } from '../../../loop/run.ts';
import { capsOf } from '../../../settings/settings.ts';
import type { Pull } from '../api/pulls.ts';
import type { HostContext } from '../context.ts';
import { hasRunEnded } from '../github-host.ts';
import { type InboxEntry, ownEntry } from '../inbound/entry.ts';
import { isOpenToUs } from '../inbound/ownership.ts';

/** A report that could not be posted is tried again for this long, which allows for a schedule that is a day late. */
const OWED_FOR_MS = 72 * 3600_000;

/** A restart runs `setup` and posts twice, so a goal waits until the budget has room for several calls. */
const CALLS_WORTH_A_START = 4;

export async function hasLostRunner(context: HostContext, { status, lease }: Goal): Promise<boolean> {
  return lease ? hasLapsed(lease, context.clock) || hasRunEnded(context, lease) : status === 'active';
}

/** Starts a run for each goal that has work or a report left and no runner. */
export async function sweep(context: HostContext, runtime: Runtime): Promise<void> {
  let open: Promise<Pull[]> | undefined;
  const hasConflict = async (goal: Goal): Promise<boolean> => {
    // A standing goal has a schedule of its own, which first asks whether the work is still needed.
    if (goal.status !== 'complete' || !goal.display.pullRequest || goal.tracking?.name) return false;
    const pull = (await (open ??= context.github.pulls.allOpen())).find(
      ({ number }) => number === goal.display.pullRequest?.number,
    );
    return (await conflictEntry(context, runtime, goal, pull)) !== undefined;
  };
  const waiting: Goal[] = [];
  for (const [id, load] of await runtime.store.all()) {
    try {
      const { goal } = await load();
      // A step's parent finds it a job.
      if (goal.parent) continue;
      const isOwing = !goal.lease && context.clock.now() - (goal.stop?.at ?? 0) < OWED_FOR_MS && goal.outbox.length > 0;
      const why =
        isOwing || (!goal.lease && hasLentBudget(goal)) || (await hasLostRunner(context, goal))
          ? 'had no runner'
          : (await hasConflict(goal)) && 'no longer fits its base';
      if (why) await startRun(context, id, why);
      // A standing goal's own schedule first asks whether the work is still needed.
      else if (waitsForRoom(goal) && !goal.tracking?.name) waiting.push(goal);
    } catch (error) {
      if (!(error instanceof UnreadableState)) throw error;
      context.emit({ type: 'warning', text: messageOf(error) });
    }
  }
  await startWaiting(context, runtime, waiting);
}

/** The oldest first, and only as many as could finish. Fifty at once would each get a fiftieth. */
async function startWaiting(context: HostContext, runtime: Runtime, goals: readonly Goal[]): Promise<void> {
  let room = goals.length > 0 ? await roomNow(runtime) : 0;
  for (const goal of goals.toSorted((a, b) => Date.parse(a.inbox.activeSince) - Date.parse(b.inbox.activeSince))) {
    if (!fitsIn(goal, room, capsOf(context.settings))) continue;
    await startRun(context, goal.id, "waited for room in the repository's budget");
    if (room !== Infinity) room -= remaining(goal).cost;
  }
}

async function startRun(
  { github, workflow, defaultBranch, emit }: HostContext,
  id: string,
  why: string,
): Promise<void> {
  await github.runs.dispatch(workflow, defaultBranch, id);
  emit({ type: 'step', text: `Started a run for goal ${id}, which ${why}.` });
}

/** Reopens a proven goal whose pull request can no longer be merged, or would bring back what its base has dropped. */
export async function conflictEntry(
  context: HostContext,
  { remote, repository }: Runtime,
  goal: Goal,
  pull: Pull | undefined,
): Promise<InboxEntry | undefined> {
  if (goal.status !== 'complete' || !pull || !isOpenToUs(context, goal, pull)) return undefined;
  const head = await remote.fetch(`refs/heads/${goal.branch}`);
  const baseTip = await remote.fetch(`refs/heads/${pull.base}`);
  if (!head || !baseTip) return undefined;
  const isRewritten = !goal.adopted && (await findDroppedCommit(repository, goal, head, baseTip));
  if (!isRewritten && !(await conflictsWithBase(repository, goal, head, baseTip))) return undefined;
  const why = isRewritten ? `commits that \`${pull.base}\` no longer has` : `a conflict with \`${pull.base}\``;
  const order: Order = { kind: 'reopen', cause: 'base', why, requests: [] };
  const key = `conflict-${head.slice(0, 12)}-${baseTip.slice(0, 12)}`;
  return ownEntry(context.clock, key, async (now) =>
    now?.status === 'complete' && now.work.head === goal.work.head ? order : undefined,
  );
}

function waitsForRoom(goal: Goal | undefined): goal is Goal {
  return goal?.stop?.reason === 'repository_budget';
}

async function roomNow({ settings, sharedAccount, clock }: Runtime): Promise<number> {
  const caps = capsOf(settings);
  if (!hasCaps(caps)) return Infinity;
  const now = clock.now();
  return roomIn(periodsAt(caps, totalsOf((await sharedAccount.read(now)).days), now));
}

function fitsIn({ stop }: Goal, room: number, { daily = Infinity, monthly = Infinity }: Caps): boolean {
  const needs = stop?.needs ?? 0;
  return room >= needs && room >= Math.min(needs * CALLS_WORTH_A_START, daily, monthly);
}

/** Carries on a goal that met the repository's cap, if there is room by now. */
export async function roomEntry(runtime: Runtime, goal: Goal | undefined): Promise<InboxEntry | undefined> {
  if (!waitsForRoom(goal) || !fitsIn(goal, await roomNow(runtime), capsOf(runtime.settings))) return undefined;
  // A grant of nothing keeps a limit of the goal's own, if that has run out too, from being raised.
  return ownEntry(runtime.clock, `${goal.origin}/room-${goal.stop?.at}`, async (now) =>
    waitsForRoom(now) ? { kind: 'resume', grant: 'nothing', hint: '' } : undefined,
  );
}
