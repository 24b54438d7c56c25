import type { Command } from '../../../goal/contract/command.ts';
import { parseContract } from '../../../goal/contract/contract.ts';
import { extendContract } from '../../../goal/contract/extend.ts';
import { awaitsApproval, type Goal, isUnfinished } from '../../../goal/state/goal.ts';
import { limitIn, type Order, several } from '../../../goal/state/message.ts';
import { staleApproval } from '../../../goal/state/orders.ts';
import { AS_WORK, asksForAnswer, asksForReview, type Reading } from '../../../goal/state/reading.ts';
import { NOTHING_ASKED } from '../../../goal/state/unread.ts';
import { InputError } from '../../../lib/errors/errors.ts';
import { followedContract } from '../../../loop/modes/steps/file/follow.ts';
import { issueContract } from '../api/issue-contract.ts';
import type { HostContext } from '../context.ts';
import { addOrPlace, type CommandTarget, isOnOffer, placeGoal, refuseOtherBase } from './placement.ts';

/** Commands that read and report. The job that their comment started answers them, without the goal's lease. */
export type Query = Extract<Command, { kind: 'status' | 'help' | 'check' | 'doctor' | 'spend' | 'review' }>;

export function isQuery(command: Command): command is Query {
  return ['status', 'help', 'check', 'doctor', 'spend', 'review'].includes(command.kind);
}

export const NO_GOAL = 'There is no goal here. `/goal <objective>` starts one, and `/goal help` lists the commands.';

const HAS_GOAL = 'This thread has an unfinished goal, so nothing changed.';
const REVISIONS = '`/goal edit: <objective>` revises it, and `/goal set: <objective>` replaces it.';
const CHOICES = `An ordinary comment steers it, \`/goal resume\` carries on, ${REVISIONS}`;

/** Turns a writer's command into an order. Only an objective has a `reading`. Throws `InputError` for what cannot be used. */
export async function orderFor(
  context: HostContext,
  command: Exclude<Command, Query>,
  target: CommandTarget,
  reading = AS_WORK,
): Promise<Order> {
  const { goal } = target;
  const isBusy = isUnfinished(goal);
  const refusal: Order = { kind: 'answer', text: `${HAS_GOAL} ${CHOICES}` };
  switch (command.kind) {
    case 'unclear':
      return { kind: 'answer', text: didYouMean(command.suggestion) };
    case 'objective':
      return objectiveOrder(context, command, target, reading);
    case 'set':
      return placeGoal(context, parseContract({ text: command.text, trusted: true }), target);
    case 'start': {
      if (isBusy) return refusal;
      const contract = await issueContract(await target.issue(), command.text, (who) => context.writers.includes(who));
      return { ...(await addOrPlace(context, contract, target)), words: contract.trusted ? undefined : command.text };
    }
    case 'follow':
      return followOrder(context, command, target, refusal);
    case 'draft':
      if (!isBusy || goal.draft) return draftOrder(context, command.text, target);
      return command.text === '' ? refusal : steeringOrder(goal, { text: command.text, verb: 'draft' });
    case 'side':
      if (command.text === '') throw new InputError('Ask a question: `/goal side why is the cache needed?`');
      return goal
        ? { kind: 'side', text: command.text }
        : {
            kind: 'answer',
            text: 'There is no goal here to ask about. If that was an objective, `/goal set: <objective>` starts it.',
          };
    case 'edit': {
      const contract = parseContract({ text: command.text, trusted: true });
      if (isBusy) refuseOtherBase(contract, goal.base);
      return { kind: 'edit', contract };
    }
    case 'pause':
      return pauseOrder(goal, command.text);
    case 'clear':
      return { kind: 'stop', reason: 'cleared' };
    case 'resume':
      return several(protectionIn(command.hint, goal), command) ?? command;
    case 'approve':
      return approvalOrder(context, goal);
  }
}

function didYouMean(verb: string): string {
  return `That is no command, so nothing changed. Did you mean \`/goal ${verb}\`? \`/goal help\` lists the commands.`;
}

interface ObjectiveWords {
  text: string;
  verb?: string;
}

/** Only `set` replaces a goal. Other words are a question about it, steering for it, or an addition to it. */
async function objectiveOrder(
  context: HostContext,
  objective: ObjectiveWords,
  target: CommandTarget,
  reading: Reading,
): Promise<Order> {
  const { goal } = target;
  const { text, verb } = objective;
  if (reading.intent === 'none') return { kind: 'answer', text: verb ? didYouMean(verb) : NOTHING_ASKED };
  if (reading.intent === 'stop') return pauseOrder(goal, text);
  if (asksForReview(reading, goal)) return { kind: 'review', text };
  // Where no work was done that the question could be about, it is a goal of its own.
  if (asksForAnswer(reading) && goal && (isUnfinished(goal) || (goal.journal.length > 0 && !goal.isQuestion)))
    return { kind: 'side', text };
  if (goal?.stop?.reason === 'draft_questions' || goal?.stop?.reason === 'worker_blocked')
    return {
      kind: 'several',
      orders: [{ kind: 'resume', grant: 'nothing', hint: text }, ...restrictionsIn(text, goal)],
    };
  if (isUnfinished(goal)) return steeringOrder(goal, objective);
  const order = await addOrPlace(context, parseContract({ text, trusted: true }), target);
  return order.kind === 'set' ? { ...order, isObjective: true } : order;
}

/** The worker gets the reason after a resume. */
export function pauseOrder(goal: Goal | undefined, text = ''): Order {
  const stop: Order = { kind: 'stop', reason: 'requested' };
  return several(stop, text !== '' && { kind: 'steer', text }, ...restrictionsIn(text, goal)) ?? stop;
}

/** What the labelled lines and flags among steering words lower or protect. */
function restrictionsIn(text: string, goal: Goal | undefined): Order[] {
  return [limitIn(text), protectionIn(text, goal)].filter((order) => order !== undefined);
}

/** The paths that words to an unfinished goal newly protect. Words that are no valid goal still steer. */
function protectionIn(text: string, goal: Goal | undefined): Order | undefined {
  if (text === '' || !isUnfinished(goal)) return undefined;
  try {
    const paths = parseContract({ text, trusted: true }).protect.filter(
      (path) => !goal.contract.protect.includes(path),
    );
    return paths.length > 0 ? { kind: 'protect', paths } : undefined;
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}

function steeringOrder(goal: Goal, { text, verb }: ObjectiveWords): Order {
  const { status, contract } = goal;
  if (text === contract.text) return { kind: 'answer', text: `${HAS_GOAL} ${CHOICES}` };
  const said = [
    `This thread has an unfinished goal, so the worker gets that as steering${status === 'active' ? '' : ' after `/goal resume`'}.`,
    verb && `It was not taken for \`/goal ${verb}\`.`,
    `The goal stays as it is: ${REVISIONS}`,
  ];
  return {
    kind: 'several',
    orders: [
      { kind: 'answer', text: said.filter(Boolean).join(' ') },
      { kind: 'steer', text },
      ...restrictionsIn(text, goal),
    ],
  };
}

async function followOrder(
  context: HostContext,
  { file, text, otherwise }: Extract<Command, { kind: 'follow' }>,
  target: CommandTarget,
  refusal: Order,
): Promise<Order> {
  const read = (path: string, base = context.settings.base): Promise<string | undefined> =>
    context.github.readFile(path, base);
  if (otherwise && (await read(file)) === undefined)
    return objectiveOrder(context, { text: otherwise, verb: 'follow' }, target, AS_WORK);
  return isUnfinished(target.goal) ? refusal : addOrPlace(context, await followedContract(file, text, read), target);
}

export async function approvalOrder({ github }: HostContext, goal: Goal | undefined): Promise<Order> {
  const pull = goal && awaitsApproval(goal) ? goal.display.pullRequest : undefined;
  const now = pull && (await github.pulls.get(pull.number));
  if (now && !now.isOpen) return { kind: 'stop', reason: 'closed' };
  const hasMoved = now && !goal?.fork && now.head !== goal?.work.head;
  return hasMoved ? { kind: 'answer', text: staleApproval('/goal') } : { kind: 'approve' };
}

async function draftOrder(context: HostContext, words: string, target: CommandTarget): Promise<Order> {
  const { goal } = target;
  const stated = parseContract({ text: words || 'Do what the issue asks', trusted: true });
  const contract =
    goal && (await isOnOffer(context, goal))
      ? { ...extendContract(goal.contract, stated), budget: stated.budget }
      : stated;
  return { ...(await placeGoal(context, contract, target)), intent: contract.text, keepSpend: isUnfinished(goal) };
}
