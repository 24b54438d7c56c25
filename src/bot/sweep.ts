import { messageOf } from '../goal/errors.ts';
import type { Goal } from '../goal/goal.ts';
import { UnreadableState } from '../store/format.ts';
import type { GoalStore } from '../store/goal-store.ts';
import { hasLapsed } from '../store/lease.ts';
import type { Bot } from './context.ts';
import { hasRunEnded } from './github-host.ts';

/** A report that could not be posted is tried again for this long; a locked thread would never take it. */
const OWED_FOR_MS = 24 * 3600_000;

export async function hasLostRunner(bot: Bot, { status, lease }: Goal): Promise<boolean> {
  return lease ? hasLapsed(lease) || hasRunEnded(bot, lease) : status === 'active';
}

/** Starts a run for each goal that has work or a report left and no runner. */
export async function sweep(bot: Bot, store: GoalStore): Promise<void> {
  for (const [id, load] of await store.all()) {
    try {
      const { goal } = await load();
      const isOwing = !goal.lease && Date.now() - (goal.stop?.at ?? 0) < OWED_FOR_MS && goal.outbox.length > 0;
      if (!isOwing && !(await hasLostRunner(bot, goal))) continue;
      await bot.github.dispatch(bot.workflow, bot.defaultBranch, id);
      bot.emit({ type: 'step', text: `Started a run for goal ${id}, which had no runner.` });
    } catch (error) {
      if (!(error instanceof UnreadableState)) throw error;
      bot.emit({ type: 'warning', text: messageOf(error) });
    }
  }
}
