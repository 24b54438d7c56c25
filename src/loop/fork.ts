import { RepositoryMemory } from '../goal/store/shared/memory.ts';
import { SETUP_HOSTS } from '../settings/network.ts';
import type { Settings } from '../settings/settings.ts';
import type { Host } from './host.ts';
import type { Runtime } from './run.ts';

/**
 * The runtime for a fork's code, which anyone may have written, and for a model that has read it. Whatever runs such
 * code has to come through here.
 */
export function forFork<Run extends Runtime & { host?: Host }>(runtime: Run): Run {
  const { repository, remote, host } = runtime;
  const settings = forkSettings(runtime.settings);
  return {
    ...runtime,
    settings,
    workspace: () => runtime.forkWorkspace(settings),
    memory: new ReadOnlyMemory(repository, remote, settings['state-refs']),
    host: host && forkHost(host),
  };
}

/** `network` is only for the base's own code, since the fork's gets none. A list without `setup` stays as narrow as it is. */
function forkSettings(settings: Settings): Settings {
  const { network } = settings;
  return {
    ...settings,
    network: Array.isArray(network) && !network.includes(SETUP_HOSTS) ? network : [SETUP_HOSTS],
    'job-services': [],
    env: [],
    'setup-env': [],
    mcp: undefined,
    engine: 'builtin',
    'sign-commits': false,
  };
}

/** No model looks anything up with the token. There is no branch to have rules, and signing would push the fork's commits. */
function forkHost(host: Host): Host {
  const replaced: Partial<Host> = { readReference: undefined, checkRules: undefined, signer: async () => undefined };
  return new Proxy(host, {
    get: (_, name: keyof Host) => (name in replaced ? replaced[name] : host[name]?.bind(host)),
  });
}

class ReadOnlyMemory extends RepositoryMemory {
  override async update(): Promise<boolean> {
    return false;
  }
}
