import type { Contract } from '../../../goal/contract/contract.ts';
import type { Fork } from '../../../goal/state/fork.ts';
import { type Goal, isAnswered, isUnfinished } from '../../../goal/state/goal.ts';
import type { Order } from '../../../goal/state/message.ts';
import type { Placement, SetOrder } from '../../../goal/state/new-goal.ts';
import { InputError } from '../../../lib/errors/errors.ts';
import { placementFor } from '../../../settings/placement.ts';
import type { Pull } from '../api/pulls.ts';
import type { Issue } from '../api/threads.ts';
import type { HostContext } from '../context.ts';
import type { GoalLookup } from './ownership.ts';
import { pinFork, type Seen } from './pin.ts';

export interface CommandTarget extends GoalLookup {
  /** The goal's issue, as it stood when the command was given. */
  issue: () => Promise<Issue>;
  /** Absent if no writer's command asks for the goal. */
  seen?: Seen;
}

/** Whether the goal is finished and its pull request is still open. Work on a fork holds only until its next push. */
export async function isOnOffer({ github }: HostContext, goal: Goal | undefined): Promise<boolean> {
  const pull = goal?.status === 'complete' && !isAnswered(goal) ? goal.display.pullRequest : undefined;
  const now = pull && (await github.pulls.get(pull.number));
  return now?.isOpen === true && (!goal?.fork || goal.fork.commit === now.head);
}

/** Extends a finished goal whose pull request is open, or else sets a new goal. */
export async function addOrPlace(
  context: HostContext,
  contract: Contract,
  target: CommandTarget,
): Promise<Extract<Order, { kind: 'set' | 'extend' }>> {
  const { goal } = target;
  if (!goal || !(await isOnOffer(context, goal))) return placeGoal(context, contract, target);
  refuseOtherBase(contract, goal.base);
  return { kind: 'extend', contract };
}

export function refuseOtherBase({ base }: Contract, present: string): void {
  if (base !== undefined && base !== present)
    throw new InputError(
      `This work is based on \`${present}\`. To start from \`${base}\`, use \`/goal set: <objective>\` on an issue.`,
    );
}

/** Decides where a goal that is set on a thread will work. */
export async function placeGoal(
  context: HostContext,
  contract: Contract,
  { id, goal, issue, seen }: CommandTarget,
): Promise<SetOrder> {
  const isOnPull = goal ? goal.adopted !== undefined : (await issue()).pull_request !== undefined;
  if (!isOnPull) return placeOnOwnBranch(context, contract, id, goal);
  const pull = await context.github.pulls.get(Number(id));
  refuseOtherBase(contract, pull.base);
  const fork = await pinFork(context, pull, seen);
  const placement = { ...placementFor(context.settings, contract, id, pull.base), ...adoptPull(context, pull, fork) };
  return { kind: 'set', contract, placement, reuseBranch: isUnfinished(goal) && goal.fork?.commit === fork?.commit };
}

/** A branch is used again while its pull request is open. After a merge, its old commits would come back. */
export async function placeOnOwnBranch(
  { github, settings, defaultBranch }: HostContext,
  contract: Contract,
  id: string,
  goal: Goal | undefined,
): Promise<SetOrder> {
  const pull = goal?.display.pullRequest;
  const { base } = contract;
  if (base !== undefined && !(await github.hasBranch(base)))
    throw new InputError(
      `\`Base:\` names \`${base}\`, and there is no such branch. If those words are about something else, put them in backticks.`,
    );
  const placement = placementFor(settings, contract, id, base ?? settings.base ?? defaultBranch);
  const isInUse = pull ? (await github.pulls.get(pull.number)).isOpen : isUnfinished(goal);
  return { kind: 'set', contract, placement, reuseBranch: isInUse && (base === undefined || base === goal?.base) };
}

function adoptPull(
  { defaultBranch, settings }: HostContext,
  pull: Pull,
  fork: Fork | undefined,
): Pick<Placement, 'branch' | 'adopt' | 'fork'> {
  const { number, url, nodeId, draft, branch, head } = pull;
  const pullRequest = { number, url, nodeId, draft, title: '' };
  if (!pull.isOpen) throw new InputError('This pull request is closed. Reopen it, or set the goal on an issue.');
  // A fork's author chooses the name of its branch, which may be one of this repository's.
  if (fork) return { branch: `pull/${number}`, adopt: { head: fork.commit, pullRequest }, fork };
  if (branch === defaultBranch || branch === settings.base)
    throw new InputError(`This pull request comes from \`${branch}\`, and Goalkeeper never pushes there.`);
  return { branch, adopt: { head, pullRequest } };
}
