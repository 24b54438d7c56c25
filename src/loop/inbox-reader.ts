import PQueue from 'p-queue';
import type { Mailbox } from '../agents/agent.ts';
import { mail } from '../agents/worker/mail.ts';
import { remaining } from '../goal/budget/limits.ts';
import { type InboxMessage, NO_ONE, type Order, ordersIn } from '../goal/state/message.ts';
import type { Stop } from '../goal/state/notice.ts';
import { interruptsTurn } from '../goal/state/orders.ts';
import { AS_WORK, type Unread } from '../goal/state/reading.ts';
import { messageOf } from '../lib/errors/errors.ts';
import { rememberApproval } from './checkpoint/remember.ts';
import type { ProseMessage } from './host.ts';
import type { OutboxPublisher } from './outbox-publisher.ts';
import type { GoalRun } from './run.ts';
import { Triage } from './triage.ts';

export const POLL_MS = 5000;

/** Applies what people say to the goal, in order and once each. */
export class InboxReader implements AsyncDisposable {
  /** Triage has failed in this run, which is then the cause of the goal's stop. */
  hasHalted = false;
  readonly #run: GoalRun;
  readonly #outbox: OutboxPublisher;
  readonly #onRead: () => void;
  readonly #reads = new PQueue({ concurrency: 1 });
  readonly #triage: Triage;

  constructor(run: GoalRun, outbox: OutboxPublisher, onRead: () => void) {
    this.#run = run;
    this.#outbox = outbox;
    this.#onRead = onRead;
    this.#triage = new Triage(run);
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.#triage[Symbol.asyncDispose]();
  }

  /** Applies every message. Only for use between turns. */
  async readAll(): Promise<void> {
    do await this.#readUntil(() => false);
    while (await this.waitForTriage());
  }

  /** Stops at a message that needs the work ended first, and returns whether there is one. */
  async readDuringWork(): Promise<boolean> {
    const { state } = this.#run;
    const { inbox } = state.goal;
    const mustStop = await this.#readUntil((message) => interruptsTurn(message, state.goal));
    if (state.goal.inbox !== inbox && state.goal.outbox.length > 0) void this.#outbox.publish().catch(() => {});
    return mustStop || (this.#triage.pending !== undefined && (await this.#isInterruptionWaiting()));
  }

  /** Waits a little for triage, and returns whether the inbox has to be read again for its sake. */
  async waitForTriage(): Promise<boolean> {
    const { state, clock } = this.#run;
    const { pending, hasNews } = this.#triage;
    state.countTime();
    if (state.goal.status === 'active' && remaining(state.goal).minutes <= 0) return false;
    if (!pending) return hasNews;
    const patience = Promise.withResolvers<void>();
    using _timer = setTimeout(patience.resolve, clock.realTimeout(POLL_MS));
    await Promise.race([pending, patience.promise]);
    return true;
  }

  /** Comments and requests for the worker, marked as delivered only once a model call that held them was answered. */
  mailbox(pollInbox: () => Promise<void>): Mailbox {
    const { state, lease } = this.#run;
    return async () => {
      await pollInbox();
      const comments = state.goal.steering.filter(({ delivered }) => !delivered);
      const requests = state.goal.requests.filter((request) => request.state === 'new');
      if (comments.length + requests.length === 0) return undefined;
      const confirm = (): Promise<void> => {
        const steering = comments.map(({ key }) => key);
        const labels = requests.map(({ label }) => label);
        state.apply({ type: 'mail_delivered', steering, requests: labels });
        return lease.save();
      };
      const { text, cut } = mail(comments, requests, state.goal.conditions?.window);
      for (const author of cut) {
        const caution = `A comment by ${author} is too long for the model's context, so the worker got only its start and its end.`;
        state.apply({ type: 'caution_noted', text: caution });
      }
      return { text, confirm };
    };
  }

  #readUntil(mustWait: (message: InboxMessage) => boolean): Promise<boolean> {
    return this.#reads.add(async () => {
      let message = await this.#next();
      for (; message && !mustWait(message); message = await this.#next()) {
        const before = this.#run.state.goal;
        this.#run.state.apply({ type: 'message_received', message });
        this.hasHalted ||= ordersIn(message.order).some(({ kind }) => kind === 'halt');
        await rememberApproval(this.#run, before);
      }
      this.#onRead();
      return message !== undefined;
    });
  }

  /** The next message whose meaning is known. A thread that cannot be read now is read again in a few seconds. */
  async #next(): Promise<InboxMessage | undefined> {
    const { host, state } = this.#run;
    const warn = (error: unknown): undefined => {
      host.emit({ type: 'warning', text: `Could not read the thread: ${messageOf(error)}` });
    };
    this.#triage.hasNews = false;
    const message = await host.nextMessage(state.goal).catch(warn);
    if (message && !('prose' in message)) return message;
    const [unread] = state.goal.status === 'active' ? (state.goal.unread ?? []) : [];
    return unread ? this.#readingOf(unread) : message && this.#understood(message).catch(warn);
  }

  /** A message that cannot be read is taken as work, and the goal stops, so that nothing is lost or spent. */
  async #understood({ key, prose, read }: ProseMessage): Promise<InboxMessage | undefined> {
    const result = this.#triage.resultFor(key, prose);
    if (!result) return undefined;
    const { cost } = result;
    if ('reading' in result) return { ...(await read(result.reading)), reading: result.reading, cost };
    const { reason } = result.stop;
    const message = { ...(await read(AS_WORK)), cost, reading: reason === 'triage_failed' ? AS_WORK : undefined };
    const orders = ordersIn(message.order);
    const isOverBudget = reason === 'max_cost' || reason === 'max_tokens';
    // A new goal brings a budget of its own, which pays for another try.
    if (isOverBudget && orders.some(({ kind }) => kind === 'set')) return message;
    // A follow-up does too, so a stop for the budget would make a resume give that twice.
    const isFollowUp = isOverBudget && orders.some(({ kind }) => kind === 'extend');
    const stop: Stop = isFollowUp
      ? { reason: 'triage_failed', detail: 'Too little of the budget was left.' }
      : result.stop;
    return { ...message, order: { kind: 'several', orders: [...orders, { kind: 'halt', stop }] } };
  }

  /** After a fault of the server or of the budget, the words stay unread until the goal is resumed. */
  #readingOf(unread: Unread): InboxMessage | undefined {
    const { state, clock } = this.#run;
    const { inbox } = state.goal;
    const tries = inbox.handled.filter((handled) => handled.startsWith(`${unread.key}/read-`)).length;
    const key = `${unread.key}/read-${tries}`;
    const form = unread.since ? 'a comment to the agent' : "the agent's task";
    const result = this.#triage.resultFor(key, { form, parts: [{ text: unread.text }] });
    if (!result) return undefined;
    const orders: Order[] =
      'reading' in result ? [{ kind: 'read', reading: result.reading }] : [{ kind: 'halt', stop: result.stop }];
    if ('stop' in result && result.stop.reason === 'triage_failed') orders.unshift({ kind: 'read', reading: AS_WORK });
    const at = new Date(clock.now()).toISOString();
    return { key, at, author: { login: NO_ONE, id: 0 }, order: { kind: 'several', orders } };
  }

  /** Triage may have to wait for a long call of the worker's, and a later `/goal pause` must not wait with it. */
  async #isInterruptionWaiting(): Promise<boolean> {
    const { host, state } = this.#run;
    const handled = [...state.goal.inbox.handled];
    for (;;) {
      const seen = { ...state.goal, inbox: { ...state.goal.inbox, handled } };
      const message = await host.nextMessage(seen).catch(() => undefined);
      if (!message) return false;
      if (!('prose' in message) && interruptsTurn(message, seen)) return true;
      handled.push(message.key);
    }
  }
}
