import { type Contract, parseContract } from '../../../goal/contract/contract.ts';
import { isBlocking } from '../../../goal/state/checks.ts';
import { type Goal, isUnfinished } from '../../../goal/state/goal.ts';
import { idForName, idForObjective } from '../../../goal/state/goal-id.ts';
import type { Order } from '../../../goal/state/orders.ts';
import { InputError } from '../../../lib/errors/errors.ts';
import { visibleText } from '../../../lib/text/markdown.ts';
import { measureCommit } from '../../../loop/check-runner.ts';
import type { Runtime } from '../../../loop/run.ts';
import type { Pull } from '../api/pulls.ts';
import type { Bot } from '../context.ts';
import { withBackground } from '../inbound/background.ts';
import { finding, type InboxEntry } from '../inbound/entry.ts';
import { type Found, goalOfThread } from '../inbound/ownership.ts';
import { place, placeOnOwnBranch } from '../inbound/placement.ts';
import { type Trigger, threadOf } from '../inbound/trigger.ts';
import { conflictEntry } from './conflict.ts';
import { roomEntry } from './room.ts';

type Objective = Extract<Trigger, { kind: 'objective' }>;

export interface Decision extends Found {
  entry?: InboxEntry;
  /** The commit of the base on which a standing goal's checks pass. */
  holdsAt?: string;
}

/** What a workflow's `objective` calls for this time. Most times that is nothing. */
export async function decideObjective(bot: Bot, runtime: Runtime, trigger: Objective): Promise<Decision> {
  const { name, thread } = trigger;
  if (trigger.text === '') throw new InputError('`name` needs an `objective`.');
  const contract = parseContract({ text: visibleText(trigger.text), trusted: true });
  const found = await findGoal(bot, runtime, trigger, contract);
  const { id, goal } = found;
  const say = (text: string): Decision => {
    bot.emit({ type: 'step', text });
    return found;
  };
  const act = (order: Order): Decision => {
    // Another run may have acted on the goal since it was looked at.
    const entry: InboxEntry = finding(bot.clock, `run-${runtime.holder.run}`, async (now) =>
      now?.origin === goal?.origin && now?.status === goal?.status
        ? withBackground(bot, order, { goal, thread: name === '' ? thread : undefined, at: entry.at })
        : undefined,
    );
    return { ...found, entry: { ...entry, author: trigger.sender, thread: name === '' ? thread?.number : undefined } };
  };
  if (goal?.status === 'paused') return say('The goal is paused, and waits for a person.');

  const base = contract.base ?? bot.settings.base ?? bot.defaultBranch;
  const baseTip = await runtime.remote.fetch(`refs/heads/${base}`);
  if (!baseTip) throw new InputError(`The base branch \`${base}\` does not exist, or has no commit yet.`);
  if (name !== '' && goal?.status !== 'active') {
    const { checks } = (await measureCommit(runtime, { commit: baseTip, base: { name: base, tip: baseTip }, contract }))
      .baseline;
    if (checks.length > 0 && !checks.some(isBlocking))
      return { ...(isUnfinished(goal) ? act({ kind: 'stop', reason: 'superseded' }) : found), holdsAt: baseTip };
  }

  const objective = contract.text;
  if (isUnfinished(goal))
    return [undefined, objective].includes(goal.objective)
      ? { ...found, entry: await roomEntry(runtime, goal) }
      : act({ kind: 'edit', contract, objective });
  const earlier = found.goal;
  if (earlier?.objective === objective && !earlier.adopted) {
    const pull = earlier.work.pushed ? await bot.github.pulls.find(earlier.branch, 'all') : undefined;
    if (await isWaiting(runtime, earlier, pull)) {
      return {
        ...say('Its proven work is waiting for a maintainer.'),
        entry: await conflictEntry(bot, runtime, earlier, pull),
      };
    }
    if (await wasDeclined(runtime, earlier, pull, baseTip))
      return say(`A maintainer declined this on the present \`${base}\`, so it is not offered again.`);
  }

  const onThread = name === '' && thread;
  const order = onThread
    ? await place(bot, contract, { ...found, issue: async () => onThread })
    : await placeOnOwnBranch(bot, contract, id, earlier);
  const tracking = onThread ? undefined : { name: name || undefined };
  const keepSpend = earlier?.status === 'cleared' && earlier.stop?.reason !== 'superseded';
  return act({ ...order, placement: { ...order.placement, tracking }, keepSpend, objective });
}

async function findGoal(bot: Bot, { store }: Runtime, { name, thread }: Objective, { text }: Contract): Promise<Found> {
  if (name === '' && thread) return goalOfThread(bot, store, threadOf(thread));
  const id = name === '' ? idForObjective(text) : idForName(name);
  return { id, goal: (await store.load(id))?.goal };
}

/** Where Actions may not open pull requests, the branch is the offer. */
async function isWaiting(
  { remote }: Runtime,
  { status, work: { pushed }, branch }: Goal,
  pull: Pull | undefined,
): Promise<boolean> {
  return (
    status === 'complete' && pushed && (pull?.isOpen ?? (await remote.fetch(`refs/heads/${branch}`)) !== undefined)
  );
}

/** The base is the same if it has had no commit since the work was turned down. */
async function wasDeclined(
  { repository }: Runtime,
  { stop, forkPoint }: Goal,
  pull: Pull | undefined,
  baseTip: string,
): Promise<boolean> {
  const wasCleared = stop?.reason === 'cleared' || stop?.reason === 'closed' || stop?.reason === 'label_removed';
  const at = pull?.rejectedAt ?? (wasCleared ? stop.at : undefined);
  return at !== undefined && (baseTip === forkPoint || (await repository.committedAt(baseTip)) <= at);
}
