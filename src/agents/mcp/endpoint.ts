import type { Transport } from '@modelcontextprotocol/client';
import type { Secrets } from '../../lib/text/secrets.ts';

export interface ServerTransport extends Transport {
  /** The end of what a local server has written to its log. */
  readLog?: () => string;
  /** Ends a remote server's session. */
  terminateSession?: () => Promise<void>;
}

/** Where a server is, and how to reach it. */
export interface Endpoint {
  isLocal: boolean;
  /** The server's credentials, which must not come back in anything that it says. */
  secrets: Secrets;
  open: () => ServerTransport | Promise<ServerTransport>;
}

/** The server cannot be tried at all. The message follows its name. */
export class UnusableServer extends Error {}

export interface Variable {
  name: string;
  fallback?: string;
}

/** `${NAME}` and `${NAME:-default}`. Editors also write `${env:NAME}`, and `${input:name}` for what they ask a person. */
const VARIABLE = /\$\{(?:env:)?((?:input:[\w-]+|[A-Za-z_]\w*))(?::-([^}]*))?\}/g;

/** A value as plain text and the variables between it. */
export function partsOf(value: string): (string | Variable)[] {
  const parts: (string | Variable)[] = [];
  let done = 0;
  for (const { index, 0: whole, 1: name = '', 2: fallback } of value.matchAll(VARIABLE)) {
    parts.push(value.slice(done, index), { name, fallback });
    done = index + whole.length;
  }
  return [...parts, value.slice(done)];
}

export function variablesIn(values: readonly string[]): Variable[] {
  return values.flatMap(partsOf).filter((part) => typeof part !== 'string');
}
