import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { hostname } from 'node:os';
import type { Goal, LeaseRecord } from '../../goal/state/goal.ts';
import type { InboxMessage } from '../../goal/state/message.ts';
import type { RunEvent } from '../../goal/state/run-events.ts';
import type { Host, Published } from '../../loop/host.ts';

export interface LocalOptions {
  /** The one order that this command gives. A step gets none. */
  message?: InboxMessage;
  coAuthor: string | undefined;
  emit: (event: RunEvent) => void;
}

/** The host in a terminal: one order comes in, and there is nowhere to publish but the screen. */
export class LocalHost implements Host {
  readonly emit: Host['emit'];
  readonly #options: LocalOptions;

  constructor(options: LocalOptions) {
    this.#options = options;
    this.emit = options.emit;
  }

  async nextMessage({ inbox }: Goal): Promise<InboxMessage | undefined> {
    const { message } = this.#options;
    return message && inbox.handled.includes(message.key) ? undefined : message;
  }

  async publish({ display, thread, outbox }: Goal): Promise<Published> {
    for (const notice of outbox) if (notice.kind === 'answer') this.emit({ type: 'step', text: notice.text });
    return { display, thread, posted: outbox.map(({ key }) => key) };
  }

  async checkPermissions(): Promise<void> {}

  async pullRequest(): Promise<undefined> {}

  async newNameOf(): Promise<undefined> {}

  async hasEnded(lease: LeaseRecord): Promise<boolean> {
    return hasProcessEnded(lease);
  }

  isRelayDue(): boolean {
    return false;
  }

  /** Starts a process for a step. It shares the terminal's Ctrl+C, and has a transcript of its own. */
  async startRun(id: string): Promise<void> {
    const child = spawn(process.execPath, [...process.execArgv, process.argv[1] ?? '', 'step', id], {
      stdio: 'ignore',
    });
    await once(child, 'spawn');
  }

  coAuthor(): string | undefined {
    return this.#options.coAuthor;
  }

  async signer(): Promise<undefined> {}
}

/** A local lease names its machine and its process. One from another machine has to lapse. */
export function hasProcessEnded({ run }: LeaseRecord): boolean {
  const [machine, pid] = run.split(':');
  try {
    if (machine === hostname()) process.kill(Number(pid), 0);
    return false;
  } catch {
    return true;
  }
}
