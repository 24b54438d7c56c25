import type { Goal } from '../../../goal/state/goal.ts';
import { isGoalId } from '../../../goal/state/goal-id.ts';
import { firstGoal } from '../../../goal/state/orders.ts';
import { isStepId, stepsIn } from '../../../goal/state/steps/progress.ts';
import { InputError } from '../../../lib/errors/errors.ts';
import { drive, NOTHING, type Outcome } from '../../../loop/drive.ts';
import { stepHost } from '../../../loop/modes/steps/parallel/step-host.ts';
import type { Runtime } from '../../../loop/run.ts';
import { repairEntry } from '../automation/ci.ts';
import { conflictEntry } from '../automation/conflict.ts';
import { roomEntry } from '../automation/room.ts';
import { decideObjective } from '../automation/standing.ts';
import { hasLostRunner, sweep } from '../automation/sweep.ts';
import type { Bot } from '../context.ts';
import { GitHubHost } from '../github-host.ts';
import type { InboxEntry } from './entry.ts';
import { Inbox } from './inbox.ts';
import { goalOfPull, goalOfThread, isOpenToUs } from './ownership.ts';
import { type CiRun, isSameLabel, type Trigger, threadOf } from './trigger.ts';

/** What an event calls for besides its commands. */
export async function handleEvent(bot: Bot, runtime: Runtime, event: Trigger): Promise<Outcome> {
  switch (event.kind) {
    case 'comment':
    case 'label':
      return NOTHING;
    case 'review':
      return event.review ? handleEvent(bot, runtime, { kind: 'activity', thread: threadOf(event.issue) }) : NOTHING;
    case 'sweep':
      await sweep(bot, runtime);
      return NOTHING;
    case 'carry_on':
      return carryOn(bot, runtime, event.goal);
    case 'ci':
      return repair(bot, runtime, event.run);
    case 'activity': {
      if (event.label !== undefined && !isSameLabel(event.label, bot.settings.label)) return NOTHING;
      const { id, goal } = await goalOfThread(bot, runtime.store, event.thread);
      return goal && goal.status !== 'cleared' ? attend(bot, runtime, id) : { goal, worked: false };
    }
    case 'objective': {
      // Anyone can open an issue or a pull request.
      if (event.thread && !(await bot.writers.includes(event.sender))) return NOTHING;
      const { id, goal, entry, holdsAt } = await decideObjective(bot, runtime, event);
      const outcome = goal || entry ? await attend(bot, runtime, id, entry) : NOTHING;
      return holdsAt ? { ...NOTHING, holds: { id, commit: holdsAt } } : outcome;
    }
  }
}

async function carryOn(bot: Bot, runtime: Runtime, named: string): Promise<Outcome> {
  const id = named.replace(/^#/, '').toLowerCase();
  const goal = isGoalId(id) ? (await runtime.store.load(id))?.goal : undefined;
  // A job may leave its queue after its step was done by another and removed.
  if (!goal && isStepId(id)) return NOTHING;
  if (!goal) throw new InputError(`No goal has the id \`${named}\`.`);
  if (goal.parent) return workOnStep(bot, runtime, id, goal.parent.id);
  const pull = goal.status === 'complete' && goal.work.pushed ? await bot.github.pulls.find(goal.branch) : undefined;
  return attend(
    bot,
    runtime,
    id,
    (await roomEntry(runtime, goal)) ?? (await conflictEntry(bot, runtime, goal, pull)),
    true,
  );
}

/** A step's ending is not the goal's, so it sets no outputs. If the whole goal's run has died, this one takes its place. */
async function workOnStep(bot: Bot, runtime: Runtime, id: string, parent: string): Promise<Outcome> {
  const host = stepHost({ ...runtime, host: new GitHubHost(bot, new Inbox(bot, runtime.repository)) });
  const outcome = await drive({ ...runtime, host }, { id, patient: true });
  const isOver = runtime.cancelled.aborted || outcome.goal?.status === 'active';
  const whole = isOver ? undefined : (await runtime.store.load(parent))?.goal;
  const isOrphaned =
    whole && ((await hasLostRunner(bot, whole)) || (!whole.lease && stepsIn(whole, 'running').length > 0));
  return isOrphaned ? attend(bot, runtime, parent) : NOTHING;
}

async function repair(bot: Bot, runtime: Runtime, run: CiRun): Promise<Outcome> {
  const pull = run.path?.endsWith(`/${bot.workflow}`) ? undefined : await bot.github.pulls.find(run.head_branch);
  const goal = pull && (await goalOfPull(bot, runtime.store, pull)).goal;
  if (!pull || !goal) return NOTHING;
  const entry =
    pull.head === run.head_sha && isOpenToUs(bot, goal, pull)
      ? await repairEntry(bot, run, goal, pull.base)
      : undefined;
  return entry ? attend(bot, runtime, goal.id, entry) : { goal, worked: false };
}

/** Stays until nothing is waiting for the goal, and drives it if no other run does. */
function attend(bot: Bot, runtime: Runtime, id: string, own?: InboxEntry, patient = false): Promise<Outcome> {
  const inbox = new Inbox(bot, runtime.repository, own);
  const create = async (): Promise<Goal | undefined> => firstGoal(await inbox.first());
  const awaits = async (goal: Goal): Promise<boolean> => (await inbox.next(goal)) !== undefined;
  return drive({ ...runtime, host: new GitHubHost(bot, inbox) }, { id, create, awaits, patient });
}
