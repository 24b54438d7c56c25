import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { quote } from '../../lib/text/shell.ts';
import type { CheckoutNetwork } from '../network/checkout-network.ts';
import type { CommandOptions, CommandResult } from '../shell.ts';
import { onlyStartsDatabase, startsDatabase } from './database-servers.ts';
import type { Processes, StartOptions } from './processes.ts';
import { type DeadService, Service, type StartTimeouts } from './service.ts';

const AT_FIRST: StartTimeouts = { idleMs: 10_000, totalMs: 120_000 };
/** For a command that has shown that it opens no port. */
const WITHOUT_A_PORT: StartTimeouts = { idleMs: 500, totalMs: 5000 };
const FOR_A_DATABASE: StartTimeouts = { idleMs: 120_000, totalMs: 120_000 };
const IDLE_IN_BACKGROUND_MS = 3000;
/** Linux keeps a closed port for a minute from a server that does not ask to reuse it. */
const PORT_HELD_MS = 65_000;

/** Runs the service, prints its exit code, and stays, so that what the service left in the background lives on. */
const SUPERVISOR = `
trap : TERM
bash -eo pipefail -c "$1" </dev/null >&2
code=$?
trap '' TERM
echo $code
read -r _`;
/** CI starts a server with `&`, and that server is then the service. */
const AWAIT_BACKGROUND = '\n\nif [ -n "${!:-}" ] && [ -n "$(jobs -p)" ]; then wait "$!"; fi';
/** Deletes the sockets and pid files that were made between two times. */
const REMOVE_STALE = String.raw`find . "$HOME" "$TMPDIR" -xdev -maxdepth 6 \( -name node_modules -o -name .git \) -prune -o \
  \( -type s -o -type f -name '*.pid' \) -newermt "@$1" ! -newermt "@$2" -exec rm -f -- {} +`;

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

/** Keeps a checkout's services running, on the network that the next command has, and its background commands. */
export class Services {
  readonly #processes: Processes;
  readonly #network: CheckoutNetwork;
  readonly #coordinator: ServiceCoordinator;
  readonly #changes = new PQueue({ concurrency: 1 });
  /** The background commands, each with the host's path of its log. */
  readonly #ofTurn = new Map<Service, string>();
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

  /** Adds services after those that are defined, which go on running. */
  add(commands: readonly string[]): void {
    this.#commands = [...this.#commands, ...commands];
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

  /**
   * Starts a background command, in place of an earlier one with the same text. No command can see another's processes,
   * so deleting the log is the way to stop it.
   */
  async startForTurn(
    command: string,
    { inside, folders }: Record<'inside' | 'folders', { temp: string }>,
    { seconds, signal, env }: CommandOptions & Pick<StartOptions, 'env'>,
  ): Promise<CommandResult> {
    for (const earlier of this.#ofTurn.keys()) if (earlier.command === command) await this.#endForTurn(earlier);
    const name = `background-${crypto.randomUUID().slice(0, 8)}.log`;
    const log = join(inside.temp, name);
    // The log has to be there before the command makes it, or it would count as deleted.
    await writeFile(join(folders.temp, name), '', { flag: 'wx' }).catch(() => {});
    // `tee` ignores SIGTERM, so that it copies the last words of a command that fails.
    const logged = `set +eo pipefail; exec > >(trap '' TERM; exec tee ${quote(log)}) 2>&1; ${command}`;
    const argv = ['bash', '-c', SUPERVISOR, 'bash', `${logged}\n\n(exit $?) || exit${AWAIT_BACKGROUND}`];
    const startedAt = Date.now();
    const process = await this.#processes.start(argv, { scope: 'turn', isPiped: true, env });
    const service = new Service(command, process, startedAt);
    this.#ofTurn.set(service, join(folders.temp, name));
    this.#processes.own('turn', () => this.#endForTurn(service));
    await service.waitUntilReady({ idleMs: IDLE_IN_BACKGROUND_MS, totalMs: seconds * 1000, needsPort: true }, signal);
    service.readyAt = Date.now();
    const ending = service.hasFinished ? { exitCode: 0 } : await service.stopIfFailed();
    if (ending) await this.#endForTurn(service);
    const note = `[Running until the turn ends. Its log is ${log}; delete that to stop it, or repeat the command to restart it]`;
    const output = ending ? process.log : `${process.log.trimEnd()}\n${note}`.trimStart();
    return { exitCode: 0, ...ending, output, seconds: (service.readyAt - startedAt) / 1000 };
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
    const argv = ['bash', '-c', SUPERVISOR, 'service', command + AWAIT_BACKGROUND];
    const startedAt = Date.now();
    const process = await this.#processes.start(argv, {
      scope: 'checkout',
      network: this.#isOnHost,
      isPiped: true,
      isOwn: onlyStartsDatabase(command),
    });
    const service = new Service(command, process, startedAt);
    this.#running[index] = service;
    const usualTimeouts = withoutPort.has(command) ? WITHOUT_A_PORT : AT_FIRST;
    const isReady = await service.waitUntilReady(startsDatabase(command) ? FOR_A_DATABASE : usualTimeouts, signal);
    service.readyAt = Date.now();
    if (isReady) withoutPort.delete(command);
    else withoutPort.add(command);

    const { output = '' } = (await service.stopIfFailed()) ?? {};
    if (!/address already in use/i.test(output)) return;
    const isFreed = this.#network.giveUpPorts(`${command}\n${output}`);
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
      if (!service || !failure) continue;
      await this.#removeStaleFiles(service);
      dead.push(failure);
      this.#running[index] = undefined;
    }
    for (const [service, log] of this.#ofTurn) {
      const failure = await service.stopIfFailed();
      if (failure) dead.push(failure);
      if (failure || !existsSync(log)) await this.#endForTurn(service);
    }
    return dead;
  }

  async #endForTurn(service: Service): Promise<void> {
    if (!this.#ofTurn.delete(service)) return;
    const { hasFinished } = service;
    await service.process.stop();
    if (!hasFinished) await this.#removeStaleFiles(service);
  }

  async #stop(): Promise<void> {
    for (const service of this.#running.splice(0).reverse()) {
      if (!service) continue;
      // Without the sandbox, such a service may have left a daemon that still uses its files.
      const { hasFinished } = service;
      await service.process.stop();
      this.#coordinator.stoppedAt.set(service.command, performance.now());
      if (!hasFinished) await this.#removeStaleFiles(service);
    }
  }

  /** A server that finds its own socket or pid file takes itself to be running already. No command ran while it made them. */
  async #removeStaleFiles({ command, startedAt, readyAt = startedAt }: Service): Promise<void> {
    if (startsDatabase(command)) return;
    const argv = ['/bin/sh', '-c', REMOVE_STALE, 'sh', `${startedAt / 1000}`, `${readyAt / 1000}`];
    const removal = await this.#processes.start(argv, { scope: 'checkout', network: this.#isOnHost });
    await removal.exited;
  }
}
