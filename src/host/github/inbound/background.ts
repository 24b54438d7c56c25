import type { Goal } from '../../../goal/state/goal.ts';
import type { Order } from '../../../goal/state/orders.ts';
import { readBackground } from '../api/background.ts';
import type { Issue } from '../api/threads.ts';
import type { Bot } from '../context.ts';
import type { EntryOrder } from './entry.ts';

/** Where and when an order was given. */
export interface Occasion {
  goal: Goal | undefined;
  /** The thread, as its event showed it if this job has that event. */
  thread: Issue | number | undefined;
  at: string;
  comment?: number;
}

/** An order that gives a goal its text also gives it the discussion so far. */
export async function withBackground(
  bot: Bot,
  order: Order,
  { goal, thread, at, comment }: Occasion,
): Promise<EntryOrder> {
  if (order.kind !== 'set' && order.kind !== 'edit' && order.kind !== 'extend') return order;
  const here = typeof thread === 'object' ? thread.number : thread;
  const keepsPull = order.kind !== 'set' || order.reuseBranch;
  const numbers = new Set([goal?.thread, keepsPull ? goal?.display.pullRequest?.number : undefined, here]);
  const reading = await readBackground(bot.github, {
    threads: [...numbers].flatMap((number) => (number === here ? thread : number) ?? []),
    text: [order.kind === 'extend' && goal?.contract.text, order.contract.text].filter(Boolean).join('\n\n'),
    at,
    comment,
    command: bot.settings.command,
    isWriter: (account) => bot.writers.includes(account),
  });
  return { ...order, ...reading };
}
