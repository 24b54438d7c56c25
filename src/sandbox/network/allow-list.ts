import { isIP } from 'node:net';
import type { Ecosystem } from '../../ecosystems/ecosystem.ts';
import type { Registries } from '../../environment/registries.ts';
import type { Environment } from '../../environment/variables.ts';
import {
  type Address,
  LOOPBACK,
  matches,
  networkLine,
  readAddress,
  SETUP_HOSTS,
  writeAddress,
  type Zone,
  zoneOf,
} from '../../lib/net/hosts.ts';

/** The lists of hosts are bounded, since a command can make up names without end. */
const MOST_NOTED = 100;
/** Other names by which tests call a server of their own. */
const OWN_SERVERS = ['0.0.0.0', '.localhost'];

export interface RefusalWatch extends Disposable {
  hosts: Set<string>;
}

/** The hosts that a run's commands may reach, and what they have asked for. */
export class AllowList {
  /** The list takes in the package registries, and what the recipe reaches on the trusted commit. */
  readonly followsSetup: boolean;
  readonly used = new Set<string>();
  readonly refused = new Set<string>();
  /** A host that was reached on a private address is marked as such. */
  readonly learnt = new Set<string>();
  /** The commits whose recipe has run to teach its hosts. */
  readonly learntFrom = new Set<string>();
  onRefusal: (address: string) => void = () => {};
  readonly #listed: readonly string[];
  readonly #stated: Address[];
  /** Registries, submodules' servers and service containers. */
  readonly #sources: Address[] = [];
  readonly #watches = new Set<RefusalWatch>();
  #registries: readonly Registries[] = [];

  constructor(hosts: readonly string[], followsSetup: boolean) {
    this.#listed = followsSetup ? [SETUP_HOSTS, ...hosts] : hosts;
    this.#stated = hosts.flatMap((host) => readAddress(host) ?? []);
    this.followsSetup = followsSetup;
  }

  /** The runner's own ports that are allowed. Commands find them on their loopback. */
  get forwardedPorts(): number[] {
    const all = [...this.#stated, ...this.#sources];
    return [...new Set(all.flatMap(({ host, port }) => (LOOPBACK.includes(host) && port) || []))];
  }

  /** The names that mean a checkout's own loopback. One that is listed whole means the runner's. */
  get ownNames(): string[] {
    const isListed = (name: string): boolean => this.#stated.some(({ host, port }) => host === name && !port);
    return [...LOOPBACK, ...OWN_SERVERS].filter((name) => !isListed(name));
  }

  /** Allows what `network: setup` stands for without its being reached first. */
  allowSources(addresses: readonly Address[]): void {
    if (this.followsSetup) this.#sources.push(...addresses);
  }

  /** A mirror that has only a private address cannot be learnt, so it is allowed whichever ecosystem it serves. */
  knowRegistries(registries: readonly Registries[]): void {
    this.#registries = registries;
    this.allowSources(registries.flatMap(({ addresses }) => addresses).filter(({ host }) => zoneOf(host) !== 'public'));
  }

  allowRegistries(isUsed: (ecosystem: Ecosystem) => boolean): void {
    this.allowSources(this.#registries.flatMap(({ ecosystem, addresses }) => (isUsed(ecosystem) ? addresses : [])));
  }

  /** A separate list, of the listed hosts and, under `network: setup`, one ecosystem's registries. */
  withRegistriesOf(ecosystem: string): AllowList {
    const list = new AllowList(this.#listed.slice(this.followsSetup ? 1 : 0), this.followsSetup);
    list.#registries = this.#registries;
    list.allowRegistries(({ name }) => name === ecosystem);
    return list;
  }

  /** The proxy that the machine's own settings give the package manager of this registry. */
  proxyOf(address: Address): Environment | undefined {
    const serves = ({ addresses }: Registries): boolean => addresses.some((known) => matches(known, address));
    return this.#registries.find((registries) => registries.proxy.all_proxy && serves(registries))?.proxy;
  }

  /** Whether the host may be reached. The decision is noted. `zone` is where the host's name has turned out to lead. */
  admits(address: Address, zone: Zone = zoneOf(address.host), isLearning = false): boolean {
    const written = writeAddress(address);
    const entry = zone === 'public' ? written : `${written} (${zone})`;
    const isLearnable = zone === 'public' || (zone === 'private' && !isIP(address.host));
    if (isLearning && isLearnable && this.followsSetup) this.learnt.add(entry);
    // Whoever asks chooses the name below a wildcard, so that never leads to the runner itself.
    const covers = (pattern: Address): boolean =>
      matches(pattern, address) && (zone !== 'local' || pattern.host === address.host);
    const isAllowed = (isLearnable && this.learnt.has(entry)) || [...this.#stated, ...this.#sources].some(covers);
    if (!isAllowed) this.#refuse(written);
    else if (this.used.size < MOST_NOTED) this.used.add(written);
    return isAllowed;
  }

  /** Gathers the hosts that are refused from now on. Those that the watch still holds when it ends are reported. */
  watchRefusals(): RefusalWatch {
    const watch: RefusalWatch = {
      hosts: new Set(),
      [Symbol.dispose]: () => {
        this.#watches.delete(watch);
        for (const host of watch.hosts) this.#refuse(host);
      },
    };
    this.#watches.add(watch);
    return watch;
  }

  /** The line of `goal.yml` that allows these hosts besides all that it lists now. */
  lineAllowing(hosts: Iterable<string>): string {
    return networkLine([...this.#listed, ...hosts]);
  }

  #refuse(host: string): void {
    this.used.delete(host);
    const noted = [...this.#watches].at(-1)?.hosts ?? this.refused;
    if (noted.size >= MOST_NOTED) return;
    noted.add(host);
    if (noted === this.refused) this.onRefusal(host);
  }
}
