import { once } from 'node:events';
import { execa } from 'execa';
import { Halt } from '../errors/errors.ts';

/** A loopback and nothing else, which a checkout's services and commands share. */
export interface PrivateNetwork {
  /** The start of a command line that runs the rest in this network. */
  enter: readonly string[];
  close: () => void;
}

export type Network = 'host' | 'none' | PrivateNetwork;

/**
 * Bubblewrap cannot join a network, so an idle process holds one and each sandbox is built inside it. That process
 * runs none of the repository's code, no sandbox can see it, and it ends when its input closes.
 */
export async function openPrivateNetwork(bubblewrap: string, path: string | undefined): Promise<PrivateNetwork> {
  const namespaces = ['--unshare-user', '--unshare-net', '--die-with-parent', '--ro-bind', '/', '/'];
  const holder = execa(bubblewrap, [...namespaces, '/bin/sh', '-c', 'echo $$; read -r _'], {
    env: { PATH: path },
    extendEnv: false,
    reject: false,
  });
  const [pid] = await Promise.race([once(holder.stdout, 'data'), holder.then(() => [])]);
  if (!pid) throw new Halt('sandbox_unavailable', `The services cannot have a network: ${(await holder).stderr}`);
  return {
    enter: ['nsenter', '--target', String(pid).trim(), '--user', '--net', '--preserve-credentials', '--'],
    close: () => holder.stdin.end(),
  };
}
