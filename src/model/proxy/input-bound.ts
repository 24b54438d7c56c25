import { hash } from 'node:crypto';
import { MESSAGE_TOKENS, TEMPLATE_TOKENS } from '../conversation.ts';
import { type Fields, fieldsOf } from '../lenient.ts';
import { leastTokens } from '../metering/tokens.ts';
import type { Bounds } from '../metering/usage.ts';
import { isImage } from './input.ts';

const REMEMBERED = 8;
/** The fields that a model is sure to be shown, as against ids, signatures and encrypted reasoning. */
const SHOWN = new Set(['text', 'content', 'output']);

interface Part {
  key: string;
  least: number;
  most: number;
}

/**
 * The fewest and the most tokens that a request's input can come to. No token is shorter than a byte; and what an earlier request
 * held costs no more than the server counted then.
 */
export class InputBound {
  #counted: { keys: string[]; tokens: number }[] = [];

  of(body: Fields, imageTokens: number): Bounds['input'] {
    const parts = partsOf(body, imageTokens);
    const bounds = [{ keys: [], tokens: TEMPLATE_TOKENS }, ...this.#counted].map(({ keys, tokens }) => {
      const unused = Map.groupBy<string, string>(keys, (key) => key);
      return parts.reduce((sum, part) => (unused.get(part.key)?.pop() ? sum : sum + part.most), tokens);
    });
    return { least: parts.reduce((sum, { least }) => sum + least, 0), most: Math.min(...bounds) };
  }

  learn(body: Fields, tokens: number): void {
    this.#counted = [...this.#counted.slice(1 - REMEMBERED), { keys: partsOf(body, 0).map(({ key }) => key), tokens }];
  }
}

function partsOf(body: Fields, imageTokens: number): Part[] {
  return Object.values(body)
    .flat()
    .map((part) => {
      let least = 0;
      let images = 0;
      const text = JSON.stringify(part ?? '', (key, value: unknown) => {
        if (SHOWN.has(key) && typeof value === 'string') least += leastTokens(value);
        if (!isImage(fieldsOf(value))) return key === 'cache_control' ? undefined : value;
        images++;
        return hash('sha1', JSON.stringify({ ...fieldsOf(value), cache_control: undefined }));
      });
      return { key: hash('sha1', text), least, most: Buffer.byteLength(text) + MESSAGE_TOKENS + images * imageTokens };
    });
}
