import type { Contract } from '../../../goal/contract/contract.ts';
import { type Goal, isUnfinished } from '../../../goal/state/goal.ts';
import type { Placement, SetOrder } from '../../../goal/state/new-goal.ts';
import type { Order } from '../../../goal/state/orders.ts';
import { InputError } from '../../../lib/errors/errors.ts';
import { placementFor } from '../../../settings/placement.ts';
import type { Pull } from '../api/pulls.ts';
import type { Issue } from '../api/threads.ts';
import type { HostContext } from '../context.ts';
import type { GoalLookup } from './ownership.ts';

export const FORK_REFUSAL =
  "This pull request comes from a fork, and Goalkeeper never runs a fork's code. To work on it, read it and push its branch to this repository.";

export interface CommandTarget extends GoalLookup {
  /** The goal's issue, as it stood when the command was given. */
  issue: () => Promise<Issue>;
}

/** Whether the goal is finished and its pull request is still open. */
export async function isOnOffer({ github }: HostContext, goal: Goal | undefined): Promise<boolean> {
  const pull = goal?.status === 'complete' ? goal.display.pullRequest : undefined;
  return pull !== undefined && (await github.pulls.get(pull.number)).isOpen;
}

/** Extends a finished goal whose pull request is open, or else sets a new goal. */
export async function addOrPlace(context: HostContext, contract: Contract, target: CommandTarget): Promise<Order> {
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
  { id, goal, issue }: CommandTarget,
): Promise<SetOrder> {
  const isOnPull = goal ? goal.adopted !== undefined : (await issue()).pull_request !== undefined;
  if (!isOnPull) return placeOnOwnBranch(context, contract, id, goal);
  const pull = await context.github.pulls.get(Number(id));
  refuseOtherBase(contract, pull.base);
  const placement = { ...placementFor(context.settings, contract, id, pull.base), ...adoptPull(context, pull) };
  return { kind: 'set', contract, placement, reuseBranch: isUnfinished(goal) };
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

function adoptPull({ defaultBranch, settings }: HostContext, pull: Pull): Pick<Placement, 'branch' | 'adopt'> {
  const { number, url, nodeId, draft, branch, head } = pull;
  if (pull.isFromFork) throw new InputError(FORK_REFUSAL);
  if (!pull.isOpen) throw new InputError('This pull request is closed. Reopen it, or set the goal on an issue.');
  if (branch === defaultBranch || branch === settings.base)
    throw new InputError(`This pull request comes from \`${branch}\`, and Goalkeeper never pushes there.`);
  return { branch, adopt: { head, pullRequest: { number, url, nodeId, draft, title: '' } } };
}
