import { BuiltinWorker } from '../../agents/worker/builtin.ts';
import { commandEngine, engines } from '../../agents/worker/engines.ts';
import { OutsideWorker } from '../../agents/worker/outside.ts';
import type { Worker, WorkerOptions } from '../../agents/worker/worker.ts';
import type { WorkSession } from '../session.ts';
import { startMcp } from './mcp.ts';
import { screenshotsOf } from './screenshots.ts';

const ABOUT_MCP = /^(?:(?:The|No) MCP server|`mcp`) /;

type Session = Omit<WorkSession, 'worker'>;

/** The worker that the settings ask for. Its checkout has had its `setup`. */
export async function openWorker(session: Session, options: WorkerOptions): Promise<Worker> {
  const { engine, 'engine-command': command = '', mcp } = session.settings;
  // What an earlier run found may have been put right since. If not, it is noted again.
  const texts = session.state.goal.cautions?.filter((text) => ABOUT_MCP.test(text));
  if (texts?.length) session.state.apply({ type: 'cautions_withdrawn', texts });
  if (engine === 'builtin') return builtinWorker(session, options);
  if (mcp !== undefined) {
    const text = `\`mcp\` is for the built-in worker, so \`engine: ${engine}\` gets none of its tools.`;
    session.state.apply({ type: 'caution_noted', text });
  }
  return OutsideWorker.open(engine === 'command' ? commandEngine(command) : engines[engine], options);
}

function builtinWorker(session: Session, options: WorkerOptions): Worker {
  const { state, host } = session;
  const report = (text: string, output?: string): void => {
    state.apply({ type: 'caution_noted', text: output ? `${text} The run's log has the details.` : text });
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
