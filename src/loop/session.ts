import type { Worker } from '../agents/worker/worker.ts';
import type { Model } from '../model/model.ts';
import type { CheckRunner } from '../proof/checks/check-runner.ts';
import type { SandboxedCheckout } from '../sandbox/checkout.ts';
import type { NestedRun } from './nested-run.ts';
import type { OutboxPublisher } from './outbox-publisher.ts';
import type { Overlap } from './overlap.ts';
import type { GoalRun } from './run.ts';

/** A run that holds a goal's lease, with what goes on beside the work. */
export interface WorkRun extends GoalRun {
  outbox: OutboxPublisher;
  nested: NestedRun;
  /** Without this, one thing runs after another. */
  overlap?: Overlap;
}

/** A run that is ready to take turns. It lasts until the goal stops or its contract changes. */
export interface WorkSession extends WorkRun {
  /** Aborts when the work has to stop. */
  signal: AbortSignal;
  /** Applies what people have said meanwhile, and throws if the work has to stop. */
  pollInbox: () => Promise<void>;
  checkRunner: CheckRunner;
  /** The worker's checkout. */
  checkout: SandboxedCheckout;
  /** Set up on first use, since a run that only finishes a proof needs none. */
  worker: () => Promise<Worker>;
  verifier: Model;
}
