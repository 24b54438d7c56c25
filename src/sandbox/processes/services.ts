import { setTimeout as sleep } from 'node:timers/promises';
import PQueue from 'p-queue';
import { clip, clipMiddle } from '../../lib/text/clip.ts';
import type { CheckoutNetwork } from '../network/checkout-network.ts';
import { DATABASE_IS_READY, onlyStartsDatabase, startsDatabase } from './database-servers.ts';
import type { Limit } from './limits.ts';
import { isListening } from './proc-files.ts';
import { type BackgroundProcess, isPlumbing, type Processes } from './processes.ts';

const AT_FIRST: StartTimeouts = { idleMs: 10_000, totalMs: 120_000 };
/** For a command that has shown that it opens no port. */
const WITHOUT_A_PORT: StartTimeouts = { idleMs: 500, totalMs: 5000 };
const FOR_A_DATABASE: StartTimeouts = { idleMs: 120_000, totalMs: 120_000 };
/** Linux keeps a closed port for a minute from a server that does not ask to reuse it. */
const PORT_HELD_MS = 65_000;
const POLL_MS = 50;
/** A server may open its port a moment before it can answer, or fail just after. */
const SETTLE_MS = 200;
const KILLED = 137;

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

/** How long to wait for a service that opens no port: while it does nothing, and in all. */
interface StartTimeouts {
  idleMs: number;
  totalMs: number;
}

export interface DeadService {
  command: string;
  exitCode: number;
  stoppedBy?: Limit;
  output: string;
}

export function describeDeadService({ command, exitCode, output }: DeadService): string {
  return `[The service \`${clipMiddle(command, 200)}\` ended with exit code ${exitCode}]\n${clipMiddle(output, 2000)}`.trim();
}

/** One line on why a service ended. A stack trace or a runtime's version often follows the error itself. */
export function lastErrorOf({ exitCode, output }: DeadService): string {
  const lines = output.match(/\S.*/g) ?? [];
  const error = lines.findLast((line) => /(?:error|exception|fatal|panic):/i.test(line));
  return clip(error ?? lines.at(-1) ?? `exit code ${exitCode}`, 200);
}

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
    return dead;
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

/** One running service of the recipe. */
class Service {
  readonly command: string;
  readonly process: BackgroundProcess;
  readonly startedAt: number;
  readyAt: number | undefined;
  #exitCode: number | undefined;

  constructor(command: string, process: BackgroundProcess, startedAt: number) {
    this.startedAt = startedAt;
    this.command = command;
    this.process = process;
    process.stdout?.once('data', (code: Buffer) => (this.#exitCode = Number(String(code))));
    void process.exited.then(({ exitCode }) => (this.#exitCode ||= exitCode || KILLED));
  }

  /** The command has ended with success, and left nothing running in its process group. */
  get hasFinished(): boolean {
    return this.#exitCode === 0 && this.process.listMembers().every(isPlumbing);
  }

  /** Waits until the service listens or ends. Returns false if it did neither. */
  async waitUntilReady({ idleMs, totalMs }: StartTimeouts, signal?: AbortSignal): Promise<boolean> {
    const started = performance.now();
    let last = { activity: -1, at: started };
    for (let now = started; now - last.at < idleMs && now - started < totalMs; now = performance.now()) {
      await sleep(POLL_MS);
      signal?.throwIfAborted();
      if (this.#exitCode) return true;
      if (this.hasFinished) return sleep(SETTLE_MS, true);
      if (startsDatabase(this.command)) {
        if (DATABASE_IS_READY.test(this.process.log)) return true;
        continue;
      }
      const members = this.process.listMembers();
      if (members.some(isListening)) return sleep(SETTLE_MS, true);
      const activity = members.reduce((sum, { ticks }) => sum + ticks, this.process.output.bytesRead);
      if (activity !== last.activity) last = { activity, at: performance.now() };
    }
    return false;
  }

  /** Stops what is left of a service that has failed. One that ends with success has done its job, such as loading data. */
  async stopIfFailed(): Promise<DeadService | undefined> {
    const exitCode = this.#exitCode;
    if (!exitCode) return undefined;
    await this.process.stop();
    const { stoppedBy } = await this.process.exited;
    return { command: this.command, exitCode, stoppedBy, output: this.process.log };
  }
}
