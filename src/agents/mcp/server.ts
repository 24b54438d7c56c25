import { addAbortListener } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  type CallToolResult,
  Client,
  type ClientOptions,
  ProtocolError,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SseError,
  type Tool,
} from '@modelcontextprotocol/client';
import { messageOf } from '../../lib/errors/errors.ts';
import { BodyTooLarge } from '../../lib/net/fetch.ts';
import { clipMiddle } from '../../lib/text/clip.ts';
import type { Secrets } from '../../lib/text/secrets.ts';
import { withoutTerminalCodes } from '../../lib/text/terminal-codes.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import type { DeadService } from '../../sandbox/processes/service.ts';
import type { Endpoint, ServerTransport } from './endpoint.ts';

const MOST_FAILURES = 3;
const GOODBYE_MS = 1000;
/** A result is only shown to a model, so no server's schema is worth compiling outside the sandbox. */
const ANY_OUTPUT: ClientOptions['jsonSchemaValidator'] = {
  getValidator: () => (data) => ({ valid: true, data: data as never, errorMessage: undefined }),
};

interface ServerOptions {
  name: string;
  endpoint: Endpoint;
  /** The tools that may be used, if not all. */
  allowed: readonly string[] | undefined;
  checkout: SandboxedCheckout;
  secrets: Secrets;
  /** How long the server may take to start, or to list its tools. */
  startSeconds: number;
  /** Called for the first failure only. `output` is the server's own words. */
  report: (sentence: string, output: string) => void;
}

interface Connection {
  client: Client;
  transport: ServerTransport;
  /** Why the client gave up, which its requests are not told. */
  lastError?: Error;
}

/** The server did not answer. The message is for the model. */
export class ServerFailed extends Error {}

/** One MCP server. It is connected when it is needed, and again after a failure and in each turn. */
export class McpServer {
  readonly name: string;
  /** The tools as they were last listed. */
  tools: Tool[] = [];
  instructions = '';
  readonly #options: ServerOptions;
  #connection: Connection | undefined;
  #isLegacy = false;
  #failures = 0;

  constructor(options: ServerOptions) {
    this.name = options.name;
    this.#options = options;
  }

  async listTools(signal: AbortSignal): Promise<void> {
    const { allowed = ['*'], startSeconds } = this.#options;
    const { result } = await this.#request(startSeconds, signal, (client, limits) =>
      client.listTools(undefined, { ...limits, cacheMode: 'refresh' }),
    );
    this.tools = result.tools
      .filter(({ name }) => allowed.includes('*') || allowed.includes(name))
      // A tool that must run as a task cannot be called.
      .filter(({ execution }) => execution?.taskSupport !== 'required')
      .toSorted((one, other) => (one.name < other.name ? -1 : 1));
  }

  call(
    tool: Tool,
    given: Record<string, unknown>,
    seconds: number,
    signal: AbortSignal,
  ): Promise<{ result: CallToolResult; deadServices: DeadService[] }> {
    return this.#request(seconds, signal, (client, limits) =>
      client
        .callTool({ name: tool.name, arguments: given }, { ...limits, toolDefinition: tool })
        .catch((error: unknown): CallToolResult => {
          // A server that refuses a call still works.
          if (error instanceof ProtocolError)
            return { isError: true, content: [{ type: 'text', text: error.message }] };
          throw error;
        }),
    );
  }

  /** The server's words, fit to be shown. Call this before any cut, which would change a secret's spelling. */
  present(text: string): string {
    const { endpoint, secrets } = this.#options;
    return secrets.mask(endpoint.secrets.mask(withoutTerminalCodes(text)));
  }

  async disconnect(): Promise<void> {
    const transport = this.#connection?.transport;
    this.#connection = undefined;
    await Promise.race([transport?.terminateSession?.().catch(() => {}), sleep(GOODBYE_MS, 0, { ref: false })]);
    await transport?.close();
  }

  async #request<Result>(
    seconds: number,
    signal: AbortSignal,
    request: (client: Client, limits: RequestLimits) => Promise<Result>,
  ): Promise<{ result: Result; deadServices: DeadService[] }> {
    const { checkout, startSeconds } = this.#options;
    if (this.#failures >= MOST_FAILURES)
      throw new ServerFailed(`${this.name} has failed ${MOST_FAILURES} times, and is off. Go on without it.`);
    // A server may do to the files all that a command can.
    checkout.workTree.markUsed();
    return checkout.services.runBeside({ signal }, async () => {
      try {
        const client =
          this.#connection?.client ?? (await withDeadline(startSeconds, signal, (limits) => this.#connect(limits)));
        return await withDeadline(seconds, signal, (limits) => request(client, limits));
      } catch (error) {
        const { transport, lastError } = this.#connection ?? {};
        await this.disconnect();
        signal.throwIfAborted();
        throw this.#failure(error, [transport?.readLog?.().trim(), rootMessageOf(lastError ?? error)]);
      }
    });
  }

  /** A server of the older protocol may end or hang when it is asked which it speaks, so a local one is started again. */
  async #connect(limits: RequestLimits): Promise<Client> {
    try {
      return await this.#connectAs(this.#isLegacy ? 'legacy' : 'auto', limits);
    } catch (error) {
      if (this.#isLegacy || !this.#options.endpoint.isLocal || limits.signal.aborted) throw error;
      await this.#connection?.transport.close();
      return this.#connectAs('legacy', limits);
    }
  }

  async #connectAs(mode: 'legacy' | 'auto', limits: RequestLimits): Promise<Client> {
    const { endpoint, checkout } = this.#options;
    const client = new Client(
      { name: 'goalkeeper', version: '1' },
      {
        jsonSchemaValidator: ANY_OUTPUT,
        // The client would print a server's words where the runner takes commands.
        logger: {},
        versionNegotiation: { mode, probe: { timeoutMs: limits.timeout / 2 } },
      },
    );
    const transport = await endpoint.open();
    limits.signal.throwIfAborted();
    const connection: Connection = { client, transport };
    this.#connection = connection;
    checkout.processes.own('turn', () => this.disconnect());
    client.onerror = (error) => {
      connection.lastError = error;
      // After either of these no answer can come, and the client would wait for one until its time is up.
      if (error instanceof SseError || error.cause instanceof BodyTooLarge) void transport.close();
    };
    await client.connect(transport, limits);
    this.#isLegacy = client.getProtocolEra() === 'legacy';
    this.instructions = client.getInstructions() ?? '';
    return client;
  }

  #failure(error: unknown, words: readonly (string | undefined)[]): ServerFailed {
    const cause = causeOf(error);
    const output = clipMiddle(this.present(words.filter(Boolean).join('\n')), 2000);
    if (++this.#failures === 1) this.#options.report(cause, output);
    const next =
      this.#failures < MOST_FAILURES ? 'The next call starts it afresh.' : 'It is now off. Go on without it.';
    return new ServerFailed(`${this.name} ${cause}. ${next}\n${output}`);
  }
}

interface RequestLimits {
  signal: AbortSignal;
  timeout: number;
}

class TooSlow extends Error {}

/** The client's own limits hold for one request, and not for a list of many pages or for its first probe. */
async function withDeadline<Result>(
  seconds: number,
  signal: AbortSignal,
  work: (limits: RequestLimits) => Promise<Result>,
): Promise<Result> {
  const timeout = Math.min(Math.ceil(seconds * 1000), 2 ** 31 - 1);
  const deadline = AbortSignal.timeout(timeout);
  const stop = AbortSignal.any([signal, deadline]);
  const { promise: stopped, reject } = Promise.withResolvers<never>();
  using _listener = addAbortListener(stop, () => reject(new TooSlow(`gave no answer within ${seconds} seconds`)));
  return await Promise.race([stopped, work({ signal: stop, timeout })]);
}

/** `fetch` keeps the reason for a failure in its cause. */
function rootMessageOf(error: unknown): string {
  return error instanceof Error && error.cause ? rootMessageOf(error.cause) || error.message : messageOf(error);
}

/** Goalkeeper's own words, which are the same each time and so are shown once on the card. */
function causeOf(error: unknown): string {
  if (error instanceof TooSlow) return error.message;
  const status = error instanceof SdkHttpError ? error.status : error instanceof SseError ? error.code : undefined;
  if (status === 401 || status === 403)
    return `refused access (HTTP ${status}). It needs a valid token in \`headers\`, since nobody is here to log in`;
  if (status) return `answered with HTTP ${status}`;
  const code = error instanceof SdkError ? error.code : undefined;
  if (code === SdkErrorCode.ConnectionClosed || code === SdkErrorCode.NotConnected) return 'ended without an answer';
  if (code === SdkErrorCode.RequestTimeout) return 'gave no answer in time';
  return 'could not be used';
}
