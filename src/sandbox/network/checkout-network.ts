import type { ProxyAddress } from '../../ecosystems/ecosystem.ts';
import type { Environment } from '../../environment/variables.ts';
import { Halt } from '../../lib/errors/errors.ts';
import { type Address, writeAddress, type Zone } from '../../lib/net/hosts.ts';
import type { Sandbox } from '../sandbox.ts';
import type { AllowList } from './allow-list.ts';
import { listenInside, type Network, type PrivateNetwork } from './private.ts';
import { NameProxy } from './proxy.ts';
import { Upstream } from './upstream.ts';

/** On each checkout's own loopback. The port is below those that Linux hands out, and is no common server's. */
export const PROXY_PORT = 18_118;
const MOST_NAMED = 10;

export function proxyAddress({ ownNames }: AllowList): ProxyAddress {
  return { url: `http://127.0.0.1:${PROXY_PORT}`, host: '127.0.0.1', port: PROXY_PORT, direct: ownNames };
}

export interface NetworkRules {
  sandbox: Sandbox;
  host: Environment;
  /** Whether a command that does not say otherwise has the host's network. */
  network: boolean;
  /** With a list, the proxy is the only way out, whatever a command asks for. */
  allowList?: AllowList;
  /** Checkouts may hold a fork's code, so the list is open only to commands that are known to run none of it. */
  isForFork?: boolean;
}

/**
 * The network that a checkout's commands and processes share. It is the checkout's own, with its own ports, unless a
 * command has to reach all that the host can: the sandbox has no router that could give it both.
 */
export class CheckoutNetwork {
  /** Trusted code is running, and the hosts that it reaches are allowed from now on. */
  isLearning = false;
  /** The command that is running is Goalkeeper's own or the trusted commit's. */
  runsTrustedCode = false;
  /** How often a command has asked the proxy for a host. */
  requests = 0;
  readonly allowList: AllowList | undefined;
  readonly #rules: NetworkRules;
  readonly #proxy: NameProxy | undefined;
  readonly #refused = new Set<string>();
  /** By port. A port that could not be had, or that was given up, has no listener. */
  readonly #listeners = new Map<number, Disposable | undefined>();
  #own: Promise<PrivateNetwork> | undefined;
  #listening: Promise<void> = Promise.resolve();

  constructor(rules: NetworkRules) {
    const { allowList, host, sandbox } = rules;
    this.allowList = allowList;
    this.#rules = rules;
    if (!allowList || !sandbox.isolates) return;
    const admits = (address: Address, zone: Zone): boolean => {
      this.requests++;
      const isAllowed = !this.isClosed && allowList.admits(address, zone, this.isLearning);
      if (!isAllowed && this.#refused.size < MOST_NAMED) this.#refused.add(writeAddress(address));
      return isAllowed;
    };
    const upstream = new Upstream(host, { proxyOf: (address) => allowList.proxyOf(address) });
    const lineAllowing = (hosts: string[]): string | undefined =>
      this.isClosed ? undefined : allowList.lineAllowing(hosts);
    this.#proxy = new NameProxy({ admits, lineAllowing }, upstream);
  }

  /** No host and no port of the runner can be reached now, whatever the list says. */
  get isClosed(): boolean {
    return this.#rules.isForFork === true && !this.runsTrustedCode;
  }

  usesHost(wantsHost = this.#rules.network): boolean {
    return !this.#proxy && (wantsHost || !this.#rules.sandbox.isolates);
  }

  /** Where hosts are listed, the network has the proxy and all ports of the runner that are allowed by now. */
  async forProcess(wantsHost?: boolean): Promise<Network> {
    const { sandbox, allowList } = this.#rules;
    if (!sandbox.openNetwork || this.usesHost(wantsHost)) return 'host';
    this.#own ??= sandbox.openNetwork();
    if (allowList) await this.#listen([PROXY_PORT, ...allowList.forwardedPorts]);
    return this.#own;
  }

  /** While there is nothing to reach, an empty network does as well as the shared one, and costs no process. */
  async forCommand(wantsHost?: boolean): Promise<Network> {
    return this.#proxy || this.#own || this.usesHost(wantsHost) ? await this.forProcess(wantsHost) : 'none';
  }

  /** Offers one of the runner's ports on the checkout's loopback, where hosts are listed. */
  async forward(port: number): Promise<Disposable | undefined> {
    if (!this.#proxy) return undefined;
    await this.forProcess();
    await this.#listen([port]);
    const end = (): void => {
      this.#listeners.get(port)?.[Symbol.dispose]();
      this.#listeners.delete(port);
    };
    return { [Symbol.dispose]: end };
  }

  /** A command that the settings name may download its own program, as `npx` does. */
  allowRegistriesOf(command: string): void {
    this.allowList?.allowRegistries(({ environment }) => Boolean(environment?.registries?.launchers?.test(command)));
  }

  /** Leaves the forwarded ports that `text` names to a service of the checkout. Returns whether there were any. */
  giveUpPorts(text: string): boolean {
    const numbers = new Set(text.match(/(?<![\d.])\d+/g)?.map(Number));
    const forwarded = this.allowList?.forwardedPorts ?? [];
    const wanted = forwarded.filter((port) => numbers.has(port) && this.#listeners.get(port));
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
    this.#proxy?.close();
    (await this.#own?.catch(() => undefined))?.close();
  }

  #listen(wanted: readonly number[]): Promise<void> {
    return (this.#listening = this.#listening.then(async () => {
      const network = await this.#own;
      const ports = [...new Set(wanted)].filter((port) => !this.#listeners.has(port));
      if (!network || ports.length === 0) return;
      const { listeners, output } = await listenInside(network, ports, this.#rules.host.PATH, (port, client) => {
        if (port === PROXY_PORT) this.#proxy?.accept(client);
        else if (this.isClosed) client.destroy();
        else void this.#proxy?.passTo(port, client);
      });
      for (const port of ports) this.#listeners.set(port, listeners.get(port));
      const advice = "The sandbox's network needs `nsenter`, from util-linux. Install it, or set `network: on`.";
      if (!this.#listeners.get(PROXY_PORT)) throw new Halt('sandbox_unavailable', advice, output);
    }));
  }
}
