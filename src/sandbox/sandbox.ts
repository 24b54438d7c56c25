import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Environment } from '../environment/variables.ts';
import { type HostView, hostView, isWithin } from './mounts.ts';
import { type Network, openPrivateNetwork, type PrivateNetwork } from './network/private.ts';
import { hostsMount, ordinaryUser } from './system-files.ts';

/** The folders that a command can be given, and where it finds them inside the sandbox. */
const INSIDE = {
  checkout: '/goal/repo',
  home: '/goal/home',
  temp: '/tmp',
  logs: '/goal/logs',
  shims: '/goal/shims',
  tools: '/goal/tools',
  objects: '/goal/objects',
  repository: '/goal/repository',
};
export type Place = keyof typeof INSIDE;
export type Folders = Record<Place, string>;

interface SandboxAccess {
  folders: Folders;
  writable: readonly Place[];
  readable: readonly Place[];
  network: Network;
}

export interface Sandbox {
  readonly isolates: boolean;
  /** The folders' paths as a command sees them. */
  paths(folders: Folders): Folders;
  /** The command line that runs `argv` in the checkout, with no more than that access. */
  confine(argv: readonly string[], access: SandboxAccess): string[];
  readonly openNetwork?: () => Promise<PrivateNetwork>;
}

/** `sandbox: off`. */
export const noSandbox: Sandbox = { isolates: false, paths: (folders) => folders, confine: (argv) => [...argv] };

/** The cgroup namespace stays the host's. In a new one the mounts under /sys no longer match, and Java's metrics crash. */
const UNSHARED = ['user', 'ipc', 'pid', 'uts', 'net'].map((name) => `--unshare-${name}`);
export const NAMESPACES = [...UNSHARED, '--cap-drop', 'ALL', '--die-with-parent'];

export function bubblewrap(program: string, host: Environment, ownFolder: string, withheld?: string): Sandbox {
  const view = hostView(host, ownFolder, withheld);
  const user = ordinaryUser(ownFolder, INSIDE.home);
  return {
    isolates: true,
    paths: () => INSIDE,
    openNetwork: () => openPrivateNetwork(program, host.PATH),
    confine: (argv, { folders, writable, readable, network }) => [
      ...(typeof network === 'string' ? [] : network.enter),
      program,
      ...NAMESPACES,
      ...(network === 'none' ? [] : ['--share-net']),
      ...['--proc', '/proc', '--dev', '/dev'],
      ...writable.flatMap((place) => ['--bind', folders[place], INSIDE[place]]),
      ...readable.flatMap((place) => ['--ro-bind', folders[place], INSIDE[place]]),
      ...(writable.includes('temp') ? pinMountPoints(view, folders.temp) : []),
      ...view.mounts,
      ...user,
      ...hostsMount(folders.shims),
      ...[...view.covers, '/'].flatMap((path) => ['--remount-ro', path]),
      ...['--chdir', INSIDE.checkout, '--', ...argv],
    ],
  };
}

/**
 * A toolchain under /tmp is mounted inside a folder that commands can write. Its top folder becomes a mount of its own,
 * so that no command can swap it for a link before the next sandbox is built.
 */
function pinMountPoints(view: HostView, temp: string): string[] {
  const tops = view.shown
    .filter((path) => isWithin(path, '/tmp'))
    .flatMap((path) => path.split('/').slice(2, -1).slice(0, 1));
  return [...new Set(tops)].flatMap((top) => {
    mkdirSync(join(temp, top), { recursive: true });
    return ['--tmpfs', join('/tmp', top)];
  });
}
