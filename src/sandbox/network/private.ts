import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Server, Socket } from 'node:net';
import { text } from 'node:stream/consumers';
import { execa } from 'execa';
import { Halt } from '../../lib/errors/errors.ts';

/** A loopback and nothing else, which a checkout's processes and commands share. */
export interface PrivateNetwork {
  /** The start of a command line that runs the rest in this network. */
  enter: readonly string[];
  close: () => void;
}

export type Network = 'host' | 'none' | PrivateNetwork;

/** The holder lets anyone inside the network listen on a port such as 80. */
const HOLD = 'echo 0 2>&- > /proc/sys/net/ipv4/ip_unprivileged_port_start; echo $$; read -r _';

/**
 * Bubblewrap cannot join a network, so an idle process holds one and each sandbox is built inside it. That process
 * runs none of the repository's code, no sandbox can see it, and it ends when its input closes.
 */
export async function openPrivateNetwork(bubblewrap: string, path: string | undefined): Promise<PrivateNetwork> {
  const namespaces = ['--unshare-user', '--unshare-net', '--die-with-parent', '--ro-bind', '/', '/'];
  const configurable = ['--bind', '/proc', '/proc', '--cap-add', 'CAP_NET_ADMIN'];
  const holder = execa(bubblewrap, [...namespaces, ...configurable, '/bin/sh', '-c', HOLD], {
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

const LISTEN = `process.on('disconnect', () => process.exit());
for (const port of process.argv.slice(1).map(Number)) {
  const server = require('node:net').createServer().on('error', () => process.send(port));
  server.listen(port, () => process.send(port, server));
}`;

/**
 * A socket stays in the network where it was made. A process makes one there for each port, hands them over and ends,
 * so this process answers on the checkout's loopback with nothing inside that a command could see or stop. A port
 * that is taken gets no listener.
 */
export async function listenInside(
  { enter }: PrivateNetwork,
  ports: readonly number[],
  path: string | undefined,
  accept: (port: number, client: Socket) => void,
): Promise<{ listeners: Map<number, Disposable>; output: string }> {
  const [program = '', ...args] = [...enter, process.execPath, '-e', LISTEN, ...ports.map(String)];
  const helper = spawn(program, args, { env: { PATH: path }, stdio: ['ignore', 'ignore', 'pipe', 'ipc'] });
  const output = helper.stderr ? text(helper.stderr).catch(() => '') : '';
  const listeners = new Map<number, Disposable>();
  let answers = 0;
  helper.on('message', (port: number, handle) => {
    const server = handle as Server | undefined;
    server?.on('connection', (client) => accept(port, client)).on('error', () => {});
    if (server) listeners.set(port, { [Symbol.dispose]: () => void server.close() });
    if (++answers === ports.length) helper.disconnect();
  });
  await once(helper, 'exit').catch(() => {});
  return { listeners, output: await output };
}
