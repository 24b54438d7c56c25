import { type JSONRPCMessage, ReadBuffer, serializeMessage } from '@modelcontextprotocol/client';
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
  const start = (): Promise<BackgroundProcess> => {
    checkout.allowRegistriesOf(script);
    return checkout.processes.start(['bash', '-c', script], { scope: 'turn', isPiped: true, stopWith: 'EOF' });
  };
  return { isLocal: true, secrets: new Secrets([]), open: () => new ProcessTransport(start) };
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
class ProcessTransport implements ServerTransport {
  onmessage: ServerTransport['onmessage'];
  onerror: ServerTransport['onerror'];
  onclose: ServerTransport['onclose'];
  readonly #startProcess: () => Promise<BackgroundProcess>;
  readonly #received = new ReadBuffer();
  #starting: Promise<BackgroundProcess> | undefined;
  #process: BackgroundProcess | undefined;

  constructor(startProcess: () => Promise<BackgroundProcess>) {
    this.#startProcess = startProcess;
  }

  get log(): string | undefined {
    return this.#process?.log;
  }

  async start(): Promise<void> {
    this.#starting = this.#startProcess();
    this.#process = await this.#starting;
    this.#process.stdout?.on('data', (chunk: Buffer) => this.#receive(chunk));
    void this.#process.exited.then(() => this.onclose?.());
  }

  async send(message: JSONRPCMessage): Promise<void> {
    this.#process?.stdin?.write(serializeMessage(message));
  }

  async close(): Promise<void> {
    const process = await this.#starting?.catch(() => undefined);
    await process?.stop();
  }

  #receive(chunk: Buffer): void {
    try {
      this.#received.append(chunk);
    } catch (tooLarge) {
      this.onerror?.(tooLarge as Error);
      void this.close();
    }
    for (;;) {
      try {
        const message = this.#received.readMessage();
        if (!message) return;
        this.onmessage?.(message);
      } catch (malformed) {
        this.onerror?.(malformed as Error);
      }
    }
  }
}
