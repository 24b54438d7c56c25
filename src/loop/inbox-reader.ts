import PQueue from 'p-queue';
import type { Mailbox } from '../agents/agent.ts';
import { mail } from '../agents/worker/mail.ts';
import { type InboxMessage, interruptsTurn } from '../goal/state/orders.ts';
import { messageOf } from '../lib/errors/errors.ts';
import { rememberApproval } from './checkpoint/remember.ts';
import type { OutboxPublisher } from './outbox-publisher.ts';
import type { GoalRun } from './run.ts';

/** Applies what people say to the goal, in order and once each. */
export class InboxReader {
  readonly #run: GoalRun;
  readonly #outbox: OutboxPublisher;
  readonly #onRead: () => void;
  readonly #reads = new PQueue({ concurrency: 1 });

  constructor(run: GoalRun, outbox: OutboxPublisher, onRead: () => void) {
    this.#run = run;
    this.#outbox = outbox;
    this.#onRead = onRead;
  }

  /** Applies every message. Only for use between turns. */
  async readAll(): Promise<void> {
    await this.#readUntil(() => false);
  }

  /** Stops at a message that needs the work ended first, and returns whether there is one. */
  async readDuringWork(): Promise<boolean> {
    const { state } = this.#run;
    const { inbox } = state.goal;
    const mustStop = await this.#readUntil(({ order }) => interruptsTurn(order, state.goal));
    if (state.goal.inbox !== inbox && state.goal.outbox.length > 0) void this.#outbox.publish().catch(() => {});
    return mustStop;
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
        await rememberApproval(this.#run, before);
      }
      this.#onRead();
      return message !== undefined;
    });
  }

  /** A thread that cannot be read now is read again in a few seconds. */
  async #next(): Promise<InboxMessage | undefined> {
    const { host, state } = this.#run;
    try {
      return await host.nextMessage(state.goal);
    } catch (error) {
      host.emit({ type: 'warning', text: `Could not read the thread: ${messageOf(error)}` });
      return undefined;
    }
  }
}
