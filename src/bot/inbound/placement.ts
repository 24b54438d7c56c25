import type { Contract } from '../../contract/contract.ts';
import { InputError } from '../../errors/errors.ts';
import type { Pull } from '../../github/pulls.ts';
import type { Issue } from '../../github/threads.ts';
import { type Goal, isUnfinished } from '../../goal/goal.ts';
import type { Placement, SetOrder } from '../../goal/new-goal.ts';
import { placementFor } from '../../settings/placement.ts';
import type { Bot } from '../context.ts';

export const FORK =
  "This pull request comes from a fork, and Goalkeeper never runs a fork's code. To work on it, read it and push its branch to this repository.";

export interface CommandContext {
  id: string;
  goal: Goal | undefined;
  /** The goal's issue, as it stood when the command was given. */
  issue: () => Promise<Issue>;
}

/** Decides where a goal that is set on a thread will work. */
export async function place(bot: Bot, contract: Contract, { id, goal, issue }: CommandContext): Promise<SetOrder> {
  const isOnPull = goal ? goal.adopted !== undefined : (await issue()).pull_request !== undefined;
  if (!isOnPull) return placeOnOwnBranch(bot, contract, id, goal);
  const pull = await bot.github.pulls.get(Number(id));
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
  const placement = placementFor(settings, contract, id, settings.base ?? defaultBranch);
  return {
    kind: 'set',
    contract,
    placement,
    reuseBranch: pull ? (await github.pulls.get(pull.number)).isOpen : isUnfinished(goal),
  };
}

function adopt({ defaultBranch, settings }: Bot, pull: Pull): Pick<Placement, 'branch' | 'adopt'> {
  const { number, url, nodeId, draft, branch, head } = pull;
  if (pull.isFromFork) throw new InputError(FORK);
  if (!pull.isOpen) throw new InputError('This pull request is closed. Reopen it, or set the goal on an issue.');
  if (branch === defaultBranch || branch === settings.base)
    throw new InputError(`This pull request comes from \`${branch}\`, and Goalkeeper never pushes there.`);
  return { branch, adopt: { head, pullRequest: { number, url, nodeId, draft, title: '' } } };
}
