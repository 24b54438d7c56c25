import { type Contract, parseContract } from '../../../goal/contract/contract.ts';
import { isBlocking } from '../../../goal/state/checks.ts';
import { type Goal, isAnswered, isUnfinished } from '../../../goal/state/goal.ts';
import { idForName, idForObjective } from '../../../goal/state/goal-id.ts';
import type { Order } from '../../../goal/state/message.ts';
import { InputError } from '../../../lib/errors/errors.ts';
import { visibleText } from '../../../lib/text/markdown.ts';
import { measureCommit } from '../../../loop/check-runner.ts';
import type { Runtime } from '../../../loop/run.ts';
import type { Pull } from '../api/pulls.ts';
import type { HostContext } from '../context.ts';
import { withBackground } from '../inbound/background.ts';
import { type InboxEntry, ownEntry } from '../inbound/entry.ts';
import { type GoalLookup, goalOfThread } from '../inbound/ownership.ts';
import { placeGoal, placeOnOwnBranch } from '../inbound/placement.ts';
import { type ObjectiveTrigger, threadOf } from '../inbound/trigger.ts';
import { conflictEntry, roomEntry } from './sweep.ts';

export interface Decision extends GoalLookup {
  entry?: InboxEntry;
  /** The commit of the base on which a standing goal's checks pass. */
  holdsAt?: string;
}

/** Decides what a run of a workflow with an `objective` must do, which is usually nothing. */
export async function decideObjective(
  context: HostContext,
  runtime: Runtime,
  trigger: ObjectiveTrigger,
  key = `run-${runtime.holder.run}`,
): Promise<Decision> {
  const { name, thread } = trigger;
  if (trigger.text === '') throw new InputError('`name` needs an `objective`.');
  const contract = parseContract({ text: visibleText(trigger.text), trusted: true });
  const found = await findGoal(context, runtime, trigger, contract);
  const { id, goal } = found;
  const say = (text: string): Decision => {
    context.emit({ type: 'step', text });
    return found;
  };
  const giveOrder = (order: Order): Decision => {
    // Another run may have acted on the goal since it was looked at.
    const entry: InboxEntry = ownEntry(context.clock, key, async (now) =>
      now?.origin === goal?.origin && now?.status === goal?.status
        ? withBackground(context, order, { goal, thread: name === '' ? thread : undefined, at: entry.at })
        : undefined,
    );
    return { ...found, entry: { ...entry, author: trigger.sender, thread: name === '' ? thread?.number : undefined } };
  };
  if (goal?.status === 'paused') return say('The goal is paused, and waits for a person.');

  const base = contract.base ?? context.settings.base ?? context.defaultBranch;
  const baseTip = await runtime.remote.fetch(`refs/heads/${base}`);
  if (!baseTip) throw new InputError(`The base branch \`${base}\` does not exist, or has no commit yet.`);
  if (name !== '' && goal?.status !== 'active') {
    const place = { commit: baseTip, base: { name: base, tip: baseTip }, contract };
    const { checks } = (await measureCommit(runtime, place, { keeps: true, onStep: say })).baseline;
    if (checks.length > 0 && !checks.some(isBlocking))
      return { ...(isUnfinished(goal) ? giveOrder({ kind: 'stop', reason: 'superseded' }) : found), holdsAt: baseTip };
  }

  const objective = contract.text;
  if (isUnfinished(goal))
    return [undefined, objective].includes(goal.objective)
      ? { ...found, entry: await roomEntry(runtime, goal) }
      : giveOrder({ kind: 'edit', contract, objective });
  const earlier = found.goal;
  if (earlier?.objective === objective && !earlier.adopted) {
    if (isAnswered(earlier) && !earlier.isQuestion && earlier.forkPoint === baseTip)
      return say(`No change was found to be needed on the present \`${base}\`.`);
    const pull = earlier.work.pushed ? await context.github.pulls.find(earlier.branch, 'all') : undefined;
    if (await isWaiting(runtime, earlier, pull)) {
      return {
        ...say('Its proven work is waiting for a maintainer.'),
        entry: await conflictEntry(context, runtime, earlier, pull),
      };
    }
    if (await wasDeclined(runtime, earlier, pull, baseTip))
      return say(`A maintainer declined this on the present \`${base}\`, so it is not offered again.`);
  }

  const onThread = name === '' && thread;
  const order = onThread
    ? await placeGoal(context, contract, { ...found, issue: async () => onThread })
    : await placeOnOwnBranch(context, contract, id, earlier);
  const tracking = onThread ? undefined : { name: name || undefined };
  // A push may cause an event that causes a push, so all that workflows set on one pull request has one budget.
  const isRepeat = Boolean(onThread && onThread.pull_request) && earlier?.objective !== undefined;
  const keepSpend = isRepeat || (earlier?.status === 'cleared' && earlier.stop?.reason !== 'superseded');
  return giveOrder({ ...order, placement: { ...order.placement, tracking }, keepSpend, objective });
}

async function findGoal(
  context: HostContext,
  { store }: Runtime,
  { name, thread }: ObjectiveTrigger,
  { text }: Contract,
): Promise<GoalLookup> {
  if (name === '' && thread) return goalOfThread(context, store, threadOf(thread));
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
