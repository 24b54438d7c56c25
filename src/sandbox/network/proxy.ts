import { setMaxListeners } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { addAbortSignal, type Duplex, pipeline } from 'node:stream';
import { messageOf } from '../../lib/errors/errors.ts';
import { type Address, addressOf, readAddress, writeAddress, type Zone, zoneOf } from '../../lib/net/hosts.ts';
import { requireServerName } from '../../lib/net/server-name.ts';
import type { Route, Upstream } from './upstream.ts';

const HOP_BY_HOP = /^(?:proxy-|connection$|keep-alive$|te$|upgrade$)/;
const REFUSAL = "Goalkeeper's `network` setting does not allow this host.\n";

/** The part of an `AllowList` that the proxy asks. */
interface HostPolicy {
  admits: (address: Address, zone: Zone) => boolean;
  /** Nothing, if no setting would allow them. */
  lineAllowing: (hosts: string[]) => string | undefined;
}

/** An HTTP proxy that decides by name. It looks no name up before it has allowed it, and decrypts nothing. */
export class NameProxy {
  readonly #policy: HostPolicy;
  readonly #upstream: Upstream;
  readonly #closed = new AbortController();
  readonly #server = createServer({ requestTimeout: 0 });

  constructor(policy: HostPolicy, upstream: Upstream) {
    this.#policy = policy;
    this.#upstream = upstream;
    setMaxListeners(0, this.#closed.signal);
    this.#server.on('request', (request, response) => void this.#forward(request, response));
    this.#server.on('connect', (request, client, head) => void this.#tunnel(request, client, head));
  }

  accept(client: Socket): void {
    this.#server.emit('connection', this.#adopt(client));
  }

  /** Joins a connection to one of the runner's own ports. */
  async passTo(port: number, client: Socket): Promise<void> {
    this.#adopt(client);
    try {
      const route = await this.#upstream.route({ host: 'localhost', port }, 'https');
      const server = await this.#upstream.tunnel(route, this.#closed.signal);
      pipeline(client, server, () => {});
      pipeline(server, client, () => {});
    } catch {
      client.destroy();
    }
  }

  close(): void {
    this.#closed.abort();
  }

  #adopt(client: Socket): Socket {
    client.allowHalfOpen = true;
    return addAbortSignal(this.#closed.signal, client).on('error', () => {});
  }

  /** A name that is allowed may still lead to an address that is not. */
  async #routeTo(address: Required<Address>, scheme: 'http' | 'https'): Promise<Route | undefined> {
    if (!this.#policy.admits(address, zoneOf(address.host))) return undefined;
    const route = await this.#upstream.route(address, scheme);
    const zone = zoneOf(...route.found.map((found) => found.address));
    return zone === 'public' || this.#policy.admits(address, zone) ? route : undefined;
  }

  /** Most tools print only the status line, and that is all that an engine's model sees. */
  #reasonFor(address: Address): string {
    const line = this.#policy.lineAllowing([writeAddress(address)])?.replace(/[^ -~]+/g, encodeURIComponent);
    return line ? `Host not allowed without \`${line}\` in .github/goal.yml` : "A fork's code gets no network";
  }

  async #tunnel({ url = '' }: IncomingMessage, client: Duplex, head: Buffer): Promise<void> {
    const answer = (status: string, text: string): unknown =>
      client.end(
        `HTTP/1.1 ${status}\r\ncontent-length: ${Buffer.byteLength(text)}\r\nconnection: close\r\n\r\n${text}`,
      );
    const { host, port } = readAddress(url) ?? {};
    if (!host || !port || host.startsWith('*')) return void answer('400 Bad Request', '');
    try {
      const route = await this.#routeTo({ host, port }, 'https');
      if (!route) return void answer(`403 ${this.#reasonFor({ host, port })}`, REFUSAL);
      const server = await this.#upstream.tunnel(route, this.#closed.signal);
      client.write('HTTP/1.1 200 Connection established\r\n\r\n');
      const checked = requireServerName(route.address);
      if (head.length > 0) checked.write(head);
      pipeline(client, checked, server, () => {});
      pipeline(server, client, () => {});
    } catch (error) {
      answer('502 Bad Gateway', `${messageOf(error)}\n`);
    }
  }

  async #forward(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const url = URL.parse(request.url ?? '');
    if (url?.protocol !== 'http:' || !readAddress(url.host) || url.host.includes('*'))
      return void response.writeHead(400).end();
    const headersOf = (message: IncomingMessage): Record<string, string | string[] | undefined> =>
      Object.fromEntries(Object.entries(message.headers).filter(([name]) => !HOP_BY_HOP.test(name)));
    // A test may expect a request to fail, and would take a status for an answer.
    const fail = (): unknown => response.destroy();
    try {
      const route = await this.#routeTo(addressOf(url), 'http');
      if (!route) return void response.writeHead(403, this.#reasonFor(addressOf(url))).end(REFUSAL);
      // A server that hosts many names goes by this header, so it has to be the name that was allowed.
      const options = {
        method: request.method,
        headers: { ...headersOf(request), host: url.host },
        signal: this.#closed.signal,
      };
      const sent = this.#upstream.request(route, url, options).on('error', fail);
      sent.on('response', (answer) => {
        response.statusCode = Math.max(200, answer.statusCode ?? 0);
        for (const [name, value = ''] of Object.entries(headersOf(answer))) response.setHeader(name, value);
        pipeline(answer, response, () => {});
      });
      response.on('close', () => response.writableFinished || sent.destroy());
      request.pipe(sent);
    } catch {
      fail();
    }
  }
}
