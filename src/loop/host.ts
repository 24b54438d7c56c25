import type { Display, Goal, LeaseRecord } from '../goal/state/goal.ts';
import type { InboxMessage } from '../goal/state/orders.ts';
import type { RunEvent } from '../goal/state/run-events.ts';
import type { Signer } from './branch/sign.ts';

export interface Published {
  display: Display;
  /** The goal's thread, which the host may have just opened. */
  thread: number | undefined;
  /** The keys of the notices that are now posted. */
  posted: string[];
  /** Why a complete goal's work is in no open or merged pull request. Nothing was shown then. */
  undeliverable?: string;
}

/** Where a goal's orders come from and where its state is shown. */
export interface Host {
  /** The oldest message that `goal` has not handled, read in the light of its state. */
  nextMessage(goal: Goal): Promise<InboxMessage | undefined>;
  /** Makes the display match `goal` as far as it can, awaiting `confirm` before each write. A failure loses nothing. */
  publish(goal: Goal, confirm: () => Promise<void>): Promise<Published>;
  /** Throws a `Halt` if the goal's result could not be delivered. */
  checkPermissions(goal: Goal): Promise<void>;
  /** Throws a `Halt` if the server's rules forbid the goal's branch. Returns what they ask of commit messages. */
  checkRules?(goal: Goal): Promise<string[]>;
  /** The goal's pull request as it is now, if it has one and that can be read. */
  pullRequest(goal: Goal): Promise<{ base: string; isOpen: boolean; isMerged: boolean } | undefined>;
  /** What a branch that no longer exists was renamed to. */
  newNameOf(branch: string): Promise<string | undefined>;
  hasEnded(lease: LeaseRecord): Promise<boolean>;
  /** The run is near its time limit, and must hand over to a new one. */
  isRelayDue(): boolean;
  startRun(id: string): Promise<void>;
  /** The person who asked for the goal, as `Name <address>`. */
  coAuthor(goal: Goal): string | undefined;
  /** Present where the goal's commits are to be signed, and the host can have that done. */
  signer(goal: Goal): Promise<Signer | undefined>;
  emit(event: RunEvent): void;
}
