import PQueue from 'p-queue';
import { marked } from '../api/marker.ts';
import type { HostContext } from '../context.ts';
import type { CommandEvent } from '../inbound/admit.ts';

/** One answer to a command, which is rewritten as the work goes on. */
export class LiveComment {
  readonly #context: HostContext;
  readonly #request: CommandEvent;
  readonly #writes = new PQueue({ concurrency: 1 });
  readonly #gone: number[] = [];
  #shown: { id: number; body?: string | null } | undefined;

  constructor(context: HostContext, request: CommandEvent) {
    this.#context = context;
    this.#request = request;
  }

  show(body: string): Promise<void> {
    return this.#writes.add(() => this.#write(body));
  }

  async #write(body: string): Promise<void> {
    const { github, poster } = this.#context;
    const { issue, at, key } = this.#request;
    const marker = `${key}/reply`;
    this.#shown ??= await poster.postOnce({ thread: issue.number, since: at, gone: this.#gone }, marker, body);
    const { id, body: before } = this.#shown;
    if (before === marked(marker, body)) return;
    this.#shown = await github.threads.rewrite(id, marked(marker, body));
    if (this.#shown) return;
    this.#gone.push(id);
    await this.#write(body);
  }
}
