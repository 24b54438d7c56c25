import { once } from 'node:events';
import { type ClientRequest, request as httpRequest, type IncomingMessage, type RequestOptions } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { connect, type Socket } from 'node:net';
import type { Environment } from '../../environment/variables.ts';
import { type Address, addressOf, LOOPBACK, matches, readAddress } from '../../net/hosts.ts';

/** The way out that the runner itself has: direct, or through a proxy of its own, whose password stays here. */
export class Upstream {
  readonly #host: Environment;

  constructor(host: Environment) {
    this.#host = host;
  }

  async tunnel(address: Required<Address>, signal: AbortSignal): Promise<Socket> {
    const proxy = this.#proxyFor(address, 'https');
    if (!proxy) {
      const socket = connect({ ...address, signal, allowHalfOpen: true });
      await once(socket, 'connect');
      return socket;
    }
    const path = `${address.host.includes(':') ? `[${address.host}]` : address.host}:${address.port}`;
    const asked = through(proxy, { method: 'CONNECT', path, headers: { host: path }, signal }).end();
    const [{ statusCode }, socket, head] = (await once(asked, 'connect')) as [IncomingMessage, Socket, Buffer];
    if (statusCode === 200) {
      socket.unshift(head);
      return socket;
    }
    socket.destroy();
    throw new Error(`The runner's proxy answered ${statusCode}.`);
  }

  request(url: URL, options: RequestOptions): ClientRequest {
    const address = addressOf(url);
    const proxy = this.#proxyFor(address, 'http');
    const path = url.pathname + url.search;
    return proxy
      ? through(proxy, { ...options, path: url.origin + path })
      : httpRequest({ ...options, ...address, path });
  }

  #proxyFor(address: Address, scheme: 'http' | 'https'): URL | undefined {
    const read = (name: string): string | undefined => this.#host[name] || this.#host[name.toUpperCase()];
    const exempt = [...LOOPBACK, ...(read('no_proxy') ?? '').split(/[\s,]+/)];
    const isDirect = exempt.some((entry) => {
      const named = readAddress(entry.replace(/^\*?\./, ''));
      return (
        entry === '*' ||
        entry === address.host ||
        (named && (matches(named, address) || matches({ ...named, host: `*.${named.host}` }, address)))
      );
    });
    const proxy = isDirect ? undefined : (read(`${scheme}_proxy`) ?? read('all_proxy'));
    return proxy ? new URL(proxy.includes('://') ? proxy : `http://${proxy}`) : undefined;
  }
}

function through(proxy: URL, options: RequestOptions): ClientRequest {
  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString('base64');
  const headers = {
    ...(options.headers as object),
    ...(proxy.username && { 'proxy-authorization': `Basic ${login}` }),
  };
  const address = addressOf(proxy);
  // The certificate is the proxy's, whichever host the request names.
  return proxy.protocol === 'https:'
    ? httpsRequest({ ...options, ...address, headers, servername: address.host })
    : httpRequest({ ...options, ...address, headers });
}
