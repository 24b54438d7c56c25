import { InputError } from '../goal/errors.ts';
import type { Goal } from '../goal/goal.ts';
import { isGoalId } from '../goal/goal-id.ts';
import { firstGoal } from '../goal/orders.ts';
import { drive, NOTHING, type Outcome } from '../loop/drive.ts';
import type { Machine } from '../loop/run.ts';
import { repairEntry } from './ci.ts';
import { conflictEntry } from './conflict.ts';
import type { Bot } from './context.ts';
import type { Entry } from './entry.ts';
import { GitHubHost } from './github-host.ts';
import { Inbox } from './inbox.ts';
import { goalOfPull, goalOfThread, isOpenToUs } from './ownership.ts';
import { decideObjective } from './standing.ts';
import { sweep } from './sweep.ts';
import { type CiRun, isSameLabel, type Trigger } from './trigger.ts';

export type Event = Exclude<Trigger, { kind: 'comment' | 'label' }>;

/** Events that need no answer of their own. */
export async function handleEvent(bot: Bot, machine: Machine, event: Event): Promise<Outcome> {
  switch (event.kind) {
    case 'sweep':
      await sweep(bot, machine);
      return NOTHING;
    case 'carry_on':
      return carryOn(bot, machine, event.goal);
    case 'ci':
      return repair(bot, machine, event.run);
    case 'activity': {
      if (event.label !== undefined && !isSameLabel(event.label, bot.settings.label)) return NOTHING;
      const { id, goal } = await goalOfThread(bot, machine.store, event.thread);
      return goal && goal.status !== 'cleared' ? attend(bot, machine, id) : { goal, worked: false };
    }
    case 'objective': {
      // Anyone can open an issue or a pull request.
      if (event.thread && !(await bot.writers.includes(event.sender))) return NOTHING;
      const { id, goal, entry, holdsAt } = await decideObjective(bot, machine, event);
      const outcome = goal || entry ? await attend(bot, machine, id, entry) : NOTHING;
      return holdsAt ? { ...NOTHING, holds: { id, commit: holdsAt } } : outcome;
    }
  }
}

async function carryOn(bot: Bot, machine: Machine, named: string): Promise<Outcome> {
  const id = named.replace(/^#/, '').toLowerCase();
  const goal = isGoalId(id) ? (await machine.store.load(id))?.goal : undefined;
  if (!goal) throw new InputError(`No goal has the id \`${named}\`.`);
  const pull = goal.status === 'complete' && goal.pushed ? await bot.github.pulls.find(goal.branch) : undefined;
  return attend(bot, machine, id, await conflictEntry(bot, machine, goal, pull), true);
}

async function repair(bot: Bot, machine: Machine, run: CiRun): Promise<Outcome> {
  const pull = run.path?.endsWith(`/${bot.workflow}`) ? undefined : await bot.github.pulls.find(run.head_branch);
  const goal = pull && (await goalOfPull(bot, machine.store, pull)).goal;
  if (!pull || !goal) return NOTHING;
  const entry =
    pull.head === run.head_sha && isOpenToUs(bot, goal, pull) ? await repairEntry(bot, run, goal) : undefined;
  return entry ? attend(bot, machine, goal.id, entry) : { goal, worked: false };
}

/** Stays until nothing is waiting for the goal, and drives it if no other run does. */
function attend(bot: Bot, machine: Machine, id: string, own?: Entry, patient = false): Promise<Outcome> {
  const inbox = new Inbox(bot, own);
  const create = async (): Promise<Goal | undefined> => firstGoal(await inbox.first());
  const awaits = async (goal: Goal): Promise<boolean> => (await inbox.next(goal)) !== undefined;
  return drive({ ...machine, host: new GitHubHost(bot, inbox) }, { id, create, awaits, patient });
}
