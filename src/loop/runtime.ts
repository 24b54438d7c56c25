import { randomUUID } from 'node:crypto';
import { mkdtemp, realpath } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { type Environment, toolVariables } from '../environment/variables.ts';
import { Mirrors } from '../git/mirrors.ts';
import { Remote } from '../git/remote.ts';
import { type Identity, Repository } from '../git/repository.ts';
import { FORK_NEEDS_SANDBOX } from '../goal/state/fork.ts';
import { GoalStore } from '../goal/store/goal-store.ts';
import { SharedAccount } from '../goal/store/shared/account.ts';
import { RepositoryMemory } from '../goal/store/shared/memory.ts';
import { Halt } from '../lib/errors/errors.ts';
import type { Secrets } from '../lib/text/secrets.ts';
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
  const opened = new Map<boolean, Promise<Workspace>>();
  try {
    const repository = await Repository.create(join(folder, 'repository'), host.PATH, identity, server.objectFormat);
    const remote = new Remote(repository, server.url, server.env, clock);
    const inScripts = secrets.within(scripts);
    const open = async (own: Settings, isForFork: boolean): Promise<Workspace> => {
      if (isForFork) refuseUnsafeFork(own, inScripts);
      // A fork's code can print all that it can read, so its submodules are fetched without the token.
      const forSubmodules = isForFork ? new Remote(repository, server.url, toolVariables(host), clock) : remote;
      return Workspace.open({
        folder: isForFork ? await mkdtemp(join(folder, 'fork-')) : folder,
        repository,
        host,
        secrets,
        origin,
        withheld,
        isForFork,
        isolate: own.sandbox,
        network: own.network === true,
        allowList: allowListFor(own),
        limits: own['command-limits'],
        passedToSetup: own['setup-env'],
        passed: own.env,
        mirrors: new Mirrors(repository, remote, origin, host.PATH, forSubmodules),
        refs: () => remote.cloneRefs(cancelled),
      });
    };
    const openOnce = (own: Settings, isForFork: boolean): Promise<Workspace> => {
      const workspace = opened.get(isForFork) ?? open(own, isForFork);
      opened.set(isForFork, workspace);
      return workspace;
    };
    const prefix = settings['state-refs'];
    const store = new GoalStore(repository, remote, prefix, { known: secrets, withheld: inScripts });
    return await work({
      ...given,
      variables: host,
      holder: { ...run, holder: randomUUID() },
      repository,
      remote,
      store,
      sharedAccount: new SharedAccount(repository, remote, store, prefix),
      memory: new RepositoryMemory(repository, remote, prefix),
      workspace: () => openOnce(settings, false),
      forkWorkspace: (restricted) => openOnce(restricted, true),
    });
  } finally {
    for (const opening of [...opened.values()].toReversed()) await (await opening.catch(() => undefined))?.close();
    // A cancelled job has seconds left, and a runner empties its temp folder anyway.
    if (!cancelled.aborted || !host.RUNNER_TEMP) await removeAll([folder]);
  }
}

/** `setup` and the checks run on the fork's code too, which can read their command lines and what they wrote. */
function refuseUnsafeFork({ sandbox, setup, checks }: Settings, inScripts: Secrets): void {
  if (!sandbox) throw new Halt('invalid_settings', FORK_NEEDS_SANDBOX);
  if (JSON.stringify({ setup, checks }) !== inScripts.maskedJson({ setup, checks }))
    throw new Halt(
      'invalid_settings',
      "The input `setup` or `checks` holds a secret, which a fork's code could read. Pass it through `setup-env` instead.",
    );
}

function allowListFor({ network, 'job-services': ports = [] }: Settings): AllowList | undefined {
  if (!Array.isArray(network)) return undefined;
  const hosts = network.filter((name) => name !== SETUP_HOSTS);
  const allowList = new AllowList(hosts, network.includes(SETUP_HOSTS));
  allowList.allowSources(ports.map((port) => ({ host: 'localhost', port })));
  return allowList;
}
