import PQueue from 'p-queue';
import type { GoalRun } from './run.ts';

/** GitHub allows a repository 500 writes an hour, which several goals may share. */
const FIRST_REFRESH_MS = 60_000;
const LATER_REFRESH_MS = 3 * 60_000;

/** Publishes the goal, and never anything but its spend that has not been saved. */
export class OutboxPublisher {
  readonly #run: GoalRun;
  readonly #queue = new PQueue({ concurrency: 1 });
  #refreshAt = Infinity;

  constructor(run: GoalRun) {
    this.#run = run;
  }

  publish(): Promise<void> {
    return this.#queue.add(() => this.#publish());
  }

  /** Shows what has been spent during a long stretch of work, until the result is disposed of. It saves nothing. */
  keepFresh(): Disposable {
    const { clock } = this.#run;
    return clock.every(5000, () => {
      if (clock.now() >= this.#refreshAt && this.#queue.pending === 0)
        this.#queue.add(() => this.#refresh()).catch(() => {});
    });
  }

  async #refresh(): Promise<void> {
    const { state, lease, host, clock } = this.#run;
    this.#refreshAt = clock.now() + LATER_REFRESH_MS;
    state.countTime();
    const { saved } = lease;
    const { spent, display, origin, status } = state.goal;
    if (status !== 'active' || saved.status !== 'active' || origin !== saved.origin) return;
    const published = await host.publish({ ...saved, spent, display, outbox: [] }, () => lease.confirm());
    state.apply({ type: 'published', branch: saved.branch, ...published });
  }

  async #publish(): Promise<void> {
    const { state, lease, host, clock } = this.#run;
    this.#refreshAt = clock.now() + FIRST_REFRESH_MS;
    // A step shows nothing, so its changes can wait for its next push.
    const canWait = state.goal.parent !== undefined && lease.coversTurns;
    if (!canWait) await lease.saveChanges();
    const saved = canWait ? state.goal : lease.saved;
    const { undeliverable, ...published } = await host.publish(saved, () => lease.confirm());
    state.apply({ type: 'published', branch: saved.branch, ...published });
    if (undeliverable === undefined) return;
    state.apply({ type: 'delivery_failed', stop: { reason: 'closed', detail: undeliverable, at: clock.now() } });
    await this.#publish();
  }
}
