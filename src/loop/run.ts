import type { Environment } from '../environment/variables.ts';
import type { Remote } from '../git/remote.ts';
import type { Repository } from '../git/repository.ts';
import type { Stop } from '../goal/state/notice.ts';
import type { AgentName, AgentSink } from '../goal/state/run-events.ts';
import type { GoalState } from '../goal/store/goal-state.ts';
import type { GoalStore } from '../goal/store/goal-store.ts';
import type { Lease, LeaseHolder } from '../goal/store/lease.ts';
import type { SharedAccount } from '../goal/store/shared/account.ts';
import type { RepositoryMemory } from '../goal/store/shared/memory.ts';
import type { SpendAccount } from '../goal/store/spend-account.ts';
import type { Clock } from '../lib/clock.ts';
import type { Halt } from '../lib/errors/errors.ts';
import type { Secrets } from '../lib/text/secrets.ts';
import type { Login } from '../model/credentials.ts';
import type { Workspace } from '../sandbox/workspace.ts';
import type { Settings } from '../settings/settings.ts';
import type { Host } from './host.ts';

/** What an entry point provides. */
export interface Runtime {
  holder: LeaseHolder;
  clock: Clock;
  settings: Settings;
  /** Reads a file that the settings name, from where they came from. */
  readSettingsFile: (path: string) => Promise<string | undefined>;
  /** The job's environment, which commands do not get. */
  variables: Environment;
  login: Login;
  secrets: Secrets;
  repository: Repository;
  remote: Remote;
  store: GoalStore;
  sharedAccount: SharedAccount;
  memory: RepositoryMemory;
  /** Whose workflows say how the repository is tested. In a terminal they are the base's own, read as if for the trunk. */
  ci: { defaultBranch: string; repository?: string; isLocal: boolean };
  /** Set up on first use, since most commands need no sandbox. */
  workspace: () => Promise<Workspace>;
  /** Only for `forFork`. It shares no tool, cache or host with the other. */
  forkWorkspace: (settings: Settings) => Promise<Workspace>;
  /** The job is being cancelled. */
  cancelled: AbortSignal;
}

export interface HostedRuntime extends Runtime {
  host: Host;
}

/** A run that holds a goal's lease. */
export interface GoalRun extends HostedRuntime {
  state: GoalState;
  lease: Lease;
  account: SpendAccount;
}

export function sinkFor({ host }: HostedRuntime, by: AgentName): AgentSink {
  return (event) => host.emit({ type: 'agent', by, event });
}

export function stopFor({ reason, message, output, advice, needs }: Halt): Stop {
  return { reason, detail: message, output, advice, needs };
}
