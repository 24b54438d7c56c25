import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { clipMiddle } from '../../lib/text/clip.ts';
import type { Watched } from '../limits.ts';
import type { Gateway } from '../network/gateway.ts';
import type { Network, PrivateNetwork } from '../network/private.ts';
import type { Launch } from '../shell.ts';
import { type Patience, Service } from './service.ts';

const AT_FIRST: Patience = { idleMs: 10_000, totalMs: 120_000 };
/** For a command that has shown that it opens no port. */
const WITHOUT_A_PORT: Patience = { idleMs: 500, totalMs: 5000 };
/** Linux keeps a closed port for a minute from a server that does not ask to reuse it. */
const PORT_HELD_MS = 65_000;

export interface DeadService {
  command: string;
  exitCode: number;
  output: string;
}

export function describeDeadService({ command, exitCode, output }: DeadService): string {
  return `[The service \`${clipMiddle(command, 200)}\` ended with exit code ${exitCode}]\n${clipMiddle(output, 2000)}`.trim();
}

/** What the services of all checkouts of a run have in common. */
export class ServiceHost {
  readonly withoutPort = new Set<string>();
  /** When each command was last stopped while it ran. */
  readonly stoppedAt = new Map<string, number>();
  readonly #turns = new PQueue({ concurrency: 1 });
  #user: Services | undefined;

  /**
   * The host's network has each port once, so only the checkout whose command is running has its services there.
   * That also keeps the clean room from reaching the worker's.
   */
  withHostNetwork<T>(services: Services, work: () => Promise<T>): Promise<T> {
    if (!this.#user && !services.areDefined) return work();
    return this.#turns.add(async () => {
      if (this.#user !== services) await this.#user?.leaveHostNetwork();
      this.#user = services;
      return work();
    });
  }
}

export interface ServiceOptions {
  host: ServiceHost;
  prepare: (argv: readonly string[], network: Network) => Launch;
  /** Absent without a sandbox, where every command has the host's network. */
  openNetwork: (() => Promise<PrivateNetwork>) | undefined;
  /** Where hosts are listed, this is the one network of every command. */
  gateway?: Gateway;
  watched: Watched;
}

/** The services of one checkout. Each command finds them running on the network that it has. */
export class Services {
  readonly #options: ServiceOptions;
  readonly #changes = new PQueue({ concurrency: 1 });
  #commands: readonly string[] = [];
  #running: (Service | undefined)[] = [];
  #network: Network = 'none';
  #privateNetwork: Promise<PrivateNetwork> | undefined;

  constructor(options: ServiceOptions) {
    this.#options = options;
  }

  get areDefined(): boolean {
    return this.#commands.length > 0;
  }

  /** They start before the next command, in this order. */
  async define(commands: readonly string[]): Promise<void> {
    this.#commands = commands;
    await this.stop();
  }

  /** Runs a command's `work` beside the services, and says which of them have ended. Those start again next time. */
  async beside<T>(
    wantsNetwork: boolean,
    signal: AbortSignal | undefined,
    work: (network: Network) => Promise<T>,
  ): Promise<{ result: T; dead: DeadService[] }> {
    const { host, openNetwork, gateway } = this.#options;
    const runOn = async (network: Network): Promise<{ result: T; dead: DeadService[] }> => {
      await this.#changes.add(() => this.#start(network, signal));
      return { result: await work(network), dead: await this.#changes.add(() => this.#removeDead()) };
    };
    if (gateway) return runOn(await gateway.network());
    if (wantsNetwork || !openNetwork) return host.withHostNetwork(this, () => runOn('host'));
    return runOn(this.areDefined ? await (this.#privateNetwork ??= openNetwork()) : 'none');
  }

  /** The next command starts them again, on the files as they are then. */
  stop(): Promise<void> {
    return this.#changes.add(() => this.#stop());
  }

  async leaveHostNetwork(): Promise<void> {
    if (this.#network === 'host') await this.stop();
  }

  async close(): Promise<void> {
    await this.define([]);
    (await this.#privateNetwork?.catch(() => undefined))?.close();
  }

  async #start(network: Network, signal: AbortSignal | undefined): Promise<void> {
    if (network !== this.#network) await this.#stop();
    this.#network = network;
    for (const [index, command] of this.#commands.entries()) {
      // The checkout may be closed while an earlier one comes up.
      while (!this.#running[index] && this.areDefined) await this.#tryToStart(index, command, signal);
    }
  }

  /** Leaves the place empty only if another try is due. */
  async #tryToStart(index: number, command: string, signal: AbortSignal | undefined): Promise<void> {
    const { host, prepare, watched, gateway } = this.#options;
    const service = new Service(command, (argv) => prepare(argv, this.#network), watched);
    this.#running[index] = service;
    const isUp = await service.comeUp(host.withoutPort.has(command) ? WITHOUT_A_PORT : AT_FIRST, signal);
    host.withoutPort[isUp ? 'delete' : 'add'](command);

    const output = service.failure?.output ?? '';
    if (!/address already in use/i.test(output)) return;
    const isFreed = gateway?.giveUpPorts(`${command}\n${output}`);
    const mayBeHeld = performance.now() - (host.stoppedAt.get(command) ?? -Infinity) < PORT_HELD_MS;
    if (!isFreed && !mayBeHeld) return;
    this.#running[index] = undefined;
    await service.stop();
    if (!isFreed) await sleep(1000);
    signal?.throwIfAborted();
  }

  async #removeDead(): Promise<DeadService[]> {
    const dead: DeadService[] = [];
    for (const [index, service] of this.#running.entries()) {
      if (!service?.failure) continue;
      dead.push({ command: service.command, ...service.failure });
      this.#running[index] = undefined;
      await service.stop();
    }
    return dead;
  }

  async #stop(): Promise<void> {
    for (const service of this.#running.splice(0).reverse()) {
      if (!service) continue;
      await service.stop();
      this.#options.host.stoppedAt.set(service.command, performance.now());
    }
  }
}
