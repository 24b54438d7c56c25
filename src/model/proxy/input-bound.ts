import { hash } from 'node:crypto';
import { MESSAGE_TOKENS, TEMPLATE_TOKENS } from '../conversation.ts';
import type { Body } from './routes.ts';

const REMEMBERED = 8;

interface Part {
  key: string;
  tokens: number;
}

/**
 * The most tokens that a request's input can come to. No token is shorter than a byte; and what an earlier request
 * held costs no more than the server counted then.
 */
export class InputBound {
  #counted: { keys: string[]; tokens: number }[] = [];

  of(body: Body): number {
    const parts = partsOf(body);
    const bounds = [{ keys: [], tokens: TEMPLATE_TOKENS }, ...this.#counted].map(({ keys, tokens }) => {
      const unused = Map.groupBy<string, string>(keys, (key) => key);
      return parts.reduce((sum, part) => (unused.get(part.key)?.pop() ? sum : sum + part.tokens), tokens);
    });
    return Math.min(...bounds);
  }

  learn(body: Body, tokens: number): void {
    this.#counted = [...this.#counted.slice(1 - REMEMBERED), { keys: partsOf(body).map(({ key }) => key), tokens }];
  }
}

function partsOf(body: Body): Part[] {
  return Object.values(body)
    .flat()
    .map((part) => JSON.stringify(part ?? '', (key, value: unknown) => (key === 'cache_control' ? undefined : value)))
    .map((text) => ({ key: hash('sha1', text), tokens: Buffer.byteLength(text) + MESSAGE_TOKENS }));
}
