import type { Remote } from '../git/remote.ts';
import type { Repository } from '../git/repository.ts';
import type { Model } from '../model/model.ts';
import type { CheckRunner } from '../proof/checks/check-runner.ts';
import type { SandboxedCheckout } from '../sandbox/checkout.ts';
import type { Workspace } from '../sandbox/workspace.ts';
import type { Settings } from '../settings/settings.ts';
import type { GoalStore } from '../store/goal-store.ts';
import type { Holding, Runner } from '../store/lease.ts';
import type { Secrets } from '../text/secrets.ts';
import type { Worker } from '../worker/worker.ts';
import type { Host } from './host.ts';

/** What an entry point provides. */
export interface Runtime {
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

export interface HostedRuntime extends Runtime {
  host: Host;
}

/** A run that holds a goal's lease. */
export interface Run extends HostedRuntime {
  holding: Holding;
}

/** What a stretch of turns works with. */
export interface Bench {
  checkRunner: CheckRunner;
  checkout: SandboxedCheckout;
  worker: Worker;
  verifier: Model;
}

/** The work must make way for an order or for another run. The goal stays as it is. */
export class Interruption extends Error {}
