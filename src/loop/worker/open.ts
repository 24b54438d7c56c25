import type { Mcp, McpOptions } from '../../agents/mcp/open.ts';
import { BuiltinWorker } from '../../agents/worker/builtin.ts';
import { commandEngine, engines } from '../../agents/worker/engines.ts';
import { OutsideWorker } from '../../agents/worker/outside.ts';
import type { Worker, WorkerOptions } from '../../agents/worker/worker.ts';
import type { Runtime } from '../run.ts';
import type { WorkSession } from '../session.ts';
import { screenshotsOf } from './screenshots.ts';

type SessionWithoutWorker = Omit<WorkSession, 'worker'>;

/** Opens the worker that the settings ask for, in a checkout that has had its `setup`. */
export async function openWorker(session: SessionWithoutWorker, options: WorkerOptions): Promise<Worker> {
  const { engine, 'engine-command': command = '', mcp } = session.settings;
  // An earlier run's MCP faults may have been put right since. If not, they are noted again.
  session.state.apply({ type: 'cautions_withdrawn', topic: 'mcp' });
  if (engine === 'builtin') return openBuiltinWorker(session, options);
  if (mcp !== undefined) {
    const text = `\`mcp\` is for the built-in worker, so \`engine: ${engine}\` gets none of its tools.`;
    session.state.apply({ type: 'caution_noted', topic: 'mcp', text });
  }
  return OutsideWorker.open(engine === 'command' ? commandEngine(command) : engines[engine], options);
}

function openBuiltinWorker(session: SessionWithoutWorker, options: WorkerOptions): Worker {
  const { state, host } = session;
  const report = (text: string, output?: string): void => {
    state.apply({
      type: 'caution_noted',
      topic: 'mcp',
      text: output ? `${text} The run's log has the details.` : text,
    });
    host.emit({ type: 'warning', text: [text, output].filter(Boolean).join('\n') });
  };
  let worker: Worker | undefined;
  return {
    async takeTurn(assignment) {
      if (!worker) {
        const mcp = await startMcp(session, { ...options, signal: assignment.signal, report });
        worker = new BuiltinWorker({ ...options, moreTools: mcp?.tools, images: screenshotsOf(session) });
      }
      return worker.takeTurn(assignment);
    },
  };
}

/** Starts the servers that the settings name. The client is loaded only if there are any. */
export async function startMcp(
  { settings, secrets, variables, readSettingsFile }: Runtime,
  { checkout, commandSeconds, signal, report }: Pick<McpOptions, 'checkout' | 'commandSeconds' | 'signal' | 'report'>,
): Promise<Mcp | undefined> {
  if (settings.mcp === undefined) return undefined;
  const { openMcp } = await import('../../agents/mcp/open.ts');
  const source = { setting: settings.mcp, readFile: readSettingsFile, variables };
  return openMcp({ ...source, checkout, secrets, commandSeconds, signal, report });
}
