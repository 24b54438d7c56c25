import { messageOf } from '../../errors/errors.ts';
import type { Pull } from '../../github/pulls.ts';
import type { Goal } from '../../goal/goal.ts';
import type { Runtime } from '../../loop/run.ts';
import { UnreadableState } from '../../store/format.ts';
import { hasLapsed } from '../../store/lease.ts';
import type { Bot } from '../context.ts';
import { hasRunEnded } from '../github-host.ts';
import { conflictEntry } from './conflict.ts';

/** A report that could not be posted is tried again for this long, which allows for a schedule that is a day late. */
const OWED_FOR_MS = 72 * 3600_000;

export async function hasLostRunner(bot: Bot, { status, lease }: Goal): Promise<boolean> {
  return lease ? hasLapsed(lease, bot.clock) || hasRunEnded(bot, lease) : status === 'active';
}

/** Starts a run for each goal that has work or a report left and no runner. */
export async function sweep(bot: Bot, runtime: Runtime): Promise<void> {
  let open: Promise<Pull[]> | undefined;
  const hasConflict = async (goal: Goal): Promise<boolean> => {
    // A standing goal has a schedule of its own, which first asks whether the work is still needed.
    if (goal.status !== 'complete' || !goal.display.pullRequest || goal.tracking?.name) return false;
    const pull = (await (open ??= bot.github.pulls.allOpen())).find(
      ({ number }) => number === goal.display.pullRequest?.number,
    );
    return (await conflictEntry(bot, runtime, goal, pull)) !== undefined;
  };
  for (const [id, load] of await runtime.store.all()) {
    try {
      const { goal } = await load();
      const isOwing = !goal.lease && bot.clock.now() - (goal.stop?.at ?? 0) < OWED_FOR_MS && goal.outbox.length > 0;
      const why =
        isOwing || (await hasLostRunner(bot, goal))
          ? 'had no runner'
          : (await hasConflict(goal)) && 'no longer fits its base';
      if (!why) continue;
      await bot.github.runs.dispatch(bot.workflow, bot.defaultBranch, id);
      bot.emit({ type: 'step', text: `Started a run for goal ${id}, which ${why}.` });
    } catch (error) {
      if (!(error instanceof UnreadableState)) throw error;
      bot.emit({ type: 'warning', text: messageOf(error) });
    }
  }
}
