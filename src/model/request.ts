import type { Conversation } from './conversation.ts';

export interface ModelRequest {
  model: string;
  conversation: Conversation;
  maxOutput: number;
  effort?: string;
  /** Stable for a goal, so that its requests reach the same cache. */
  cacheKey: string;
  signal: AbortSignal;
}

/** What differs between servers that speak the same API. Some of it is learnt from their refusals. */
export interface Dialect {
  isOpenAI: boolean;
  isOpenRouter: boolean;
  capField: 'max_tokens' | 'max_completion_tokens';
}

/** The stream ended without the reply's end. */
export class BrokenStream extends Error {}

export function isJsonObject(text: string): boolean {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null && !Array.isArray(value);
  } catch {
    return false;
  }
}

/** Servers that render the history through a template fail on a call whose arguments do not parse. */
export function replayableArguments(text: string): string {
  return isJsonObject(text) ? text : '{}';
}
