import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Server, Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import { Halt } from '../../errors/errors.ts';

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
  if (!pid)
    throw new Halt('sandbox_unavailable', `The sandbox cannot have a network of its own: ${(await holder).stderr}`);
  return {
    enter: ['nsenter', '--target', String(pid).trim(), '--user', '--net', '--preserve-credentials', '--'],
    close: () => holder.stdin.end(),
  };
}

const LISTEN = `const server = require('node:net').createServer().listen(+process.argv[1], '127.0.0.1', () => process.send('', server));
process.on('disconnect', () => process.exit());`;

/**
 * A socket stays in the network where it was made. A process makes one there, hands it over and ends, so this process
 * answers on the checkout's loopback with nothing inside that a command could see or stop.
 */
export async function listenInside(
  { enter }: PrivateNetwork,
  port: number,
  path: string | undefined,
  accept: (client: Socket) => void,
): Promise<Disposable> {
  const [program, ...args] = [...enter, process.execPath, '-e', LISTEN, `${port}`];
  const helper = spawn(program, args, { env: { PATH: path }, stdio: ['ignore', 'ignore', 'pipe', 'ipc'] });
  const ended = once(helper, 'exit').catch(() => []);
  const words = helper.stderr ? text(helper.stderr).catch(() => '') : '';
  const [, server] = (await Promise.race([once(helper, 'message').catch(() => []), ended])) as [unknown, Server?];
  if (!server)
    throw new Halt(
      'sandbox_unavailable',
      `The sandbox's network cannot offer port ${port}. It needs \`nsenter\`, and a port above 1023.`,
      await words,
    );
  server.on('connection', accept).on('error', () => {});
  helper.disconnect();
  await ended;
  return { [Symbol.dispose]: () => void server.close() };
}
