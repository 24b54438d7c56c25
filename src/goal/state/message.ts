import { InputError } from '../../lib/errors/errors.ts';
import type { Amounts, Spend } from '../budget/limits.ts';
import type { Contract } from '../contract/contract.ts';
import { statedLimits } from '../contract/limits/stated.ts';
import type { Background } from './background.ts';
import type { Origin, SetOrder } from './new-goal.ts';
import type { Stop } from './notice.ts';
import type { Reading } from './reading.ts';
import type { Reopening } from './requests.ts';
import type { Grant } from './transition.ts';

/** The author of Goalkeeper's own orders, and GitHub's name for a deleted account. */
export const NO_ONE = 'ghost';

export type Order =
  | SetOrder
  | Reopening
  | { kind: 'edit'; contract: Contract; background?: Background; objective?: string }
  | { kind: 'extend'; contract: Contract; background?: Background; words?: string }
  | { kind: 'stop'; reason: 'requested' | 'cleared' | 'closed' | 'label_removed' | 'superseded' | 'thread_gone' }
  | { kind: 'protect'; paths: string[] }
  /** What triage made of the goal's first unread words. */
  | { kind: 'read'; reading: Reading }
  /** Triage failed, so nothing more is spent. */
  | { kind: 'halt'; stop: Stop }
  | { kind: 'resume'; grant: Grant; hint: string }
  /** The most that is spent from now on. No limit is raised. */
  | { kind: 'limit'; amounts: Partial<Amounts> }
  | { kind: 'approve' }
  | { kind: 'steer'; text: string }
  /** `reviewThread` is where to answer, if that is not where the message was posted. */
  | { kind: 'side'; text: string; reviewThread?: number }
  /** Asks for a review of the goal's pull request, which is a goal of its own. */
  | { kind: 'review'; text: string }
  /** A writer accepts what these findings of a review have shown. */
  | { kind: 'dismiss'; labels: string[] }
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
export interface InboxMessage extends Origin {
  order: Order;
  /** What triage made of the words. Without it, words that the goal takes are read before any more work. */
  reading?: Reading;
  /** What triage was charged for this message. */
  cost?: Spend;
}
