import type { Model } from '../model/model.ts';
import type { Lab } from '../proof/trial.ts';
import type { Settings } from '../settings/settings.ts';
import type { GoalStore } from '../store/goal-store.ts';
import type { Holding, Runner } from '../store/lease.ts';
import type { Worker } from '../worker/worker.ts';
import type { Remote } from '../workspace/remote.ts';
import type { Repository } from '../workspace/repository.ts';
import type { Room } from '../workspace/room.ts';
import type { Secrets } from '../workspace/secrets.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Host } from './host.ts';

/** What an entry point provides. */
export interface Machine {
  runner: Runner;
  settings: Settings;
  apiKey: string | undefined;
  secrets: Secrets;
  repository: Repository;
  remote: Remote;
  store: GoalStore;
  /** Set up on first use, since most commands need no sandbox. */
  workspace: () => Promise<Workspace>;
  /** The job is being cancelled. */
  cancelled: AbortSignal;
}

export interface Services extends Machine {
  host: Host;
}

/** A run that holds a goal's lease. */
export interface Run extends Services {
  holding: Holding;
}

/** What a stretch of turns works with. */
export interface Bench {
  lab: Lab;
  room: Room;
  worker: Worker;
  verifier: Model;
}

/** The work must make way for an order or for another run. The goal stays as it is. */
export class Interruption extends Error {}
