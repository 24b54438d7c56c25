import { randomBytes } from 'node:crypto';
import { type Contract, parseContract } from '../../goal/contract/contract.ts';
import { parseGrant } from '../../goal/contract/limits/stated.ts';
import { awaitsApproval, type Goal } from '../../goal/state/goal.ts';
import { type Order } from '../../goal/state/message.ts';
import { staleApproval } from '../../goal/state/orders.ts';
import { InputError } from '../../lib/errors/errors.ts';
import { cleanText } from '../../lib/text/markdown.ts';
import { issuesNamedIn } from '../../lib/text/references.ts';
import { followedContract } from '../../loop/modes/steps/file/follow.ts';
import { placementFor } from '../../settings/placement.ts';
import { giveOrder, refuseRunning } from './give.ts';
import type { IssueGoal } from './issue.ts';
import type { Project } from './project.ts';
import { findGoal, rememberedInputs, rememberInputs } from './records.ts';

export async function startGoal(project: Project, words: string[], kind: 'run' | 'draft'): Promise<boolean> {
  const { repository, flags } = project;
  const [settings, isDirty] = await Promise.all([project.settings(), repository.hasUncommittedChanges()]);
  const stated = async (): Promise<Contract> =>
    flags.follow
      ? followedContract(flags.follow.replace(/^\.\//, ''), textOf(words), async (path, named) =>
          repository.readFile((await project.baseBranch(settings, named)).commit, path),
        )
      : contractOf(words);
  const { contract, background, images, readReference, warnings } =
    flags.issue === undefined
      ? withoutIssue(await stated())
      : await (await import('./issue.ts')).readIssue(
          project,
          settings,
          flags.follow || textOf(words) ? await stated() : undefined,
        );
  const base = await project.baseBranch(settings, contract.base);
  const id = `l${randomBytes(3).toString('hex')}`;
  const placement = placementFor(settings, contract, id, base.name);
  await rememberInputs(project, id, project.inputs);
  const order: Order = {
    kind: 'set',
    contract,
    background,
    placement,
    reuseBranch: false,
    intent: kind === 'draft' ? contract.text : undefined,
  };
  if (isDirty) warnings.push(`Uncommitted changes are left out: the goal starts from the last commit of ${base.name}.`);
  const goal = await giveOrder(project, settings, id, order, { warnings, images, readReference });
  return kind === 'draft' ? goal?.stop?.reason === 'draft_ready' : goal?.status === 'complete';
}

/** GitHub is asked only on request, so an issue that the goal names stays unread. */
function withoutIssue(contract: Contract): IssueGoal {
  const [named] = issuesNamedIn(contract.text);
  return {
    contract,
    warnings: named ? [`The goal names #${named}, which is not read without \`--issue ${named}\`.`] : [],
  };
}

export async function resume(project: Project, words: string[]): Promise<boolean> {
  const order: Order = { kind: 'resume', ...parseGrant(textOf(words)) };
  return (await commandGoal(project, project.flags.goal, () => order))?.status === 'complete';
}

export async function edit(project: Project, words: string[]): Promise<boolean> {
  const contract = contractOf(words);
  const orderFor = ({ base }: Goal): Order => {
    if ((contract.base ?? base) !== base)
      throw new InputError(`This work is based on \`${base}\`. To start from \`${contract.base}\`, run a new goal.`);
    return { kind: 'edit', contract };
  };
  return (await commandGoal(project, project.flags.goal, orderFor))?.status === 'complete';
}

export async function approve(project: Project): Promise<boolean> {
  const orderFor = async (goal: Goal): Promise<Order> => {
    const hasMoved =
      awaitsApproval(goal) &&
      goal.work.pushed &&
      (await project.repository.resolve(`refs/heads/${goal.branch}`)) !== goal.work.head;
    if (hasMoved) throw new InputError(staleApproval('goalkeeper'));
    return { kind: 'approve' };
  };
  return (await commandGoal(project, project.flags.goal, orderFor))?.status === 'complete';
}

export async function clear(project: Project, [id]: string[]): Promise<boolean> {
  return (await commandGoal(project, id, () => ({ kind: 'stop', reason: 'cleared' })))?.status === 'cleared';
}

/** Runs one step of a parallel goal, which starts a process with this command for each step. */
export async function runStep(project: Project, [id]: string[]): Promise<boolean> {
  const goal = await project.withRuntime(await project.settings({}), ({ store }) => findGoal(store, id));
  if (!goal.parent) throw new InputError(`Goal ${goal.id} is not a step of another.`);
  const settings = await project.settings(await rememberedInputs(project, goal.parent.id));
  return (await giveOrder(project, settings, goal.id, undefined))?.status === 'complete';
}

function textOf(words: readonly string[]): string {
  return cleanText(words.join(' '));
}

function contractOf(words: readonly string[]): Contract {
  return parseContract({ text: textOf(words), trusted: true });
}

/** Gives an order to a stored goal, with the flags that it was started with unless new ones outrank them. */
async function commandGoal(
  project: Project,
  id: string | undefined,
  orderFor: (goal: Goal) => Order | Promise<Order>,
): Promise<Goal | undefined> {
  const limit = Object.keys(project.inputs).find((name) => name.startsWith('max-'));
  if (limit)
    throw new InputError(
      `\`--${limit}\` applies to a new goal. For this one, use a grant (\`resume 5 turns\`) or \`edit\` with a \`Budget:\`.`,
    );
  const goal = await project.withRuntime(await project.settings({}), ({ store }) => findGoal(store, id));
  if (goal.parent) throw new InputError(`That is a step of goal ${goal.parent.id}. Give the command to that goal.`);
  refuseRunning(goal);
  const inputs = { ...(await rememberedInputs(project, goal.id)), ...project.inputs };
  const settings = await project.settings(inputs);
  await rememberInputs(project, goal.id, inputs);
  return giveOrder(project, settings, goal.id, await orderFor(goal));
}
