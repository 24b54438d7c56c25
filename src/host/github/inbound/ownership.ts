import { offersNoWork } from '../../../goal/state/answer.ts';
import type { Goal } from '../../../goal/state/goal.ts';
import type { GoalStore } from '../../../goal/store/goal-store.ts';
import { markedPart } from '../api/marker.ts';
import type { Pull } from '../api/pulls.ts';
import type { HostContext } from '../context.ts';
import { isSameLabel, type Thread } from './trigger.ts';

export interface GoalLookup {
  id: string;
  goal: Goal | undefined;
}

/** A goal's pull request and its tracking issue name it in a marker. Anyone can type one, so the goal must agree. */
export async function goalOfThread(
  context: HostContext,
  store: GoalStore,
  { number, isPull, body }: Thread,
): Promise<GoalLookup> {
  if (isPull) return goalOfPull(context, store, await context.github.pulls.get(number));
  const goal = await goalNamed(store, idIn(body, 'issue'));
  return goal?.thread === number ? { id: goal.id, goal } : goalNumbered(store, number);
}

export async function goalOfPull({ settings }: HostContext, store: GoalStore, pull: Pull): Promise<GoalLookup> {
  const inBranch = /^\d+/.exec(pull.branch.slice(settings['branch-prefix'].length))?.[0];
  const goal = pull.isFromFork ? undefined : await goalNamed(store, idIn(pull.body, 'pull') ?? inBranch);
  return goal?.branch === pull.branch ? { id: goal.id, goal } : goalNumbered(store, pull.number);
}

/** Whether a review, CI or a conflict may reopen the goal. An adopted pull request opts out by losing its label, and a fork's takes only commands. */
export function isOpenToUs({ settings }: HostContext, goal: Goal, pull: Pull): boolean {
  const hasOptedOut =
    goal.adopted && goal.display.isLabelled && !pull.labels.some((label) => isSameLabel(label, settings.label));
  return pull.isOpen && !hasOptedOut && !goal.fork && !offersNoWork(goal);
}

function idIn(body: string | null | undefined, kind: 'issue' | 'pull'): string | undefined {
  return markedPart(body ?? '', kind)?.id;
}

async function goalNamed(store: GoalStore, id: string | undefined): Promise<Goal | undefined> {
  return id === undefined ? undefined : (await store.load(id))?.goal;
}

async function goalNumbered(store: GoalStore, number: number): Promise<GoalLookup> {
  return { id: `${number}`, goal: await goalNamed(store, `${number}`) };
}
