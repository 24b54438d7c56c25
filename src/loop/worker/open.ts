import type { Mcp, McpOptions } from '../../agents/mcp/open.ts';
import { BuiltinWorker } from '../../agents/worker/builtin.ts';
import { commandEngine, engines } from '../../agents/worker/engines.ts';
import { OutsideWorker } from '../../agents/worker/outside.ts';
import type { Worker, WorkerOptions } from '../../agents/worker/worker.ts';
import { presentTakeover, TAKEOVER_CAUSES } from '../../goal/state/takeover.ts';
import type { Model } from '../../model/model.ts';
import { isSameAddress } from '../model-roles.ts';
import { conditionsOf, type Models, workerOf } from '../models.ts';
import type { Runtime } from '../run.ts';
import type { WorkSession } from '../session.ts';
import { referenceTools } from './github-tool.ts';
import { screenshotsOf } from './screenshots.ts';

type SessionWithoutWorker = Omit<WorkSession, 'worker'>;

/** Opens the worker that the settings ask for, in a checkout that has had its `setup`. Each change of model starts a new one. */
export async function openWorker(
  session: SessionWithoutWorker,
  models: Models,
  options: Omit<WorkerOptions, 'model'>,
): Promise<Worker> {
  const { state, settings, host } = session;
  // An earlier run's MCP faults may have been put right since. If not, they are noted again.
  state.apply({ type: 'cautions_withdrawn', topic: 'mcp' });
  const builtinWorker = builtinWorkers(session, options);
  const open = async (model: Model): Promise<Worker> => {
    const { conditions } = state.goal;
    // An engine speaks one API, which another server may lack, and one with its own service cannot be given a model.
    const fitsEngine = isSameAddress(model.server.url, models.worker.server.url) && !conditions?.isUnmetered;
    const engine = model === models.worker || fitsEngine ? settings.engine : 'builtin';
    if (conditions)
      state.apply({
        type: 'run_configured',
        conditions: { ...conditions, ...conditionsOf(state.goal, models), engine },
      });
    if (engine === 'builtin') return builtinWorker(model);
    if (settings.mcp !== undefined) {
      const text = `\`mcp\` is for the built-in worker, so \`engine: ${engine}\` gets none of its tools.`;
      state.apply({ type: 'caution_noted', topic: 'mcp', text });
    }
    const program = engine === 'command' ? commandEngine(settings['engine-command'] ?? '') : engines[engine];
    return OutsideWorker.open(program, { ...options, model });
  };
  let model = workerOf(state.goal, models);
  let worker = await open(model);
  return {
    async takeTurn(assignment) {
      const due = workerOf(state.goal, models);
      const takeover = presentTakeover(state.goal);
      if (takeover?.turn === state.goal.spent.turns)
        host.emit({ type: 'step', text: `${due.name} takes over, after ${TAKEOVER_CAUSES[takeover.reason]}` });
      if (due !== model) {
        worker = await open(due);
        model = due;
      }
      return worker.takeTurn(assignment);
    },
  };
}

/** Makes a built-in worker for each model. They share the MCP servers, which start with the first turn. */
function builtinWorkers(
  session: SessionWithoutWorker,
  options: Omit<WorkerOptions, 'model'>,
): (model: Model) => Worker {
  const { state, host } = session;
  const report = (text: string, output?: string): void => {
    state.apply({
      type: 'caution_noted',
      topic: 'mcp',
      text: output ? `${text} The run's log has the details.` : text,
    });
    host.emit({ type: 'warning', text: [text, output].filter(Boolean).join('\n') });
  };
  let mcp: Mcp | undefined;
  return (model) => {
    let worker: Worker | undefined;
    return {
      async takeTurn(assignment) {
        mcp ??= await startMcp(session, { ...options, signal: assignment.signal, report });
        const moreTools = [...referenceTools(session), ...(mcp?.tools ?? [])];
        worker ??= new BuiltinWorker({ ...options, model, moreTools, images: screenshotsOf(session) });
        return worker.takeTurn(assignment);
      },
    };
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
