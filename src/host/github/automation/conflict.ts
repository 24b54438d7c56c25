import type { Goal } from '../../../goal/state/goal.ts';
import type { Order } from '../../../goal/state/orders.ts';
import { conflictsWithBase } from '../../../loop/branch/merge.ts';
import { droppedFromBase } from '../../../loop/branch/rewritten-base.ts';
import type { Runtime } from '../../../loop/run.ts';
import type { Pull } from '../api/pulls.ts';
import type { HostContext } from '../context.ts';
import { type InboxEntry, ownEntry } from '../inbound/entry.ts';
import { isOpenToUs } from '../inbound/ownership.ts';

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
  const isRewritten = !goal.adopted && (await droppedFromBase(repository, goal, head, baseTip));
  if (!isRewritten && !(await conflictsWithBase(repository, goal, head, baseTip))) return undefined;
  const why = isRewritten ? `commits that \`${pull.base}\` no longer has` : `a conflict with \`${pull.base}\``;
  const order: Order = { kind: 'reopen', cause: 'base', why, requests: [] };
  const key = `conflict-${head.slice(0, 12)}-${baseTip.slice(0, 12)}`;
  return ownEntry(context.clock, key, async (now) =>
    now?.status === 'complete' && now.work.head === goal.work.head ? order : undefined,
  );
}
