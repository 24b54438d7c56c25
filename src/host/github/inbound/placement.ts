import type { Contract } from '../../../goal/contract/contract.ts';
import { type Goal, isUnfinished } from '../../../goal/state/goal.ts';
import type { Placement, SetOrder } from '../../../goal/state/new-goal.ts';
import type { Order } from '../../../goal/state/orders.ts';
import { InputError } from '../../../lib/errors/errors.ts';
import { placementFor } from '../../../settings/placement.ts';
import type { Pull } from '../api/pulls.ts';
import type { Issue } from '../api/threads.ts';
import type { Bot } from '../context.ts';

export const FORK =
  "This pull request comes from a fork, and Goalkeeper never runs a fork's code. To work on it, read it and push its branch to this repository.";

export interface CommandContext {
  id: string;
  goal: Goal | undefined;
  /** The goal's issue, as it stood when the command was given. */
  issue: () => Promise<Issue>;
}

/** The goal is finished, and its pull request is still open. */
export async function isOnOffer({ github }: Bot, goal: Goal | undefined): Promise<boolean> {
  const pull = goal?.status === 'complete' ? goal.display.pullRequest : undefined;
  return pull !== undefined && (await github.pulls.get(pull.number)).isOpen;
}

/** More for a goal that is on offer, or else a new goal. */
export async function addOrPlace(bot: Bot, contract: Contract, context: CommandContext): Promise<Order> {
  const { goal } = context;
  if (!goal || !(await isOnOffer(bot, goal))) return place(bot, contract, context);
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
export async function place(bot: Bot, contract: Contract, { id, goal, issue }: CommandContext): Promise<SetOrder> {
  const isOnPull = goal ? goal.adopted !== undefined : (await issue()).pull_request !== undefined;
  if (!isOnPull) return placeOnOwnBranch(bot, contract, id, goal);
  const pull = await bot.github.pulls.get(Number(id));
  refuseOtherBase(contract, pull.base);
  const placement = { ...placementFor(bot.settings, contract, id, pull.base), ...adopt(bot, pull) };
  return { kind: 'set', contract, placement, reuseBranch: isUnfinished(goal) };
}

/** A branch is used again while its pull request is open. After a merge, its old commits would come back. */
export async function placeOnOwnBranch(
  { github, settings, defaultBranch }: Bot,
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

function adopt({ defaultBranch, settings }: Bot, pull: Pull): Pick<Placement, 'branch' | 'adopt'> {
  const { number, url, nodeId, draft, branch, head } = pull;
  if (pull.isFromFork) throw new InputError(FORK);
  if (!pull.isOpen) throw new InputError('This pull request is closed. Reopen it, or set the goal on an issue.');
  if (branch === defaultBranch || branch === settings.base)
    throw new InputError(`This pull request comes from \`${branch}\`, and Goalkeeper never pushes there.`);
  return { branch, adopt: { head, pullRequest: { number, url, nodeId, draft, title: '' } } };
}
