import { aborted } from 'node:util';

/** Runs work one piece at a time, in order. A failure does not stop the pieces behind it. */
export class Queue {
  #tail: Promise<unknown> = Promise.resolve();

  /** `signal` gives up the wait. It does not stop work that has begun. */
  run<T>(work: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    const before = this.#tail;
    const result = (signal ? Promise.race([before, aborted(signal, before)]) : before).then(() => {
      signal?.throwIfAborted();
      return work();
    });
    this.#tail = Promise.allSettled([before, result]).then(() => {});
    return result;
  }

  idle(): Promise<unknown> {
    return this.#tail;
  }
}
