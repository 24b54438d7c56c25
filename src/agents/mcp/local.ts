import { DEFAULT_INHERITED_ENV_VARS, StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { quote } from '../../lib/text/shell.ts';
import { Secrets } from '../../lib/text/secrets.ts';
import type { SandboxedCheckout } from '../../sandbox/checkout.ts';
import { watchResources } from '../../sandbox/limits.ts';
import { processesOf } from '../../sandbox/services/processes.ts';
import { sendSignal, stoppedNote } from '../../sandbox/shell.ts';
import type { ServerEntry } from '../../settings/mcp.ts';
import { type Endpoint, Unusable } from './endpoint.ts';
import { partsOf, variablesIn } from './variables.ts';

const KEPT_LOG = 16 * 1024;
const GRACE_MS = 1000;
/** What editors call the repository's root. */
const ROOT = /^(?:workspaceFolder|workspaceRoot|CLAUDE_PROJECT_DIR)$/;
/** Without a sandbox, nothing else would end what the server starts, so it gets a process group of its own. */
const SUPERVISOR = `set -m; "$@" & set +m; trap 'kill -KILL -- -$! 2>/dev/null' EXIT; wait $!`;

/** A server that runs in the checkout's sandbox, with what any command has there and nothing more. */
export async function localEndpoint(entry: ServerEntry, checkout: SandboxedCheckout): Promise<Endpoint> {
  const { command = '', args, env = {}, cwd = '.' } = entry;
  // Some editors take a whole command line as the command.
  const words = args ? [command, ...args] : command.split(/\s+/);
  const [program = ''] = words;
  for (const { name, fallback } of variablesIn([...words, ...Object.values(env), cwd])) {
    if (name.startsWith('input:')) throw new Unusable(`asks a person for \`${name}\`. Use a variable instead`);
    if (fallback === undefined && !ROOT.test(name) && !(await checkout.hasVariable(name)))
      throw new Unusable(
        `needs \`${name}\`, which commands do not have. Set it for the job, and list it under \`env\` in \`.github/goal.yml\``,
      );
  }
  if (program === 'docker' && checkout.isIsolated) throw new Unusable('needs Docker, which the sandbox does not have');
  if (/^[\w.-]+$/.test(program) && !env.PATH && !(await checkout.isInstalled(program)))
    throw new Unusable(`needs \`${program}\`, which is not installed. Install it in \`setup\``);

  const exported = Object.entries(env).map(([name, value]) => `${name}=${shellWord(value)}`);
  const script = [
    `cd -- ${shellWord(cwd)} || exit`,
    `set -- ${words.map(shellWord).join(' ')}`,
    ...(exported.length > 0 ? [`export ${exported.join(' ')}`] : []),
    SUPERVISOR,
  ].join('\n');
  return {
    secrets: new Secrets([]),
    open: (prepare) => {
      const { argv, ...place } = prepare(['bash', '-c', script]);
      // The client would add some of this process's own variables.
      const withheld = Object.fromEntries(DEFAULT_INHERITED_ENV_VARS.map((name) => [name, undefined]));
      const transport = new StdioClientTransport({
        command: argv[0] ?? '',
        args: argv.slice(1),
        cwd: place.cwd,
        env: { ...withheld, ...place.env } as Record<string, string>,
        stderr: 'pipe',
      });
      let log = '';
      transport.stderr?.on('data', (chunk: Buffer) => (log = (log + chunk.toString()).slice(-KEPT_LOG)));
      let watch: Disposable | undefined;
      const start = transport.start.bind(transport);
      transport.start = async (): Promise<void> => {
        await start();
        const { pid } = transport;
        if (pid)
          watch = watchResources(pid, checkout.watched, (what) => {
            log += `\n${stoppedNote(what)}`;
            for (const member of processesOf(pid)) sendSignal(member.pid, 'SIGKILL');
          });
      };
      return { transport, log: () => log, close: () => stop(transport).finally(() => watch?.[Symbol.dispose]()) };
    },
  };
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

/** A cancelled job has seconds left, so a server gets less time to leave than the client would give it. */
async function stop(transport: StdioClientTransport): Promise<void> {
  const { pid } = transport;
  const timer = setTimeout(() => pid && sendSignal(pid, 'SIGTERM'), GRACE_MS);
  await transport.close();
  clearTimeout(timer);
}
