import type { Environment } from '../../environment/variables.ts';
import { Halt } from '../../lib/errors/errors.ts';
import { writeAddress } from '../../lib/net/hosts.ts';
import type { AllowList } from './allow-list.ts';
import { listenInside, type PrivateNetwork } from './private.ts';
import { type Judge, NameProxy } from './proxy.ts';
import { Upstream } from './upstream.ts';

/** On each checkout's own loopback. It is below the ports that Linux hands out, and no common server's. */
export const PROXY_PORT = 18_118;
const MOST_NAMED = 10;

/** A checkout's only way out, where `network` lists hosts. */
export class Gateway {
  /** Trusted code is running, and the hosts that it reaches are allowed from now on. */
  isLearning = false;
  /** How often a command has asked the proxy for a host. */
  requests = 0;
  readonly #list: AllowList;
  readonly #path: string | undefined;
  readonly #proxy: NameProxy;
  readonly #network: () => Promise<PrivateNetwork>;
  readonly #refused = new Set<string>();
  /** By port. A port that could not be had, or that was given up, has no listener. */
  readonly #listeners = new Map<number, Disposable | undefined>();
  #listening: Promise<void> = Promise.resolve();

  constructor(list: AllowList, host: Environment, network: () => Promise<PrivateNetwork>) {
    this.#list = list;
    this.#path = host.PATH;
    this.#network = network;
    const admits: Judge['admits'] = (address, zone) => {
      this.requests++;
      const isAllowed = list.admits(address, zone, this.isLearning);
      if (!isAllowed && this.#refused.size < MOST_NAMED) this.#refused.add(writeAddress(address));
      return isAllowed;
    };
    const judge: Judge = { admits, lineAllowing: (address) => list.lineAllowing([writeAddress(address)]) };
    this.#proxy = new NameProxy(judge, new Upstream(host, { proxyOf: (address) => list.proxyOf(address) }));
  }

  /** The checkout's network, with the proxy and all ports of the runner that are allowed by now. */
  async open(): Promise<PrivateNetwork> {
    const network = await this.#network();
    this.#listening = this.#listening.then(() => this.#listen(network, [PROXY_PORT, ...this.#list.forwardedPorts]));
    await this.#listening;
    return network;
  }

  /** Offers one of the runner's ports on the checkout's loopback. */
  async forward(port: number): Promise<Disposable> {
    await this.#listen(await this.open(), [port]);
    const end = (): void => {
      this.#listeners.get(port)?.[Symbol.dispose]();
      this.#listeners.delete(port);
    };
    return { [Symbol.dispose]: end };
  }

  /** Leaves the forwarded ports that `text` names to a service of the checkout. Returns whether there were any. */
  giveUpPorts(text: string): boolean {
    const numbers = new Set(text.match(/(?<![\d.])\d+/g)?.map(Number));
    const wanted = this.#list.forwardedPorts.filter((port) => numbers.has(port) && this.#listeners.get(port));
    for (const port of wanted) {
      this.#listeners.get(port)?.[Symbol.dispose]();
      this.#listeners.set(port, undefined);
    }
    return wanted.length > 0;
  }

  /** The hosts that were refused since this was last asked. */
  takeRefused(): string[] {
    const refused = [...this.#refused];
    this.#refused.clear();
    return refused;
  }

  async close(): Promise<void> {
    await this.#listening.catch(() => {});
    for (const listener of this.#listeners.values()) listener?.[Symbol.dispose]();
    this.#proxy.close();
  }

  async #listen(network: PrivateNetwork, wanted: readonly number[]): Promise<void> {
    const ports = [...new Set(wanted)].filter((port) => !this.#listeners.has(port));
    if (ports.length === 0) return;
    const { listeners, output } = await listenInside(network, ports, this.#path, (port, client) =>
      port === PROXY_PORT ? this.#proxy.accept(client) : void this.#proxy.passTo(port, client),
    );
    for (const port of ports) this.#listeners.set(port, listeners.get(port));
    if (!this.#listeners.get(PROXY_PORT))
      throw new Halt(
        'sandbox_unavailable',
        "The sandbox's network needs `nsenter`, from util-linux. Install it, or set `network: on`.",
        output,
      );
  }
}
