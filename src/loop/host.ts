import type { Signer } from '../branch/sign.ts';
import type { Display, Goal, LeaseRecord } from '../goal/goal.ts';
import type { InboxMessage } from '../goal/orders.ts';
import type { RunEvent } from '../goal/run-events.ts';

export interface Published {
  display: Display;
  /** The goal's thread, which the host may have just opened. */
  thread: number | undefined;
  /** The keys of the notices that are now on show. */
  posted: string[];
}

/** Where a goal's orders come from and where its state is shown. */
export interface Host {
  /** The oldest message that `goal` has not handled, read in the light of its state. */
  nextMessage(goal: Goal): Promise<InboxMessage | undefined>;
  /** Makes the display match `goal` as far as it can, awaiting `confirm` before each write. A failure loses nothing. */
  publish(goal: Goal, confirm: () => Promise<void>): Promise<Published>;
  /** Throws a `Halt` if the goal's result could not be delivered. */
  checkPermissions(goal: Goal): Promise<void>;
  hasEnded(lease: LeaseRecord): Promise<boolean>;
  /** The run has gone on as long as it safely can. */
  isRelayDue(): boolean;
  /** Starts another run for the goal. */
  relay(goal: Goal): Promise<void>;
  /** The person who asked for the goal, as `Name <address>`. */
  coAuthor(goal: Goal): string | undefined;
  /** Present where the goal's commits are to be signed, and the host can have that done. */
  signer(goal: Goal): Promise<Signer | undefined>;
  emit(event: RunEvent): void;
}
