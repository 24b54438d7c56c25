import PQueue from 'p-queue';
import type { GoalRun } from './run.ts';

/** Publishes the goal, and never anything that has not been saved. */
export class OutboxPublisher {
  readonly #run: GoalRun;
  readonly #queue = new PQueue({ concurrency: 1 });

  constructor(run: GoalRun) {
    this.#run = run;
  }

  publish(): Promise<void> {
    return this.#queue.add(() => this.#publish());
  }

  async #publish(): Promise<void> {
    const { state, lease, host, clock } = this.#run;
    await lease.saveChanges();
    const { saved } = lease;
    const { undeliverable, ...published } = await host.publish(saved, () => lease.confirm());
    state.apply({ type: 'published', branch: saved.branch, ...published });
    if (undeliverable === undefined) return;
    state.apply({ type: 'delivery_failed', stop: { reason: 'closed', detail: undeliverable, at: clock.now() } });
    await this.#publish();
  }
}
