import { randomUUID } from 'node:crypto';
import type { RunEvent } from '../goal/state/run-events.ts';
import type { Host } from './host.ts';
import type { HostedRuntime } from './run.ts';

type Drive = (runtime: HostedRuntime, request: { id: string }) => Promise<unknown>;

/** Lets a run work on one other goal beside its own, so that no runner is paid only to wait. */
export class NestedRun implements AsyncDisposable {
  readonly #runtime: HostedRuntime;
  readonly #drive: Drive;
  readonly #closed = new AbortController();
  #current: { id: string; done: Promise<void> } | undefined;
  #failure: { error: unknown } | undefined;

  constructor(runtime: HostedRuntime, leaseLost: AbortSignal, drive: Drive) {
    this.#runtime = { ...runtime, cancelled: AbortSignal.any([runtime.cancelled, leaseLost, this.#closed.signal]) };
    this.#drive = drive;
  }

  /** The other goal, while the run works on one. */
  get goalId(): string | undefined {
    return this.#current?.id;
  }

  start(id: string, hostFor: (runtime: HostedRuntime) => Host): void {
    const runtime = this.#runtime;
    // The host shows the outer goal, so the other goal's changes must not reach it.
    const emit = (event: RunEvent): void => (event.type === 'goal' ? undefined : runtime.host.emit(event));
    const holder = { ...runtime.holder, holder: randomUUID() };
    const done = this.#drive({ ...runtime, host: { ...hostFor(runtime), emit }, holder }, { id })
      .catch((error: unknown) => (this.#failure = { error }))
      .then(() => (this.#current = undefined));
    this.#current = { id, done };
  }

  /** Throws, once, what made the last nested run fail. */
  throwIfFailed(): void {
    const failure = this.#failure;
    this.#failure = undefined;
    if (failure) throw failure.error;
  }

  async idle(): Promise<void> {
    await this.#current?.done;
  }

  async [Symbol.asyncDispose](): Promise<void> {
    this.#closed.abort();
    await this.idle();
  }
}
