import type { Goal } from '../../../goal/state/goal.ts';
import type { GoalStore } from '../../../goal/store/goal-store.ts';
import { markedPart } from '../api/marker.ts';
import type { Pull } from '../api/pulls.ts';
import type { Bot } from '../context.ts';
import { isSameLabel, type Thread } from './trigger.ts';

export interface Found {
  id: string;
  goal: Goal | undefined;
}

/** A goal's pull request and its tracking issue name it in a marker. Anyone can type one, so the goal must agree. */
export async function goalOfThread(bot: Bot, store: GoalStore, { number, isPull, body }: Thread): Promise<Found> {
  if (isPull) return goalOfPull(bot, store, await bot.github.pulls.get(number));
  const goal = await goalNamed(store, idIn(body, 'issue'));
  return goal?.thread === number ? { id: goal.id, goal } : goalNumbered(store, number);
}

export async function goalOfPull({ settings }: Bot, store: GoalStore, pull: Pull): Promise<Found> {
  const inBranch = /^\d+/.exec(pull.branch.slice(settings['branch-prefix'].length))?.[0];
  const goal = pull.isFromFork ? undefined : await goalNamed(store, idIn(pull.body, 'pull') ?? inBranch);
  return goal?.branch === pull.branch ? { id: goal.id, goal } : goalNumbered(store, pull.number);
}

/** Whether a review, CI or a conflict may put the goal to work there. A person's own pull request opts out by the label. */
export function isOpenToUs({ settings }: Bot, goal: Goal, pull: Pull): boolean {
  const hasOptedOut =
    goal.adopted && goal.display.isLabelled && !pull.labels.some((label) => isSameLabel(label, settings.label));
  return pull.isOpen && !hasOptedOut;
}

function idIn(body: string | null | undefined, kind: 'issue' | 'pull'): string | undefined {
  return markedPart(body ?? '', kind)?.id;
}

async function goalNamed(store: GoalStore, id: string | undefined): Promise<Goal | undefined> {
  return id === undefined ? undefined : (await store.load(id))?.goal;
}

async function goalNumbered(store: GoalStore, number: number): Promise<Found> {
  return { id: `${number}`, goal: await goalNamed(store, `${number}`) };
}
