import { InputError } from '../../lib/errors/errors.ts';
import { listSome } from '../../lib/text/clip.ts';
import { type Amounts, hasLentBudget, limitsFor, remaining, resources } from '../budget/limits.ts';
import type { Contract } from '../contract/contract.ts';
import { statedLimits } from '../contract/limits/stated.ts';
import type { Background } from './background.ts';
import { awaitsApproval, type Goal, hasUnreadRequests, isUnfinished, type Person } from './goal.ts';
import { imagesAfter, type ThreadImage } from './images/thread-images.ts';
import { newGoal, type SetOrder } from './new-goal.ts';
import { answer, type NoticeContent, type Stop } from './notice.ts';
import { type Reopening, reopen, withdraw } from './requests.ts';
import { withReservedSpent } from './spending/records.ts';
import { awaitsGoAhead, type Grant, transition, withStated } from './transition.ts';
import { withoutPlan } from './work.ts';

/** The author of Goalkeeper's own orders, and GitHub's name for a deleted account. */
export const NO_ONE = 'ghost';

export type Order =
  | SetOrder
  | Reopening
  | { kind: 'edit'; contract: Contract; background?: Background; objective?: string }
  | { kind: 'extend'; contract: Contract; background?: Background }
  | { kind: 'stop'; reason: 'requested' | 'cleared' | 'closed' | 'label_removed' | 'superseded' | 'thread_gone' }
  | { kind: 'protect'; paths: string[] }
  | { kind: 'resume'; grant: Grant; hint: string }
  /** The most that is spent from now on. No limit is raised. */
  | { kind: 'limit'; amounts: Partial<Amounts> }
  | { kind: 'approve' }
  | { kind: 'steer'; text: string }
  /** `reviewThread` is where to answer, if that is not where the message was posted. */
  | { kind: 'side'; text: string; reviewThread?: number }
  | { kind: 'withdraw'; threads: number[] }
  | { kind: 'answer'; text: string }
  | { kind: 'several'; orders: Order[] };

/** The orders that one message gives, in the order in which they apply. */
export function several(...given: (Order | false | undefined)[]): Order | undefined {
  const orders = given.flatMap((order) => (order ? ordersIn(order) : []));
  return orders.length > 1 ? { kind: 'several', orders } : orders[0];
}

export function ordersIn(order: Order): Order[] {
  return order.kind === 'several' ? order.orders : [order];
}

const SETTING_LINE = /^\W*[a-z]+_\w+\W? ?[:=].*$/gim;

/** The limit that a writer's words state, if any. An unreadable limit gets an answer, and the words still count. */
export function limitIn(text: string, { isCommand = true } = {}): Order | undefined {
  try {
    // Outside a command, a line such as `max_tokens: 4096` is about the writer's own program.
    const amounts = statedLimits(isCommand ? text : text.replace(SETTING_LINE, ''));
    return Object.keys(amounts).length > 0 ? { kind: 'limit', amounts } : undefined;
  } catch (error) {
    if (error instanceof InputError) return { kind: 'answer', text: `No limit was applied. ${error.message}` };
    throw error;
  }
}

/** One thing that a writer said or did. */
export interface InboxMessage {
  key: string;
  at: string;
  author: Person;
  thread?: number;
  /** The first comment of the review thread that holds the message. */
  reviewThread?: number;
  /** The id of the message, if it is a comment. */
  comment?: number;
  order: Order;
  /** The images in the text that the message gives the goal. */
  images?: ThreadImage[];
}

/** Whether an order cannot be applied in the middle of a turn. */
export function interruptsTurn(given: Order, goal: Goal): boolean {
  // The steps' allowances are shares of the old budget.
  const recallsLoans = (order: Order): boolean =>
    hasLentBudget(goal) &&
    (order.kind === 'limit' ||
      (order.kind === 'resume' && order.grant !== 'nothing' && Object.keys(order.grant).length > 0));
  return ordersIn(given).some(
    (order) => ['set', 'edit', 'stop', 'protect'].includes(order.kind) || recallsLoans(order),
  );
}

export interface OrderRules {
  /**
   * Updates a mode's own state after an order that changed the goal. The hook must be pure, and runs for every goal.
   */
  afterOrder?(goal: Goal, before: Goal, order: Order): Goal;
}

/** Applies a message once, and queues its answer. */
export function applyMessage(before: Goal, message: InboxMessage, modes: readonly OrderRules[] = []): Goal {
  if (before.inbox.handled.includes(message.key)) return before;
  const goal = applyOrders(before, message, 0, modes);
  return { ...goal, inbox: { ...goal.inbox, handled: [...before.inbox.handled, message.key] } };
}

/** Each order after the first has a key of its own, for its answer. */
function applyOrders(before: Goal, message: InboxMessage, skipped: number, modes: readonly OrderRules[] = []): Goal {
  const { thread, reviewThread } = message;
  return ordersIn(message.order).reduce((earlier, order, index) => {
    if (index < skipped) return earlier;
    const key = index === 0 ? message.key : `${message.key}/${index}`;
    const [obeyed, notice] = applyOrder(earlier, { ...message, key, order });
    const goal = obeyed === earlier ? earlier : { ...obeyed, images: imagesAfter(obeyed, { ...message, order }) };
    const answered = notice ? { ...goal, outbox: [...goal.outbox, { key, thread, reviewThread, ...notice }] } : goal;
    if (obeyed === earlier) return answered;
    return modes.reduce((now, mode) => mode.afterOrder?.(now, earlier, order) ?? now, answered);
  }, before);
}

type GoalAndNotice = [Goal, NoticeContent?];

function applyOrder(goal: Goal, message: InboxMessage): GoalAndNotice {
  const { order, author } = message;
  if (order.kind === 'answer') return [goal, answer(order.text)];
  if (order.kind === 'set') {
    const kept = order.reuseBranch && goal.work.pushed ? ' The branch and its commits stay.' : '';
    const budget = order.keepSpend ? 'the spend so far' : 'a fresh budget';
    return [
      newGoal(message, order, withReservedSpent(goal, Date.parse(message.at))),
      answer(order.intent === undefined ? `New goal set, with ${budget}.${kept}` : 'Drafting a contract.'),
    ];
  }
  if (order.kind === 'reopen') return reopen(goal, order, message.at);
  if (order.kind === 'extend') return applyExtension(goal, order, message);
  if (order.kind === 'withdraw') return [withdraw(goal, order.threads)];
  if (order.kind === 'several') return [applyOrders(goal, message, 0)];
  if (order.kind === 'side') {
    const { text, reviewThread = message.reviewThread } = order;
    return [
      { ...goal, questions: [...goal.questions, { key: message.key, thread: message.thread, reviewThread, text }] },
    ];
  }
  if (order.kind === 'limit') return lowerLimits(goal, order.amounts);
  if (order.kind === 'steer') return [isUnfinished(goal) ? withSteering(goal, message, order.text) : goal];
  if (!isUnfinished(goal)) {
    const isCommand = order.kind !== 'stop' || order.reason === 'requested' || order.reason === 'cleared';
    return [goal, isCommand ? answer(`This goal is already ${goal.status}. Nothing changed.`) : undefined];
  }
  switch (order.kind) {
    case 'stop': {
      const stop: Stop = {
        reason: order.reason,
        detail: order.reason === 'superseded' || author.login === NO_ONE ? '' : `By ${author.login}.`,
        at: Date.parse(message.at),
      };
      const stopped = transition(goal, { type: 'stop', stop });
      if (order.reason === 'superseded' || (order.reason === 'thread_gone' && stopped === goal)) return [stopped];
      return [
        stopped,
        stopped === goal ? answer('This goal is not running, so nothing is being spent.') : { kind: 'stop', stop },
      ];
    }
    case 'resume': {
      const resumed = withSteering(transition(goal, { type: 'resume', grant: order.grant }), message, order.hint);
      const hasChanged = JSON.stringify(resumed.limits) !== JSON.stringify(goal.limits);
      const said = goal.status === 'active' ? 'Carrying on.' : 'Resumed.';
      return [resumed, answer(hasChanged ? `${said} The budget has changed; the card shows the new limits.` : said)];
    }
    case 'protect': {
      const contract = { ...goal.contract, protect: [...goal.contract.protect, ...order.paths] };
      return [
        { ...goal, contract, work: withoutPlan(goal.work) },
        answer(`Protected from now on: ${listSome(order.paths)}.`),
      ];
    }
    case 'edit': {
      const limits = limitsFor(goal.limits, order.contract);
      const settled = withReservedSpent(goal, Date.parse(message.at));
      const revised = transition(settled, { type: 'revise', contract: order.contract, limits });
      const { objective = goal.objective, background = goal.background } = order;
      return [
        { ...revised, objective, background },
        answer(`Revision ${revised.revision}. Work and spend stay; earlier evidence is void.`),
      ];
    }
    case 'approve':
      return applyApproval(goal, author, Date.parse(message.at));
  }
}

function lowerLimits(goal: Goal, amounts: Partial<Amounts>): GoalAndNotice {
  const left = remaining({ limits: goal.limits, spent: goal.spent });
  const lower = resources.filter((name) => (amounts[name] ?? Infinity) < left[name]);
  if (lower.length === 0)
    return [goal, answer('No more than that is left of the budget. `/goal resume <amount>` gives more.')];
  const stated = Object.fromEntries(lower.map((name) => [name, amounts[name]]));
  return [withStated(goal, stated), answer('The budget is lowered; the card shows the new limits.')];
}

function applyExtension(
  goal: Goal,
  { contract, background }: Extract<Order, { kind: 'extend' }>,
  message: InboxMessage,
): GoalAndNotice {
  const extended = transition(goal, { type: 'extend', contract });
  const isLimited = Object.keys(contract.budget).length > 0;
  if (extended === goal) {
    const told = withSteering(goal, message, contract.text);
    return isLimited ? lowerLimits(told, contract.budget) : [told];
  }
  return [
    { ...extended, background: background ?? goal.background, inbox: { ...goal.inbox, activeSince: message.at } },
    answer(
      `Added to the goal, with ${isLimited ? 'the budget that you stated' : 'one more window of budget'}. The addition will be proven by itself.`,
    ),
  ];
}

function applyApproval(goal: Goal, author: Person, at: number): GoalAndNotice {
  const approved = transition(goal, { type: 'approve', by: author.login, at });
  if (approved !== goal)
    return [approved, approved.stop ? { kind: 'stop', stop: approved.stop } : answer(approvedText(goal))];
  if (awaitsApproval(goal) && hasUnreadRequests(goal))
    return [goal, answer('A review has not been worked on yet, so nothing was approved. `/goal resume` takes it up.')];
  if (awaitsGoAhead(goal) || awaitsApproval(goal))
    return [goal, answer('That approval came before what is waiting was shown. Read it, and approve again.')];
  if (goal.contract.proposedMayChange.length === 0) {
    return [goal, answer('Nothing is waiting for approval.')];
  }
  const { mayChange, proposedMayChange } = goal.contract;
  const { work: before } = goal;
  const work =
    before.kind === 'started'
      ? { ...before, plan: { ...before.plan, mayChange: [...before.plan.mayChange, ...proposedMayChange] } }
      : before;
  const contract = {
    ...goal.contract,
    mayChange: [...mayChange, ...proposedMayChange],
    proposedMayChange: [],
    approvedBy: author.login,
  };
  return [{ ...goal, contract, work }, answer(`The issue's \`May change:\` now applies, approved by ${author.login}.`)];
}

function approvedText({ stop }: Goal): string {
  if (stop?.reason === 'needs_dependency') return 'The dependencies are approved, and the work goes on.';
  return `The ${stop?.reason === 'draft_ready' ? 'draft' : 'plan'} is approved, and the work starts.`;
}

function withSteering(goal: Goal, { key, author }: InboxMessage, text: string): Goal {
  return text === ''
    ? goal
    : { ...goal, steering: [...goal.steering, { key, author: author.login, text, delivered: false }] };
}

/** Where no goal is stored yet, only an order that sets one makes one. */
export function firstGoal(message: InboxMessage | undefined): Goal | undefined {
  const [order] = message ? ordersIn(message.order) : [];
  return message && order?.kind === 'set' ? applyOrders(newGoal(message, order), message, 1) : undefined;
}

/** An exception is granted for one commit, so a branch that has moved on needs a new proof. */
export function staleApproval(command: string): string {
  return `The branch has moved since that proof, so nothing was approved. \`${command} resume\` proves the new commit.`;
}
