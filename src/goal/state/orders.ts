import { listSome } from '../../lib/text/clip.ts';
import { type Amounts, addAmounts, hasLentBudget, limitsFor, remaining, resources } from '../budget/limits.ts';
import { awaitsApproval, type Goal, hasUnreadRequests, isUnfinished, type Person } from './goal.ts';
import { imagesAfter } from './images/thread-images.ts';
import { type InboxMessage, NO_ONE, type Order, ordersIn } from './message.ts';
import { newGoal } from './new-goal.ts';
import { answer, type NoticeContent, type Stop } from './notice.ts';
import { failingIn } from './proof/findings.ts';
import type { Reading } from './reading.ts';
import { reopen, withdraw } from './requests.ts';
import { withReservedSpent } from './spending/records.ts';
import { awaitsGoAhead, type Grant, transition, withStated } from './transition.ts';
import { applyFirstReading, newlyProtected, withOutranked, withWords } from './unread.ts';
import { withoutPlan } from './work.ts';

/** Whether an order cannot be applied in the middle of a turn. */
export function interruptsTurn({ order: given, reading }: InboxMessage, goal: Goal): boolean {
  // The steps' allowances are shares of the old budget.
  const recallsLoans = (amounts: Grant): boolean =>
    hasLentBudget(goal) && amounts !== 'nothing' && Object.keys(amounts).length > 0;
  const restricts = (read: Reading | undefined): boolean =>
    read !== undefined && (newlyProtected(goal, read).length > 0 || recallsLoans(read.amounts));
  const interrupts = (order: Order): boolean => {
    if (order.kind === 'read') return restricts(order.reading);
    if (order.kind === 'limit') return recallsLoans(order.amounts);
    if (order.kind === 'resume') return recallsLoans(order.grant);
    return ['set', 'edit', 'stop', 'halt', 'protect'].includes(order.kind);
  };
  return restricts(reading) || ordersIn(given).some(interrupts);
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
  // An amount that the message states has to cover its own triage.
  const { tokens = 0, cost = 0 } = message.cost ?? {};
  const unpaid = { ...before, spent: addAmounts(before.spent, { tokens: -tokens, cost: -cost }) };
  const goal = withWords(applyOrders(unpaid, message, 0, modes), message);
  return {
    ...goal,
    spent: addAmounts(goal.spent, { tokens, cost }),
    inbox: { ...goal.inbox, handled: [...before.inbox.handled, message.key] },
  };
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
  if (order.kind === 'review') {
    const { key, at, thread } = message;
    return [{ ...goal, askedReview: { key, at, thread, author, text: order.text } }];
  }
  if (order.kind === 'set') {
    const kept = order.reuseBranch && goal.work.pushed ? ' The branch and its commits stay.' : '';
    const budget = order.keepSpend ? 'the spend so far' : 'a fresh budget';
    return [
      newGoal(message, order, withReservedSpent(goal, Date.parse(message.at))),
      order.review
        ? undefined
        : answer(order.intent === undefined ? `New goal set, with ${budget}.${kept}` : 'Drafting the goal.'),
    ];
  }
  if (order.kind === 'reopen') return reopen(goal, order, message.at);
  if (order.kind === 'extend') return applyExtension(goal, order, message);
  if (order.kind === 'withdraw') return [withdraw(goal, order.threads)];
  if (order.kind === 'dismiss') return [withDismissed(goal, order.labels)];
  if (order.kind === 'several') return [applyOrders(goal, message, 0)];
  if (order.kind === 'side') {
    const { text, reviewThread = message.reviewThread } = order;
    return [
      { ...goal, questions: [...goal.questions, { key: message.key, thread: message.thread, reviewThread, text }] },
    ];
  }
  if (order.kind === 'read') return applyFirstReading(goal, order.reading, Date.parse(message.at));
  if (order.kind === 'halt') {
    const stop = { ...order.stop, at: Date.parse(message.at) };
    const stopped = transition(goal, { type: 'stop', stop });
    return stopped === goal ? [goal] : [stopped, { kind: 'stop', stop }];
  }
  if (order.kind === 'limit') return lowerLimits(goal, order.amounts);
  if (order.kind === 'steer') return [isUnfinished(goal) ? withSteering(goal, message, order.text) : goal];
  if (!isUnfinished(goal)) {
    // A conflict or a failure of CI may still reopen the goal, so a stated amount has to hold.
    const stated = order.kind === 'resume' && order.grant !== 'nothing' ? order.grant : {};
    const [limited] = goal.status === 'complete' ? lowerLimits(goal, stated) : [goal];
    if (limited !== goal)
      return [
        limited,
        answer('This goal is already complete. What it has left for repairs is lowered to that amount.'),
      ];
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
      const granted = transition(withOutranked(goal, order.grant), { type: 'resume', grant: order.grant });
      const resumed = withSteering(granted, message, order.hint);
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
      // What was read from the old text goes with it.
      const unread = goal.unread?.filter(({ since }) => since);
      return [
        { ...revised, objective, background, unread, understood: undefined, isPartial: undefined },
        answer(`Revision ${revised.revision}. Work and spend stay; earlier evidence is void.`),
      ];
    }
    case 'approve':
      return applyApproval(goal, author, Date.parse(message.at));
  }
}

/** Once no finding stands against the reviewed commit, a check or a goal may prove it. */
function withDismissed(goal: Goal, labels: readonly string[]): Goal {
  const findings = goal.findings?.map((one) => (labels.includes(one.label) ? { ...one, isClosed: true } : one));
  const { review } = goal;
  if (!review?.history || failingIn(findings).length > 0) return { ...goal, findings };
  const { history } = review;
  const refuted = history.refuted.filter((commit) => commit !== history.commit);
  return { ...goal, findings, review: { ...review, history: { ...history, refuted } } };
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
      `Added to the goal, with ${isLimited ? 'the budget that you stated' : 'as much budget again'}. The addition will be tested by itself.`,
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
  if (!message || order?.kind !== 'set') return undefined;
  return withWords(applyOrders(newGoal(message, order), message, 1), message);
}

/** An exception is granted for one commit, so a branch that has moved on needs a new proof. */
export function staleApproval(command: string): string {
  return `The branch has moved since that proof, so nothing was approved. \`${command} resume\` proves the new commit.`;
}
