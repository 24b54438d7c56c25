import { ReadBuffer, serializeMessage } from '@modelcontextprotocol/client';
import { Secrets } from '../../lib/text/secrets.ts';
import { quote } from '../../lib/text/shell.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import type { BackgroundProcess } from '../../sandbox/processes/processes.ts';
import type { ServerEntry } from '../../settings/mcp.ts';
import { type Endpoint, partsOf, type ServerTransport, UnusableServer, variablesIn } from './endpoint.ts';

/** What editors call the repository's root. */
const ROOT = /^(?:workspaceFolder|workspaceRoot|CLAUDE_PROJECT_DIR)$/;

/** A server that runs in the checkout's sandbox, with what any command has there and nothing more. */
export async function localEndpoint(entry: ServerEntry, checkout: SandboxedCheckout): Promise<Endpoint> {
  const { command = '', args, env = {}, cwd = '.' } = entry;
  // Some editors take a whole command line as the command.
  const words = args ? [command, ...args] : command.split(/\s+/);
  const [program = ''] = words;
  for (const { name, fallback } of variablesIn([...words, ...Object.values(env), cwd])) {
    if (name.startsWith('input:')) throw new UnusableServer(`asks a person for \`${name}\`. Use a variable instead`);
    if (fallback === undefined && !ROOT.test(name) && !(await checkout.hasVariable(name)))
      throw new UnusableServer(
        `needs \`${name}\`, which commands do not have. Set it for the job, and list it under \`env\` in \`.github/goal.yml\``,
      );
  }
  if (program === 'docker' && checkout.isIsolated)
    throw new UnusableServer('needs Docker, which the sandbox does not have');
  if (/^[\w.-]+$/.test(program) && !env.PATH && !(await checkout.isInstalled(program)))
    throw new UnusableServer(`needs \`${program}\`, which is not installed. Install it in \`setup\``);

  const exported = Object.entries(env).map(([name, value]) => `${name}=${shellWord(value)}`);
  const script = [
    `cd -- ${shellWord(cwd)} || exit`,
    `set -- ${words.map(shellWord).join(' ')}`,
    ...(exported.length > 0 ? [`export ${exported.join(' ')}`] : []),
    'exec -- "$@"',
  ].join('\n');
  checkout.network.allowRegistriesOf(script);
  const options = { scope: 'turn', isPiped: true, stopWith: 'EOF' } as const;
  const open = (): Promise<ServerTransport> =>
    checkout.processes.start(['bash', '-c', script], options).then(transportOver);
  return { isLocal: true, secrets: new Secrets([]), open };
}

/** The shell inside the sandbox fills the variables in, so no value from outside it can get there. */
function shellWord(value: string): string {
  const pieces = partsOf(value).map((part) => {
    if (typeof part === 'string') return quote(part);
    const { name, fallback = '' } = part;
    return `"\${${ROOT.test(name) ? 'GITHUB_WORKSPACE' : name}:-"${fallback.replace(/["$`\\]/g, '\\$&')}"}"`;
  });
  return pieces.join('');
}

/** MCP's stdio transport over a process of the checkout. The client's own would start one outside its limits. */
function transportOver(server: BackgroundProcess): ServerTransport {
  const received = new ReadBuffer();
  const transport: ServerTransport = {
    start: async () => void server.exited.then(() => transport.onclose?.()),
    send: async (message) => void server.stdin?.write(serializeMessage(message)),
    close: () => server.stop(),
    readLog: () => server.log,
  };
  server.stdout?.on('data', (chunk: Buffer) => {
    try {
      received.append(chunk);
    } catch (tooLarge) {
      transport.onerror?.(tooLarge as Error);
      void server.stop();
    }
    for (;;) {
      try {
        const message = received.readMessage();
        if (!message) return;
        transport.onmessage?.(message);
      } catch (malformed) {
        transport.onerror?.(malformed as Error);
      }
    }
  });
  return transport;
}
