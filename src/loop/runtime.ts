import { randomUUID } from 'node:crypto';
import { mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Environment } from '../environment/variables.ts';
import { Mirrors } from '../git/mirrors.ts';
import { Remote } from '../git/remote.ts';
import { type Identity, Repository } from '../git/repository.ts';
import { GoalStore } from '../goal/store/goal-store.ts';
import { SharedAccount } from '../goal/store/shared/account.ts';
import { RepositoryMemory } from '../goal/store/shared/memory.ts';
import { AllowList } from '../sandbox/network/allow-list.ts';
import { removeAll, Workspace, type WorkspaceOptions } from '../sandbox/workspace.ts';
import { SETUP_HOSTS } from '../settings/network.ts';
import type { Settings } from '../settings/settings.ts';
import type { Runtime } from './run.ts';

export interface RuntimeOptions
  extends Pick<Runtime, 'settings' | 'readSettingsFile' | 'login' | 'secrets' | 'clock' | 'cancelled' | 'ci'> {
  host: Environment;
  run: { run: string; attempt: number };
  /** Who makes the commits. */
  identity: Identity;
  /** Where branches and goals are kept, and git's environment for reaching it. */
  server: { url: string; env: Environment; objectFormat?: string };
  /** What a checkout calls `origin`, which relative submodules start from. */
  origin: string;
  /** The scripts that came as inputs or flags. Unlike the thread and the repository, they are not public. */
  scripts: string;
  withheld?: WorkspaceOptions['withheld'];
}

/** Sets up a run's private folder, and afterwards removes it and undoes any change to the machine. */
export async function withRuntime<T>(
  { host, run, identity, server, origin, scripts, withheld, ...given }: RuntimeOptions,
  work: (runtime: Runtime) => Promise<T>,
): Promise<T> {
  const { settings, secrets, clock, cancelled } = given;
  const folder = await realpath(await mkdtemp(join(host.RUNNER_TEMP ?? tmpdir(), 'goalkeeper-')));
  let opening: Promise<Workspace> | undefined;
  try {
    const repository = await Repository.create(join(folder, 'repository'), host.PATH, identity, server.objectFormat);
    const remote = new Remote(repository, server.url, server.env, clock);
    const rules = {
      isolate: settings.sandbox,
      network: settings.network === true,
      allowList: allowListFor(settings),
      limits: settings['command-limits'],
      passedToSetup: settings['setup-env'],
      passed: settings.env,
      mirrors: new Mirrors(repository, remote, origin, host.PATH),
      refs: () => remote.cloneRefs(cancelled),
    };
    const prefix = settings['state-refs'];
    const store = new GoalStore(repository, remote, prefix, { known: secrets, withheld: secrets.within(scripts) });
    return await work({
      ...given,
      variables: host,
      holder: { ...run, holder: randomUUID() },
      repository,
      remote,
      store,
      sharedAccount: new SharedAccount(repository, remote, store, prefix),
      memory: new RepositoryMemory(repository, remote, prefix),
      workspace: () => (opening ??= Workspace.open({ folder, repository, host, secrets, origin, withheld, ...rules })),
    });
  } finally {
    await opening?.then(
      (workspace) => workspace.close(),
      () => {},
    );
    // A cancelled job has seconds left, and a runner empties its temp folder anyway.
    if (!cancelled.aborted || !host.RUNNER_TEMP) await removeAll([folder]);
  }
}

function allowListFor({ network, 'job-services': ports = [] }: Settings): AllowList | undefined {
  if (!Array.isArray(network)) return undefined;
  const hosts = network.filter((name) => name !== SETUP_HOSTS);
  const allowList = new AllowList(hosts, network.includes(SETUP_HOSTS));
  allowList.allowSources(ports.map((port) => ({ host: 'localhost', port })));
  return allowList;
}
