import { conflictsWithBase } from '../../branch/merge.ts';
import type { Pull } from '../../github/pulls.ts';
import type { Goal } from '../../goal/goal.ts';
import type { Order } from '../../goal/orders.ts';
import type { Runtime } from '../../loop/run.ts';
import type { Bot } from '../context.ts';
import { finding, type InboxEntry } from '../inbound/entry.ts';
import { isOpenToUs } from '../inbound/ownership.ts';

/** Reopens a proven goal whose pull request can no longer be merged. */
export async function conflictEntry(
  bot: Bot,
  { remote, repository }: Runtime,
  goal: Goal,
  pull: Pull | undefined,
): Promise<InboxEntry | undefined> {
  if (goal.status !== 'complete' || !pull || !isOpenToUs(bot, goal, pull)) return undefined;
  const head = await remote.fetch(`refs/heads/${goal.branch}`);
  const baseTip = await remote.fetch(`refs/heads/${goal.base}`);
  if (!head || !baseTip || !(await conflictsWithBase(repository, goal, head, baseTip))) return undefined;
  const order: Order = { kind: 'reopen', cause: 'conflict', why: `a conflict with \`${goal.base}\``, requests: [] };
  const key = `conflict-${head.slice(0, 12)}-${baseTip.slice(0, 12)}`;
  return finding(bot.clock, key, async (now) =>
    now?.status === 'complete' && now.work.head === goal.work.head ? order : undefined,
  );
}
