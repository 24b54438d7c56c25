import { type Address, LOOPBACK, matches, readAddress, writeAddress } from '../../net/hosts.ts';

/** A command can make up names without end. */
const MOST_NOTED = 100;

/** The hosts that a run's commands may reach, and what they have asked for. */
export class AllowList {
  /** It takes in what `setup` reaches at the baseline. */
  readonly followsSetup: boolean;
  readonly used = new Set<string>();
  readonly refused = new Set<string>();
  readonly learnt = new Set<string>();
  onRefusal: (address: string) => void = () => {};
  readonly #stated: Address[];

  constructor(hosts: readonly string[], followsSetup: boolean) {
    this.#stated = hosts.flatMap((host) => readAddress(host) ?? []);
    this.followsSetup = followsSetup;
  }

  /** The runner's own ports that the list names. Commands find them on their loopback. */
  get forwardedPorts(): number[] {
    return [...new Set(this.#stated.flatMap(({ host, port }) => (LOOPBACK.includes(host) && port) || []))];
  }

  /** The names that mean a checkout's own loopback. One that is listed whole means the runner's. */
  get ownNames(): string[] {
    return LOOPBACK.filter((name) => !this.#stated.some(({ host, port }) => host === name && port === undefined));
  }

  /** Decides, and notes the decision. */
  admits(address: Address, isLearning = false): boolean {
    const written = writeAddress(address);
    if (isLearning && this.followsSetup) this.learnt.add(written);
    const isAllowed = this.learnt.has(written) || this.#stated.some((pattern) => matches(pattern, address));
    const noted = isAllowed ? this.used : this.refused;
    if (noted.size >= MOST_NOTED) return isAllowed;
    noted.add(written);
    if (!isAllowed) this.onRefusal(written);
    return isAllowed;
  }
}
