import PQueue from 'p-queue';
import type { Mailbox } from '../agent/agent.ts';
import { messageOf } from '../errors/errors.ts';
import { applyMessage, type InboxMessage, interrupts } from '../goal/orders.ts';
import { withState } from '../goal/requests.ts';
import { mail } from '../worker/prompts.ts';
import type { Run } from './run.ts';

/** Keeps the goal and its host in step: orders come in, and the saved state goes out. */
export class Exchange {
  readonly #run: Run;
  readonly #reads = new PQueue({ concurrency: 1 });
  readonly #reports = new PQueue({ concurrency: 1 });
  /** Called when messages have been applied. */
  onRead = (): void => {};

  constructor(run: Run) {
    this.#run = run;
  }

  /** Applies waiting messages in order. In mid-turn it stops at one that needs the turn ended, and returns true. */
  read(midTurn: boolean): Promise<boolean> {
    return this.#reads.add(async () => {
      const { holding } = this.#run;
      const before = holding.goal.inbox;
      let message = await this.#next();
      while (message && !(midTurn && interrupts(message.order))) {
        holding.readClock();
        holding.goal = applyMessage(holding.goal, message);
        if (message.order.kind === 'set' && !message.order.reuseBranch) holding.patch = undefined;
        message = await this.#next();
      }
      if (midTurn && holding.goal.inbox !== before && holding.goal.outbox.length > 0)
        void this.report().catch(() => {});
      this.onRead();
      return message !== undefined;
    });
  }

  /** Saves, then shows what was saved. */
  report(): Promise<void> {
    return this.#reports.add(async () => {
      const { holding, host } = this.#run;
      await holding.saveChanges();
      const shown = holding.saved;
      const { display, thread, posted } = await host.publish(shown, () => holding.confirm());
      const outbox = holding.goal.outbox.filter(({ key }) => !posted.includes(key));
      holding.update({
        outbox,
        thread,
        display: holding.goal.branch === shown.branch ? display : { card: display.card },
      });
    });
  }

  /** Comments and requests, marked as delivered only once a model call that held them was answered. */
  mailbox(look: () => Promise<void>): Mailbox {
    const { holding } = this.#run;
    return async () => {
      await look();
      const comments = holding.goal.steering.filter(({ delivered }) => !delivered);
      const requests = holding.goal.requests.filter(({ state }) => state === 'new');
      if (comments.length + requests.length === 0) return undefined;
      return {
        text: mail(comments, requests),
        confirm: () => {
          holding.update({
            steering: holding.goal.steering.map((entry) =>
              comments.includes(entry) ? { ...entry, delivered: true } : entry,
            ),
            requests: withState(holding.goal.requests, requests, 'delivered'),
          });
          return holding.save();
        },
      };
    };
  }

  /** A thread that cannot be read now is read again in a few seconds. */
  async #next(): Promise<InboxMessage | undefined> {
    const { host, holding } = this.#run;
    try {
      return await host.nextMessage(holding.goal);
    } catch (error) {
      host.emit({ type: 'warning', text: `Could not read the thread: ${messageOf(error)}` });
      return undefined;
    }
  }
}
