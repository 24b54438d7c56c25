import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { type ClientRequest, request as httpRequest, type IncomingMessage, type RequestOptions } from 'node:http';
import { request as httpsRequest } from 'node:https';
import { connect, type LookupFunction, type Socket } from 'node:net';
import type { Environment } from '../../environment/variables.ts';
import { type Address, addressOf, LOOPBACK, matches, readAddress } from '../../lib/net/hosts.ts';

export interface UpstreamOptions {
  /** Proxy variables for a host that the runner's own give no proxy. */
  proxyOf?: (address: Address) => Environment | undefined;
  resolve?: (host: string) => Promise<LookupAddress[]>;
}

/** How a host is reached: through a proxy, which looks its name up, or directly at one of these addresses. */
export interface Route {
  address: Required<Address>;
  proxy?: URL;
  found: LookupAddress[];
}

/** The way out that the runner itself has: direct, or through a proxy of its own, whose password stays here. */
export class Upstream {
  readonly #host: Environment;
  readonly #options: UpstreamOptions;

  constructor(host: Environment, options: UpstreamOptions = {}) {
    this.#host = host;
    this.#options = options;
  }

  async route(address: Required<Address>, scheme: 'http' | 'https'): Promise<Route> {
    const { proxyOf, resolve = (host) => lookup(host, { all: true }) } = this.#options;
    const proxy = proxyIn(this.#host, address, scheme) ?? proxyIn(proxyOf?.(address) ?? {}, address, scheme);
    return { address, proxy, found: proxy ? [] : await resolve(address.host) };
  }

  async tunnel({ address, proxy, found }: Route, signal: AbortSignal): Promise<Socket> {
    if (!proxy) {
      const socket = connect({ ...address, ...pinnedTo(found), signal, allowHalfOpen: true });
      await once(socket, 'connect');
      return socket;
    }
    const path = `${address.host.includes(':') ? `[${address.host}]` : address.host}:${address.port}`;
    const asked = requestThrough(proxy, { method: 'CONNECT', path, headers: { host: path }, signal }).end();
    const [{ statusCode }, socket, head] = (await once(asked, 'connect')) as [IncomingMessage, Socket, Buffer];
    if (statusCode === 200) {
      socket.unshift(head);
      return socket;
    }
    socket.destroy();
    throw new Error(`The runner's proxy answered ${statusCode}.`);
  }

  request({ address, proxy, found }: Route, url: URL, options: RequestOptions): ClientRequest {
    const path = url.pathname + url.search;
    return proxy
      ? requestThrough(proxy, { ...options, path: url.origin + path })
      : httpRequest({ ...options, ...address, ...pinnedTo(found), path });
  }
}

/** A second lookup could give other addresses than those that were allowed. */
function pinnedTo(found: LookupAddress[]): { lookup: LookupFunction; autoSelectFamily: true } {
  return { lookup: (_host, _options, answer) => setImmediate(answer, null, found), autoSelectFamily: true };
}

function proxyIn(variables: Environment, address: Address, scheme: 'http' | 'https'): URL | undefined {
  const read = (name: string): string | undefined => variables[name] || variables[name.toUpperCase()];
  const exempt = [...LOOPBACK, ...(read('no_proxy') ?? '').split(/[\s,]+/)];
  const covers = (entry: string): boolean => {
    if (entry === '*' || entry === address.host) return true;
    const named = readAddress(entry.replace(/^\*?\./, ''));
    return named !== undefined && [named.host, `*.${named.host}`].some((host) => matches({ ...named, host }, address));
  };
  const proxy = exempt.some(covers) ? undefined : (read(`${scheme}_proxy`) ?? read('all_proxy'));
  return proxy ? new URL(proxy.includes('://') ? proxy : `http://${proxy}`) : undefined;
}

function requestThrough(proxy: URL, options: RequestOptions): ClientRequest {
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
