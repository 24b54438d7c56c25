import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import type { CheckoutNetwork } from '../network/checkout-network.ts';
import type { Processes } from './processes.ts';
import { type DeadService, Service, type StartTimeouts } from './service.ts';

const AT_FIRST: StartTimeouts = { idleMs: 10_000, totalMs: 120_000 };
/** For a command that has shown that it opens no port. */
const WITHOUT_A_PORT: StartTimeouts = { idleMs: 500, totalMs: 5000 };
/** Linux keeps a closed port for a minute from a server that does not ask to reuse it. */
const PORT_HELD_MS = 65_000;

/** What the services of all checkouts of a run have in common. */
export class ServiceCoordinator {
  readonly withoutPort = new Set<string>();
  /** When each command was last stopped while it ran. */
  readonly stoppedAt = new Map<string, number>();
  readonly #queue = new PQueue({ concurrency: 1 });
  #user: Services | undefined;

  /**
   * The host's network has each port once, so only the checkout whose command is running has its services there.
   * The clean room therefore never reaches the worker's.
   */
  withHostNetwork<T>(services: Services, work: () => Promise<T>): Promise<T> {
    if (!this.#user && !services.areDefined) return work();
    return this.#queue.add(async () => {
      if (this.#user !== services) await this.#user?.leaveHostNetwork();
      this.#user = services;
      return work();
    });
  }
}

/** Keeps the recipe's services running in one checkout, on the network that the next command has. */
export class Services {
  readonly #processes: Processes;
  readonly #network: CheckoutNetwork;
  readonly #coordinator: ServiceCoordinator;
  readonly #changes = new PQueue({ concurrency: 1 });
  #commands: readonly string[] = [];
  #running: (Service | undefined)[] = [];
  #isOnHost = false;

  constructor(processes: Processes, network: CheckoutNetwork, coordinator: ServiceCoordinator) {
    this.#processes = processes;
    this.#network = network;
    this.#coordinator = coordinator;
  }

  get areDefined(): boolean {
    return this.#commands.length > 0;
  }

  /** The services start before the next command, in this order. */
  async define(commands: readonly string[]): Promise<void> {
    this.#commands = commands;
    await this.stop();
  }

  /** Does `work` while the services run, and says which of them have ended. Those start again next time. */
  runBeside<T>(
    { network, signal }: { network?: boolean; signal?: AbortSignal },
    work: () => Promise<T>,
  ): Promise<{ result: T; deadServices: DeadService[] }> {
    const isOnHost = this.#network.usesHost(network);
    const run = async (): Promise<{ result: T; deadServices: DeadService[] }> => {
      await this.#changes.add(() => this.#start(isOnHost, signal));
      return { result: await work(), deadServices: await this.#changes.add(() => this.#removeDead()) };
    };
    return isOnHost ? this.#coordinator.withHostNetwork(this, run) : run();
  }

  /** The next command starts the services again, on the files as they are then. */
  stop(): Promise<void> {
    return this.#changes.add(() => this.#stop());
  }

  async leaveHostNetwork(): Promise<void> {
    if (this.#isOnHost) await this.stop();
  }

  async #start(isOnHost: boolean, signal: AbortSignal | undefined): Promise<void> {
    if (isOnHost !== this.#isOnHost) await this.#stop();
    this.#isOnHost = isOnHost;
    for (const [index, command] of this.#commands.entries()) {
      // The checkout may be closed while an earlier service comes up.
      while (!this.#running[index] && this.areDefined) await this.#tryToStart(index, command, signal);
    }
  }

  /** Leaves the service's place empty only if another try is due. */
  async #tryToStart(index: number, command: string, signal: AbortSignal | undefined): Promise<void> {
    const { withoutPort, stoppedAt } = this.#coordinator;
    const service = await Service.start(this.#processes, command, this.#isOnHost);
    this.#running[index] = service;
    const isReady = await service.waitUntilReady(withoutPort.has(command) ? WITHOUT_A_PORT : AT_FIRST, signal);
    if (isReady) withoutPort.delete(command);
    else withoutPort.add(command);

    const { output = '' } = (await service.stopIfFailed()) ?? {};
    if (!/address already in use/i.test(output)) return;
    const isFreed = this.#network.gateway?.giveUpPorts(`${command}\n${output}`);
    const mayBeHeld = performance.now() - (stoppedAt.get(command) ?? -Infinity) < PORT_HELD_MS;
    if (!isFreed && !mayBeHeld) return;
    this.#running[index] = undefined;
    if (!isFreed) await sleep(1000);
    signal?.throwIfAborted();
  }

  async #removeDead(): Promise<DeadService[]> {
    const dead: DeadService[] = [];
    for (const [index, service] of this.#running.entries()) {
      const failure = await service?.stopIfFailed();
      if (!failure) continue;
      dead.push(failure);
      this.#running[index] = undefined;
    }
    return dead;
  }

  async #stop(): Promise<void> {
    for (const service of this.#running.splice(0).reverse()) {
      if (!service) continue;
      await service.process.stop();
      this.#coordinator.stoppedAt.set(service.command, performance.now());
    }
  }
}
