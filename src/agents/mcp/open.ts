import type { Environment } from '../../environment/variables.ts';
import { clip } from '../../lib/text/clip.ts';
import type { Secrets } from '../../lib/text/secrets.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import type { ServerEntry } from '../../settings/mcp.ts';
import type { Tool } from '../tool.ts';
import { readConfig } from './config.ts';
import { UnusableServer } from './endpoint.ts';
import { localEndpoint } from './local.ts';
import { remoteEndpoint } from './remote.ts';
import { McpServer, ServerFailed } from './server.ts';
import { mcpTools } from './tools.ts';

/** A first `npx` has to download the server. */
const START_SECONDS = 120;

export interface McpOptions {
  setting: string | Record<string, ServerEntry>;
  /** Reads from where `goal.yml` came from. */
  readFile: (path: string) => Promise<string | undefined>;
  /** The host's variables, which fill in only remote servers' addresses and headers. */
  variables: Environment;
  checkout: SandboxedCheckout;
  secrets: Secrets;
  commandSeconds: number;
  signal: AbortSignal;
  /** Tells the maintainer. `sentence` is Goalkeeper's own, and `output` is a server's. */
  report: (sentence: string, output?: string) => void;
}

export interface Mcp {
  /** The servers that answered. Each is disconnected when the turn ends, and connected again by its next call. */
  servers: readonly McpServer[];
  tools: Tool[];
}

/** Starts the servers and asks for their tools. One that fails is reported and left out. */
export async function openMcp(options: McpOptions): Promise<Mcp> {
  const { setting, readFile, checkout, commandSeconds, report } = options;
  const config = await readConfig(setting, readFile);
  for (const fault of config.faults) report(fault);
  const started = await Promise.allSettled(config.servers.map(([name, entry]) => startServer(name, entry, options)));
  const servers = started.flatMap((outcome) => (outcome.status === 'fulfilled' && outcome.value) || []);
  const interrupted = started.find((outcome) => outcome.status === 'rejected');
  if (interrupted) throw interrupted.reason;
  return { servers, tools: servers.length > 0 ? mcpTools(servers, checkout, commandSeconds) : [] };
}

async function startServer(name: string, entry: ServerEntry, options: McpOptions): Promise<McpServer | undefined> {
  const { checkout, secrets, variables, commandSeconds, signal } = options;
  const report = (cause: string, output?: string): void =>
    options.report(`The MCP server \`${clip(name, 60)}\` ${cause}.`, output);
  try {
    const endpoint = entry.url
      ? remoteEndpoint(entry, variables, checkout.network.allowList)
      : await localEndpoint(entry, checkout);
    const startSeconds = Math.min(START_SECONDS, commandSeconds);
    const server = new McpServer({ name, endpoint, allowed: entry.tools, checkout, secrets, startSeconds, report });
    await server.listTools(signal);
    if (server.tools.length > 0) return server;
    await server.disconnect();
    report(entry.tools ? 'has none of the tools that `tools` lists' : 'offers no tools');
  } catch (error) {
    if (error instanceof UnusableServer) report(error.message);
    else if (!(error instanceof ServerFailed)) throw error;
  }
  return undefined;
}
