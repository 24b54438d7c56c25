import type { Background, Reference } from '../goal/state/background.ts';
import type { Display, Goal, LeaseRecord } from '../goal/state/goal.ts';
import type { InboxMessage } from '../goal/state/message.ts';
import type { Prose, Reading } from '../goal/state/reading.ts';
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

/** A message whose order depends on what its words mean. */
export interface ProseMessage {
  key: string;
  prose: Prose;
  read: (reading: Reading) => Promise<InboxMessage>;
}

/** Where a goal's orders come from and where its state is shown. */
export interface Host {
  /** The oldest message that `goal` has not handled, read in the light of its state. */
  nextMessage(goal: Goal): Promise<InboxMessage | ProseMessage | undefined>;
  /** Makes the display match `goal` as far as it can, awaiting `confirm` before each write. A failure loses nothing. */
  publish(goal: Goal, confirm: () => Promise<void>): Promise<Published>;
  /** Throws a `Halt` if the goal's result could not be delivered. */
  checkPermissions(goal: Goal): Promise<void>;
  /** Throws a `Halt` if the server's rules forbid the goal's branch. Returns what they ask of commit messages. */
  checkRules?(goal: Goal): Promise<string[]>;
  /** The goal's pull request as it is now, if it has one and that can be read. */
  pullRequest(goal: Goal): Promise<{ base: string; isOpen: boolean; isMerged: boolean } | undefined>;
  /** Looks something up for a model. A host that has this gives the worker and the verifier the tool `github`. */
  readReference?: (goal: Goal, reference: Reference) => Promise<Background>;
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
