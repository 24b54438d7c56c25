import type { Environment } from '../../environment/variables.ts';
import { writeAddress } from '../../net/hosts.ts';
import type { AllowList } from './allow-list.ts';
import { listenInside, type PrivateNetwork } from './private.ts';
import { NameProxy } from './proxy.ts';
import { Upstream } from './upstream.ts';

/** On each checkout's own loopback. It is below the ports that Linux hands out, and no common server's. */
export const PROXY_PORT = 18_118;
const MOST_NAMED = 10;

/** A checkout's only way out, where `network` lists hosts. */
export class Gateway {
  /** Trusted code is running, and the hosts that it reaches are allowed from now on. */
  isLearning = false;
  readonly #list: AllowList;
  readonly #path: string | undefined;
  readonly #proxy: NameProxy;
  readonly #refused = new Set<string>();
  readonly #listeners = new Set<Disposable>();
  #network: Promise<PrivateNetwork> | undefined;
  readonly #open: () => Promise<PrivateNetwork>;

  constructor(list: AllowList, host: Environment, open: () => Promise<PrivateNetwork>) {
    this.#list = list;
    this.#path = host.PATH;
    this.#open = open;
    this.#proxy = new NameProxy((address) => {
      const isAllowed = list.admits(address, this.isLearning);
      if (!isAllowed && this.#refused.size < MOST_NAMED) this.#refused.add(writeAddress(address));
      return isAllowed;
    }, new Upstream(host));
  }

  network(): Promise<PrivateNetwork> {
    this.#network ??= this.#open().then(async (network) => {
      this.#listeners.add(await listenInside(network, PROXY_PORT, this.#path, (client) => this.#proxy.accept(client)));
      for (const port of this.#list.forwardedPorts) this.#listeners.add(await this.#forward(network, port));
      return network;
    });
    return this.#network;
  }

  /** Offers one of the runner's ports on the checkout's loopback. */
  async forward(port: number): Promise<Disposable> {
    return this.#forward(await this.network(), port);
  }

  /** The hosts that were refused since this was last asked. */
  takeRefused(): string[] {
    const refused = [...this.#refused];
    this.#refused.clear();
    return refused;
  }

  async close(): Promise<void> {
    const network = await this.#network?.catch(() => undefined);
    for (const listener of this.#listeners) listener[Symbol.dispose]();
    this.#proxy.close();
    network?.close();
  }

  #forward(network: PrivateNetwork, port: number): Promise<Disposable> {
    return listenInside(network, port, this.#path, (client) => void this.#proxy.passTo(port, client));
  }
}
