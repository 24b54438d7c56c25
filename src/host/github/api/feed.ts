import PQueue from 'p-queue';
import { ignoreStatuses } from './client.ts';

export const PAGE = 100;
const MOVE_ON_AFTER = 30;

export type PageRequest<Item> = (query: {
  page: number;
  since?: string;
  headers: Record<string, string>;
}) => Promise<{ data: Item[]; headers: { etag?: string } }>;

/** A list that grows, read again and again with conditional requests, which cost no quota while nothing changes. */
export class Feed<Item extends { id: number; updated_at?: string }> {
  readonly #request: PageRequest<Item>;
  readonly #items = new Map<number, Item>();
  #pages: { etag?: string; size: number }[] = [];
  #since: string | undefined;
  #readAt = 0;
  readonly #reads = new PQueue({ concurrency: 1 });

  constructor(request: PageRequest<Item>, since?: string) {
    this.#request = request;
    this.#since = since;
  }

  /** Returns the last read's items, unless that read is `ms` old at `now`. For lists that seldom change. */
  async readUnlessNewerThan(ms: number, now: number): Promise<Item[]> {
    if (now - this.#readAt < ms) return [...this.#items.values()];
    const items = await this.read();
    this.#readAt = now;
    return items;
  }

  read(): Promise<Item[]> {
    return this.#reads.add(() => this.#readPages());
  }

  async #readPages(): Promise<Item[]> {
    let total = 0;
    for (let index = 0; index === 0 || this.#pages[index - 1]?.size === PAGE; index++) {
      const etag = this.#pages[index]?.etag;
      const response = await ignoreStatuses(
        [304],
        this.#request({ page: index + 1, since: this.#since, headers: etag ? { 'if-none-match': etag } : {} }),
      );
      if (response) this.#pages[index] = { etag: response.headers.etag, size: response.data.length };
      for (const item of response?.data ?? []) this.#items.set(item.id, item);
      total += this.#pages[index]?.size ?? 0;
    }
    const known = [...this.#items.values()];
    if (this.#since && total > MOVE_ON_AFTER) {
      const latest = Math.max(...known.map(({ updated_at = '' }) => Date.parse(updated_at)));
      const since = justBefore(latest, 60);
      if (since > this.#since) {
        this.#since = since;
        this.#pages = [];
      }
    }
    return known;
  }
}

export function justBefore(time: number, seconds = 1): string {
  return new Date(time - seconds * 1000).toISOString().replace(/\.\d+Z$/, 'Z');
}
