import type { Transport } from '@modelcontextprotocol/client';
import type { Secrets } from '../../lib/text/secrets.ts';
import type { Launch } from '../../sandbox/shell.ts';

/** One connection's transport. */
export interface Link {
  transport: Transport;
  /** The end of what the server has written to its log. */
  log: () => string;
  /** Ends the server's process or session. */
  close: () => Promise<void>;
}

/** Where a server is, and how to reach it. */
export interface Endpoint {
  /** Its credentials, which must not come back in anything that it says. */
  secrets: Secrets;
  /** `prepare` puts a command line inside the sandbox. */
  open: (prepare: (argv: readonly string[]) => Launch) => Link;
}

/** The server cannot be tried at all. The message follows its name. */
export class Unusable extends Error {}
