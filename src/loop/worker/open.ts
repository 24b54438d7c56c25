import { BuiltinWorker } from '../../worker/builtin.ts';
import { commandEngine, engines } from '../../worker/engines.ts';
import { OutsideWorker } from '../../worker/outside.ts';
import type { Worker, WorkerOptions } from '../../worker/worker.ts';
import type { WorkSession } from '../run.ts';

/** The worker that the settings ask for. Its checkout has had its `setup`. */
export async function openWorker({ settings }: Omit<WorkSession, 'worker'>, options: WorkerOptions): Promise<Worker> {
  const { engine, 'engine-command': command = '' } = settings;
  if (engine === 'builtin') return new BuiltinWorker(options);
  return OutsideWorker.open(engine === 'command' ? commandEngine(command) : engines[engine], options);
}
